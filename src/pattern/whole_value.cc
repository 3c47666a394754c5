#include "pattern/whole_value.h"

#include <algorithm>

#include "base/text.h"
#include "number/duration.h"
#include "number/numeral.h"

namespace batchtime {
namespace {

using ValueKind = ValueSyntax::Kind;

std::size_t LeadingDigits(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::find_if_not(text, IsDigit) - text.begin());
}

/// The digits that follow `start`, if `text` starts with that.
std::size_t DigitsAfter(std::string_view text, std::string_view start) {
  return text.starts_with(start) ? LeadingDigits(text.substr(start.size())) : 0;
}

bool StartsWithClock(std::string_view text) {
  const std::size_t digits = LeadingDigits(text);
  const std::size_t second = digits > 0 ? DigitsAfter(text.substr(digits), ":") : 0;
  return second == 2 || (second == 1 && DigitsAfter(text.substr(digits + 2), ":") > 0);
}

/// The length of what leads from `digits` to further digits of the same number; zero if nothing.
std::size_t JointInNumber(std::string_view digits, std::string_view rest, ValueSyntax syntax) {
  for (const std::string_view separator : {"'", "\u00A0", "\u202F", ","}) {
    const std::size_t group = syntax.with_commas ? DigitsAfter(rest, separator) : 0;
    const bool decimals = separator == "," && syntax.kind == ValueKind::kMeasure && group > 0;
    if (group == 3 || (decimals && !StartsWithClock(rest.substr(1)))) return separator.size();
  }
  if (syntax.kind == ValueKind::kLabel) return 0;
  if (DigitsAfter(rest, ".") > 0 || DigitsAfter(rest, "_") == 3) return 1;
  // Fortran leaves out the letter before an exponent of three digits.
  if (digits.find('.') != std::string_view::npos &&
      (DigitsAfter(rest, "-") == 3 || DigitsAfter(rest, "+") == 3))
    return 1;
  const std::size_t point = rest.starts_with('.') ? 1 : 0;
  const bool exponent = StartsExponent(point > 0 ? "." : digits, rest.substr(point));
  return exponent ? rest.find_first_of(kDigits) : 0;
}

/// `text` starts with a digit, here and below.
std::size_t NumberLength(std::string_view text, ValueSyntax syntax) {
  constexpr std::size_t kHopeless = std::size_t{2} * kMaxNumeralDigits;
  std::size_t size = LeadingDigits(text);
  if (size == 1 && syntax.kind != ValueKind::kLabel && text.substr(1).starts_with('x')) {
    const std::size_t end = text.find_first_not_of("0123456789abcdefABCDEF", 2);
    if (end > 2 && text.size() > 2) return std::min(end, text.size());  // Hexadecimal.
  }
  while (size < kHopeless) {
    const std::size_t joint = JointInNumber(text.substr(0, size), text.substr(size), syntax);
    if (joint == 0) break;
    size += joint + LeadingDigits(text.substr(size + joint));
  }
  return size;
}

/// With the days before it; zero if `text` starts with no clock.
std::size_t ClockLength(std::string_view text, ValueSyntax syntax) {
  std::size_t size = LeadingDigits(text);
  const std::optional<PartUnit> days = PartUnitAt(text.substr(size));
  if (days && *days->seconds == Decimal(kSecondsPerDay)) {
    size += days->with_link;
  } else {
    size = text.substr(size).starts_with('-') ? size + 1 : 0;
  }
  if (!StartsWithClock(text.substr(size))) return 0;
  int colons = 0;
  for (; DigitsAfter(text.substr(size + LeadingDigits(text.substr(size))), ":") > 0; ++colons)
    size += LeadingDigits(text.substr(size)) + 1;
  size += NumberLength(text.substr(size), syntax);
  const std::optional<PartUnit> unit = PartUnitAt(text.substr(size));
  if (!unit || colons > 1) return size;
  if (*unit->seconds < Decimal(1)) return 0;                          // As in `rank 0:12 ms`.
  return *unit->seconds == Decimal(3600) ? size + unit->size : size;  // `2:30 h` is not 150 s.
}

/// Whether nothing but punctuation follows a number, which is then no column and counts no things.
bool EndsPhrase(std::string_view rest) {
  if (rest.size() > 1 && IsDigit(rest[1])) return false;
  rest = Trim(rest);
  return rest.empty() || std::string_view(".,;)]").find(rest[0]) != std::string_view::npos;
}

/// The end of the `30` in `1h30` or `1h 30`, where `unit` starts at `at`; zero if there is none.
std::size_t EndOfBarePart(std::string_view text, std::size_t at, const PartUnit& unit) {
  const std::string_view rest = text.substr(at + unit.size);
  const std::size_t blank = rest.starts_with(' ') ? 1 : 0;
  const std::string_view after = rest.substr(std::min(blank + 2, rest.size()));
  if (!TakesBarePart(*unit.seconds) || LeadingDigits(rest.substr(blank)) != 2) return 0;
  const bool ends = EndsPhrase(after) || (blank == 0 && IsBlank(after[0]));
  return ends ? text.size() - after.size() : 0;
}

/// The length of `1 234.5` or of the number in `12 345 ms`; zero if `text` starts otherwise. Blanks
/// also set columns apart, so such a number needs a unit of time, or decimals and nothing after it.
std::size_t LengthWithBlankGroups(std::string_view text, ValueSyntax syntax) {
  const std::size_t head = LeadingDigits(text);
  std::size_t size = head;
  while (head <= 3 && DigitsAfter(text.substr(size), " ") == 3) size += 4;
  if (size == head) return 0;
  const std::size_t decimals =
      std::max(DigitsAfter(text.substr(size), "."),
               syntax.with_commas ? DigitsAfter(text.substr(size), ",") : 0);
  if (decimals > 0) size += 1 + decimals;
  const std::string_view rest = text.substr(size);
  return PartUnitAt(rest) || (decimals > 0 && EndsPhrase(rest)) ? size : 0;
}

/// The end of the part that follows a part whose `unit` starts at `at`; zero if there is none.
/// Columns and lists also put one time after another, so only the usual spellings count.
std::size_t EndOfNextPart(std::string_view text, std::size_t at, const PartUnit& unit,
                          ValueSyntax syntax) {
  const std::size_t start = at + unit.with_link;
  const std::size_t digits = LeadingDigits(text.substr(start));
  if (digits == 0) return 0;
  const std::size_t end = start + NumberLength(text.substr(start), syntax);
  const std::optional<PartUnit> next = PartUnitAt(text.substr(end));
  if (!next || *next->seconds >= *unit.seconds) return 0;
  const std::string_view after = text.substr(end + next->size);
  const bool is_rate = after.starts_with('/') || after.starts_with(" per ");  // `5s 12ms/step`
  const std::string_view link = text.substr(at + unit.size, unit.with_link - unit.size);
  const bool fine = *next->seconds < Decimal(1);
  if (is_rate || after.starts_with('_') || (link.starts_with(',') && !syntax.with_commas)) return 0;
  return fine && (digits > 3 || !(link.empty() || link == " " || link == " and ")) ? 0 : end;
}

std::size_t ValueLength(std::string_view text, ValueSyntax syntax) {
  std::size_t size = NumberLength(text, syntax);
  if (syntax.kind != ValueKind::kMeasure) return size;
  if (const std::size_t clock = ClockLength(text, syntax); clock > 0) return clock;
  // Python's divmod gives `1.0 min 3.5 s`, but nothing follows seconds that have decimals.
  const std::optional<PartUnit> first = PartUnitAt(text.substr(size));
  if (!first || (size != LeadingDigits(text) && *first->seconds <= Decimal(1))) return size;
  for (std::size_t at = size; const std::optional<PartUnit> unit = PartUnitAt(text.substr(at));) {
    if (at > size) size = at + unit->size;
    const std::size_t next = EndOfNextPart(text, at, *unit, syntax);
    if (next == 0) return std::max(size, EndOfBarePart(text, at, *unit));
    at = next;
  }
  return size;
}

/// In `a-5`, `No.5` and `....5` the dash and the point are punctuation.
const char* WithSign(const char* start, const char* earliest) {
  for (const char mark : {'.', '-'}) {
    if (start == earliest || start[-1] != mark) continue;
    if (start - 1 != earliest && (IsWordCharacter(start[-2]) || start[-2] == mark)) break;
    --start;
  }
  return start;
}

}  // namespace

