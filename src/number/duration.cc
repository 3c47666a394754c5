#include "number/duration.h"

#include <algorithm>

#include "base/text.h"
#include "number/numeral.h"
#include "number/unit.h"

namespace batchtime {
namespace {

Numeral NoDuration() { return {Decimal(), NumeralFault::kMalformed}; }

bool IsUnitLetter(char c) { return IsLower(c) || (c & 0x80) != 0; }

const Decimal* SecondsIn(std::string_view unit) {
  static const Decimal kDay(kSecondsPerDay);
  static const Decimal kWeek(Decimal::Int128{7} * kSecondsPerDay);
  if (unit == "d" || unit == "day" || unit == "days") return &kDay;
  if (unit == "w" || unit == "week" || unit == "weeks") return &kWeek;
  return FindTimeScale(unit == "m" ? "min" : unit);
}

/// Takes digits and then `end` from the start of `text`, if they are there.
std::optional<Decimal> TakeField(std::string_view& text, std::string_view end) {
  const std::size_t size = text.find_first_not_of(kDigits);
  if (size == 0 || size > kMaxNumeralDigits || !text.substr(size).starts_with(end))
    return std::nullopt;
  const std::string_view digits = text.substr(0, size);
  text.remove_prefix(size + end.size());
  return Decimal::FromDigits(digits, 0);
}

/// `M:SS.f` or `H:MM:SS.f`, the second perhaps after days. A comma here starts the decimals.
Numeral ReadDaysAndClock(std::string_view text) {
  std::optional<Decimal> days;
  for (const std::string_view end : {"-", " day, ", " days, ", " day ", " days ", "d ", "d"}) {
    if (!days) days = TakeField(text, end);
  }
  std::optional<Decimal> minutes = TakeField(text, ":");
  const std::optional<Decimal> middle = TakeField(text, ":");
  // `1-02:03` is hours and minutes to sbatch, and minutes and seconds to sacct's manual.
  if (!minutes || (days && !middle) || text.empty() || !IsDigit(text.front())) return NoDuration();
  if (middle) minutes = *minutes * Decimal(60) + *middle;
  const bool comma = text.find(',') != std::string_view::npos;
  Numeral seconds = ReadNumber(text, comma ? DecimalMark::kComma : DecimalMark::kPoint);
  seconds.value += *minutes * Decimal(60) + days.value_or(Decimal()) * Decimal(kSecondsPerDay);
  return seconds;
}

/// Where the number that `text` starts with gives way to its unit.
std::size_t EndOfPartNumber(std::string_view text) {
  std::size_t end = 0;
  for (; end < text.size(); ++end) {
    const std::string_view rest = text.substr(end);
    // Separators of digit groups.
    if (rest.starts_with("\u00A0") || rest.starts_with("\u202F")) {
      end += rest.starts_with("\u00A0") ? 1 : 2;
    } else if (IsUnitLetter(rest[0]) && !StartsExponent(text.substr(0, end), rest)) {
      break;
    }
  }
  return end;
}

Numeral ReadParts(std::string_view text, DecimalMark mark) {
  Numeral total;
  for (const Decimal* larger = nullptr;;) {
    const std::size_t end = EndOfPartNumber(text);
    const bool is_bare = text.size() == 2 && std::ranges::all_of(text, IsDigit);
    if (is_bare && larger != nullptr && TakesBarePart(*larger))
      return {total.value +
              Decimal::FromDigits(text, 0) * Decimal(*larger == Decimal(60) ? 1 : 60)};
    const std::optional<PartUnit> unit = PartUnitAt(text.substr(end));
    if (!unit || !(IsDigit(text[0]) || text[0] == '.')) return NoDuration();
    const bool is_last = end + unit->size == text.size();
    const bool could_be_a_name = text.substr(end) == "d" || text.substr(end) == "w";  // As `3d` is.
    if (larger != nullptr ? *unit->seconds >= *larger : could_be_a_name) return NoDuration();
    Numeral part = ReadNumber(Trim(text.substr(0, end)), mark);
    if (!part.ok()) return part;
    part.value *= *unit->seconds;
    total.value = larger != nullptr ? total.value + part.value : std::move(part.value);
    if (is_last) return total;
    larger = unit->seconds;
    text.remove_prefix(end + unit->with_link);
  }
}

/// `nan ms`, `N/A` and the like, which have a fault of their own.
Numeral ReadWithoutDigits(std::string_view text) {
  const auto fault_of = [](std::string_view word) {
    return ReadNumber(Trim(word), DecimalMark::kPoint).fault;
  };
  for (const std::size_t size : {sizeof "inf" - 1, sizeof "infinity" - 1}) {
    if (size < text.size() && fault_of(text.substr(0, size)) == NumeralFault::kNotFinite &&
        PartUnitAt(text.substr(size)))
      return {Decimal(), NumeralFault::kNotFinite};
  }
  return {Decimal(), fault_of(text)};
}

}  // namespace

bool TakesBarePart(const Decimal& seconds) {
  return seconds == Decimal(3600) || seconds == Decimal(60);
}

std::optional<PartUnit> PartUnitAt(std::string_view text) {
  const auto* const start = std::ranges::find_if_not(text, IsBlank);
  const auto* const end = std::find_if_not(start, text.end(), IsUnitLetter);
  const Decimal* seconds = start == end ? nullptr : SecondsIn({start, end});
  if (seconds == nullptr) return std::nullopt;
  std::string_view rest(end, text.end());
  const std::size_t size = text.size() - rest.size();
  for (const std::string_view link : {"(s)", ".", ",", ":", " ", " ", "and "}) {
    const bool starts_decimals = link == "." && !rest.starts_with(". ");
    if (rest.starts_with(link) && !starts_decimals) rest.remove_prefix(link.size());
  }
  return PartUnit{seconds, size, text.size() - rest.size()};
}

Numeral ReadDuration(std::string_view text, DecimalMark mark) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (std::ranges::none_of(text, IsDigit)) return ReadWithoutDigits(text);
  const std::size_t colon = text.find(':');  // One after a letter links parts, as in `1h:02m`.
  const bool is_clock = colon != std::string_view::npos && colon > 0 && IsDigit(text[colon - 1]);
  Numeral duration = is_clock ? ReadDaysAndClock(text) : ReadParts(text, mark);
  if (negative) duration.value = -duration.value;
  return duration;
}

}  // namespace batchtime
