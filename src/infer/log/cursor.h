// A position in a line, which moves on only over what it is asked for.
#pragma once

#include <algorithm>
#include <string_view>

#include "base/text.h"
#include "infer/log/words.h"

namespace batchtime::infer {

inline constexpr std::size_t kAbsent = std::string_view::npos;

class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(text) {}

  const char* at() const { return rest_.data(); }
  std::string_view rest() const { return rest_; }
  char Peek(std::size_t ahead = 0) const { return ahead < rest_.size() ? rest_[ahead] : '\0'; }
  [[gnu::always_inline]] std::string_view Skip(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  [[gnu::always_inline]] bool Take(std::string_view text) {
    return Peek() == text.front() && rest_.starts_with(text) && !Skip(text.size()).empty();
  }
  [[gnu::always_inline]] std::string_view TakeAny(std::string_view bytes) {
    std::size_t end = 0;
    while (end < rest_.size() && std::ranges::count(bytes, rest_[end]) > 0) ++end;
    return Skip(end);
  }
  std::string_view TakeDigits() {
    return Skip(std::ranges::find_if_not(rest_, IsDigit) - rest_.begin());
  }
  std::string_view TakeLetters() {
    std::size_t end = 0;
    while (end < rest_.size() && IsLetter(rest_[end])) ++end;  // Nearly all are ASCII.
    return Skip(IsAscii(Peek(end)) ? end : EndOfLetters(end));
  }

 private:
  [[gnu::noinline]] std::size_t EndOfLetters(std::size_t end) const {
    while (const std::size_t size = LetterSize(rest_.substr(end))) end += size;
    return end;
  }

  std::string_view rest_;
};

}  // namespace batchtime::infer