std::string_view WholeValue(std::string_view capture, std::string_view room, ValueSyntax syntax) {
  const char* const first_digit = std::ranges::find_if(capture, IsDigit);
  if (first_digit == capture.end()) return capture;
  // Values are taken from left to right, as a reader would, until one reaches the capture.
  const char* start = nullptr;
  const char* end = room.begin();
  while (end <= first_digit) {
    start = std::find_if(end, room.end(), IsDigit);
    const std::string_view text(start, room.end());
    const bool in_name = start != room.begin() && IsWordCharacter(start[-1]);
    if (in_name && start + LeadingDigits(text) <= first_digit) {
      // The digits of `conv2` start no duration, but those of `t2.5` start a number.
      const std::size_t digits = LeadingDigits(text);
      const bool goes_on = DigitsAfter(text.substr(digits), ".") > 0;
      end = start + (goes_on ? NumberLength(text, syntax) : digits);
    } else {
      end = start + ValueLength(text, syntax);
    }
  }
  // Only forwards: in `step 7 234.5 ms`, a capture of the time must not take the step.
  if (start == first_digit && syntax.with_blanks)
    end = std::max(end, start + LengthWithBlankGroups({start, room.end()}, syntax));
  if (syntax.takes_sign) start = WithSign(start, room.begin());
  return {std::min(start, capture.begin()), std::max(end, capture.end())};
}

}  // namespace batchtime
