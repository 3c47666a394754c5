#pragma once

#include <bit>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/dictionary.h"

namespace batchtime {

/// A name or label value in one word: absent, an integer, or valid UTF-8 text. The text is stored
/// in the thread's current Dictionary, and lasts as long as that does. Equal values have equal
/// bits.
class Symbol {
 public:
  Symbol() = default;

  /// Empty text is absent, and "12" is the integer. Text that is not UTF-8 is taken as Latin-1.
  explicit Symbol(std::string_view text);
  static Symbol Integer(std::int64_t value) {
    if (!FitsInline(value)) return Symbol(std::to_string(value));
    Symbol symbol;
    symbol.bits_ = static_cast<std::uintptr_t>(value) << 1U | 1U;
    return symbol;
  }

  explicit operator bool() const { return bits_ != 0; }
  std::optional<std::int64_t> integer() const {
    if ((bits_ & 1U) == 0) return std::nullopt;
    return static_cast<std::int64_t>(bits_) >> 1;
  }
  /// Empty for an integer; use str() where one may occur.
  std::string_view text() const {
    return entry() != nullptr ? entry()->text() : std::string_view();
  }
  std::string str() const;
  /// Whether the value reads as a number, such as 12 or -0.5.
  bool is_number() const;
  /// The same value in the current dictionary, for one that was made in a dictionary that will end.
  Symbol Kept() const { return entry() != nullptr ? Symbol(text()) : *this; }
  /// Starts to load the text, for a loop that will need it soon.
  [[gnu::always_inline]] void Prefetch() const {
    if ((bits_ & 1U) == 0) __builtin_prefetch(entry());
  }

  friend bool operator==(Symbol, Symbol) = default;
  /// Absent first, then numbers by value, then text with its digit runs by value: conv2 < conv10.
  friend std::strong_ordering operator<=>(Symbol left, Symbol right);
  /// Bytes that sort in that order.
  void AppendSortKey(std::string& key) const;
  // NOLINTNEXTLINE(readability-identifier-naming): Boost looks this name up.
  friend std::size_t hash_value(Symbol symbol) { return symbol.bits_; }

 private:
  static bool FitsInline(std::int64_t value) {
    constexpr std::int64_t kBound = std::int64_t{1} << 62;
    return value > -kBound && value < kBound;
  }

  const Dictionary::Entry* entry() const {
    return (bits_ & 1U) != 0 ? nullptr : std::bit_cast<const Dictionary::Entry*>(bits_);
  }
  std::optional<double> number() const;

  std::uintptr_t bits_ = 0;  // Odd for an integer, otherwise the address of an Entry.
};

bool IsUtf8(std::string_view text);

std::vector<std::string> ToStrings(const std::vector<Symbol>& symbols);

}  // namespace batchtime
