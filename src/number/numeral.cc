#include "number/numeral.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <string>

#include "base/containers.h"
#include "base/text.h"

namespace batchtime {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

Numeral Fault(NumeralFault fault) { return {Decimal(), fault}; }

/// Digits with at most one point, short enough for 64 bits: nearly every number in a log.
bool ReadPlain(std::string_view text, Decimal& out) {
  if (text.empty() || text.size() > 19) return false;
  std::uint64_t value = 0;
  std::size_t point = text.size();
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (IsDigit(text[i])) {
      value = value * 10 + static_cast<unsigned>(text[i] - '0');
    } else if (text[i] == '.' && point == text.size() && text.size() > 1) {
      point = i;
    } else {
      return false;
    }
  }
  out = Decimal(value, point == text.size() ? 0 : -static_cast<int>(text.size() - point - 1));
  return true;
}

Numeral ReadWord(std::string_view word) {
  const std::string lower = ToLower(word);
  if (lower == "nan" || lower == "inf" || lower == "infinity") {
    return Fault(NumeralFault::kNotFinite);
  }
  constexpr std::array<std::string_view, 6> kNoValue = {"", "-", "n/a", "na", "null", "none"};
  return Fault(Contains(kNoValue, lower) ? NumeralFault::kAbsent : NumeralFault::kMalformed);
}

/// Appends the digits of `1,234,567`; false unless all groups after the first have three.
bool AppendGroups(std::string_view whole, std::string& digits) {
  constexpr std::array<std::string_view, 6> kSeparators = {",", ".", "'", " ", "\u00A0", "\u202F"};
  const std::size_t head = std::min(whole.find_first_not_of(kDigits), whole.size());
  digits += whole.substr(0, head);
  if (head == whole.size()) return true;
  if (head == 0 || head > 3 || whole.front() == '0') return false;
  whole.remove_prefix(head);
  const auto* separator = std::ranges::find_if(
      kSeparators, [&](std::string_view candidate) { return whole.starts_with(candidate); });
  if (separator == kSeparators.end()) return false;
  for (; !whole.empty(); whole.remove_prefix(separator->size() + 3)) {
    if (!whole.starts_with(*separator)) return false;
    const std::string_view group = whole.substr(separator->size(), 3);
    if (group.size() != 3 || group.find_first_not_of(kDigits) != kNowhere) return false;
    digits += group;
  }
  return true;
}

/// Where the decimals start (kNowhere for a whole number); nothing if that cannot be told.
std::optional<std::size_t> FindDecimalMark(std::string_view text, DecimalMark mark) {
  if (mark != DecimalMark::kEither) return text.find(mark == DecimalMark::kPoint ? '.' : ',');
  const std::size_t last = text.find_last_of(".,");
  if (last == kNowhere || text.find(text[last]) != last) return kNowhere;
  std::string unused;
  const bool could_group = text[last] == ',' && AppendGroups(text, unused);
  return could_group ? std::nullopt : std::optional(last);
}

Numeral ReadUnsigned(std::string_view text, DecimalMark mark) {
  if (text.empty() || (!IsDigit(text.front()) && text.front() != '.')) return ReadWord(text);
  std::int64_t exponent = 0;
  if (const std::size_t e = text.find_first_of("eEdD"); e != kNowhere) {
    if (!StartsExponent(text.substr(0, e), text.substr(e))) return Fault(NumeralFault::kMalformed);
    std::string_view power = text.substr(e + 1);
    const bool negative = power.starts_with('-');
    if (negative || power.starts_with('+')) power.remove_prefix(1);
    if (power.empty() || power.find_first_not_of(kDigits) != kNowhere) {
      return Fault(NumeralFault::kMalformed);
    }
    exponent = ParseInteger(power).value_or(kMaxNumeralExponent + 1) * (negative ? -1 : 1);
    text = text.substr(0, e);
  }
  const std::optional<std::size_t> point = FindDecimalMark(text, mark);
  if (!point) return Fault(NumeralFault::kAmbiguous);
  const std::string_view decimals = *point == kNowhere ? "" : text.substr(*point + 1);
  std::string digits;
  if (!AppendGroups(text.substr(0, *point), digits) ||
      decimals.find_first_not_of(kDigits) != kNowhere || digits.append(decimals).empty()) {
    return Fault(NumeralFault::kMalformed);
  }
  if (digits.size() > kMaxNumeralDigits || std::abs(exponent) > kMaxNumeralExponent) {
    return Fault(NumeralFault::kTooLarge);
  }
  return {Decimal::FromDigits(digits, static_cast<int>(exponent - std::ssize(decimals)))};
}

}  // namespace

bool StartsExponent(std::string_view digits, std::string_view rest) {
  if (rest.size() < 2) return false;
  const bool is_signed = rest[1] == '+' || rest[1] == '-';
  if (!IsDigit(rest[1]) && !(is_signed && rest.size() > 2 && IsDigit(rest[2]))) return false;
  const char letter = LowerOf(rest[0]);
  return letter == 'e' || (letter == 'd' && (is_signed || digits.find('.') != kNowhere));
}

Numeral ReadNumber(std::string_view text, DecimalMark mark) {
  Numeral result;
  if (mark != DecimalMark::kComma && ReadPlain(text, result.value)) return result;
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  result = ReadUnsigned(text, mark);
  if (negative) result.value = -result.value;
  return result;
}

Numeral ReadCount(std::string_view text) {
  Numeral result;
  if (ReadPlain(text, result.value) && result.value.exponent() == 0) return result;
  std::string digits;
  if (!text.empty() && text.size() <= kMaxNumeralDigits && AppendGroups(text, digits)) {
    return {Decimal::FromDigits(digits, 0)};
  }
  return ReadNumber(text, DecimalMark::kEither);
}

std::optional<Decimal> ParseDecimal(std::string_view text) {
  if (text.find(',') != kNowhere) return std::nullopt;
  Numeral numeral = ReadNumber(text, DecimalMark::kPoint);
  return numeral.ok() ? std::optional(std::move(numeral.value)) : std::nullopt;
}

std::optional<std::int64_t> ParseInteger(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace batchtime
