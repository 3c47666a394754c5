#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>

#include "pattern/search_text.h"

// The one place that calls RE2.
namespace re2 {
class RE2;
}

namespace batchtime {

inline constexpr std::size_t kMaxPatternSize = std::size_t{64} << 10;

/// Throws Error past kMaxPatternSize.
void CheckPatternSize(std::string_view source);

/// An RE2 expression over the characters of a SearchText. It is compiled when first used, and
/// copies share the result. Thread-safe.
class Regex {
 public:
  Regex() : Regex("") {}
  explicit Regex(std::string source);

  /// Compiles now; throws Error if the expression is bad.
  void Check() const;
  bool is_valid() const;

  bool Matches(const SearchText& text) const { return Search(text, 0, {}); }
  bool MatchesWhole(const SearchText& text) const;
  /// `groups[0]` is the whole match. A group that took no part has a null data().
  bool Search(const SearchText& text, std::size_t from, std::span<std::string_view> groups) const;
  /// The match at the start of a long text, without a pass over all of it; a null data() if there
  /// is none. Here each byte is a character, so the expression must be ASCII.
  std::string_view MatchBytesAtStart(std::string_view bytes) const;

  std::size_t group_count() const;
  const std::string& source() const { return shared_->source; }

  static std::string Quote(std::string_view text);

 private:
  struct Compiled {
    std::once_flag once;
    std::shared_ptr<const re2::RE2> program;
  };
  struct Shared {
    std::string source;
    Compiled for_ascii;
    Compiled for_utf8;
  };
  /// Nearly all lines are ASCII, and a program for single bytes is smaller and quicker.
  const re2::RE2& ForAscii() const;
  const re2::RE2& ForUtf8() const;
  const re2::RE2& For(const SearchText& text) const {
    return text.is_ascii() ? ForAscii() : ForUtf8();
  }

  std::shared_ptr<Shared> shared_;
};

}  // namespace batchtime
