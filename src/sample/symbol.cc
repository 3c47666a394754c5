#include "sample/symbol.h"

#include <simdjson.h>

#include <algorithm>
#include <array>
#include <bit>

#include "number/numeral.h"

namespace batchtime {

namespace {

std::string FromLatin1(std::string_view text) {
  std::string utf8;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= 0x80) utf8 += static_cast<char>(0xC0 | (byte >> 6));
    utf8 += byte < 0x80 ? c : static_cast<char>(0x80 | (byte & 0x3F));
  }
  return utf8;
}

/// Only the one spelling that str() gives back, so that "007" stays text.
std::optional<std::int64_t> CanonicalInteger(std::string_view text) {
  if (text.starts_with("-0") || (text.size() > 1 && text.front() == '0')) return std::nullopt;
  return ParseInteger(text);
}

void AppendBigEndian(std::string& key, std::uint64_t word) {
  for (int shift = 56; shift >= 0; shift -= 8) key += static_cast<char>(word >> shift);
}

/// Each run of digits becomes its length and then its digits, without the leading zeros.
void AppendNaturalKey(std::string& key, std::string_view text) {
  constexpr std::size_t kLongRun = 9;
  while (!text.empty()) {
    const std::string_view other(text.begin(), std::ranges::find_if(text, IsDigit));
    key += other;
    text.remove_prefix(other.size());
    if (text.empty()) break;
    std::string_view run(text.begin(), std::ranges::find_if_not(text, IsDigit));
    text.remove_prefix(run.size());
    run.remove_prefix(std::min(run.find_first_not_of('0'), run.size()));
    // As a digit, so that the run sorts among other characters where its digits would.
    key += static_cast<char>('0' + std::min(run.size(), kLongRun));
    if (run.size() >= kLongRun) AppendBigEndian(key, run.size());
    key += run;
  }
}

}  // namespace

bool IsUtf8(std::string_view text) { return simdjson::validate_utf8(text); }

Symbol::Symbol(std::string_view text) {
  if (text.empty()) return;
  if (const auto value = CanonicalInteger(text); value && FitsInline(*value)) {
    bits_ = static_cast<std::uintptr_t>(*value) << 1U | 1U;
    return;
  }
  std::string converted;
  if (!IsUtf8(text)) text = converted = FromLatin1(text);

  bits_ = std::bit_cast<std::uintptr_t>(Dictionary::Current().Add(text));
}

std::string Symbol::str() const {
  return integer() ? std::to_string(*integer()) : std::string(text());
}

std::optional<double> Symbol::number() const {
  if (integer()) return static_cast<double>(*integer());
  const std::string_view digits = text();
  if (digits.empty() || !IsDigit(digits.back()) || (!IsDigit(digits[0]) && digits[0] != '-'))
    return std::nullopt;
  const std::optional<Decimal> value = ParseDecimal(digits);
  return value ? std::optional(value->ToDouble()) : std::nullopt;
}

bool Symbol::is_number() const { return number().has_value(); }

void Symbol::AppendSortKey(std::string& key) const {
  constexpr std::uint64_t kSign = std::uint64_t{1} << 63;
  if (!*this) return;
  const std::optional<double> value = number();
  key += value ? 'n' : 't';
  if (value) {
    const auto bits = std::bit_cast<std::uint64_t>(*value);
    AppendBigEndian(key, *value < 0 ? ~bits : bits | kSign);
  }
  if (integer()) return AppendBigEndian(key += '\0', *integer() ^ kSign);
  AppendNaturalKey(key, text());
  (key += '\0') += text();
}

std::strong_ordering operator<=>(Symbol left, Symbol right) {
  if (left == right) return std::strong_ordering::equal;
  if (left.integer() && right.integer()) return *left.integer() <=> *right.integer();
  thread_local std::array<std::string, 2> keys;
  left.AppendSortKey(keys[0].erase());
  right.AppendSortKey(keys[1].erase());
  return keys[0] <=> keys[1];
}

std::vector<std::string> ToStrings(const std::vector<Symbol>& symbols) {
  std::vector<std::string> strings;
  strings.reserve(symbols.size());
  for (const Symbol symbol : symbols) strings.push_back(symbol.str());
  return strings;
}

}  // namespace batchtime
