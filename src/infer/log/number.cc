#include "infer/log/number.h"

#include <cmath>
#include <limits>

namespace batchtime::infer {
namespace {

constexpr std::size_t kMostDecimals = 22;  // A double has these powers of ten exactly.

double ValueOf(std::string_view digits) {
  double value = 0;
  for (const char digit : digits) value = value * 10 + (digit - '0');
  return value;
}

/// Digits, perhaps in groups of three.
double TakeWhole(Cursor& cursor) {
  const std::string_view first = cursor.TakeDigits();
  double value = ValueOf(first);
  while (first.size() <= 3 && value > 0 && cursor.Peek() == ',') {
    Cursor group(cursor.rest().substr(1));
    const std::string_view digits = group.TakeDigits();
    if (digits.size() != 3) break;
    value = value * 1000 + ValueOf(digits);
    cursor = group;
  }
  return value;
}

/// That of `loss 0,25`. One that may group thousands or separate cells is not taken for it.
bool IsAtDecimalComma(Cursor cursor, const Number& number) {
  if (!cursor.Take(",") ||
      (!number.name.Has(sense::kScore) && number.name.quantity < Quantity::kTime))
    return false;
  return !cursor.TakeDigits().empty() &&
         !((cursor.Peek() == ',' || cursor.Peek() == '.') && IsDigit(cursor.Peek(1)));
}

/// A plain number or `1:02:03.5`.
void TakeValue(Cursor& cursor, Number& number) {
  number.value = TakeWhole(cursor);
  const auto at_sixtieths = [&] {
    return cursor.Peek() == ':' && IsDigit(cursor.Peek(1)) && cursor.Peek(1) < '6' &&
           IsDigit(cursor.Peek(2)) && !IsDigit(cursor.Peek(3));
  };
  const bool counts = number.IsNamedCounter() && !number.name.Has(sense::kTime);
  for (int colons = 1; !counts && at_sixtieths(); ++colons) {
    cursor.Skip(1);
    number.value = number.value * 60 + ValueOf(cursor.TakeDigits());
    // Of four parts, the first may be days or the last a fraction.
    if (colons > 2) number.value = std::numeric_limits<double>::quiet_NaN();
    number.form = Form::kDuration;
  }
  if ((cursor.Peek() == '.' && IsDigit(cursor.Peek(1))) || IsAtDecimalComma(cursor, number)) {
    cursor.Skip(1);
    const std::string_view decimals = cursor.TakeDigits().substr(0, kMostDecimals);
    double whole = 1;
    for (std::size_t i = 0; i < decimals.size(); ++i) whole *= 10;
    number.resolution = 1 / whole;
    number.value += ValueOf(decimals) / whole;
    number.form = std::max(number.form, Form::kReal);
  }
  const bool has_sign = cursor.Peek(1) == '-' || cursor.Peek(1) == '+';
  if (LowerOf(cursor.Peek()) == 'e' && has_sign && IsDigit(cursor.Peek(2))) {
    const double sign = cursor.Skip(2)[1] == '-' ? -1 : 1;
    const double factor = std::pow(10.0, sign * ValueOf(cursor.TakeDigits()));
    number.value *= factor;
    number.resolution *= factor;
    number.form = Form::kReal;
  }
}

/// Whether the capital just taken is a unit as in `1H 3M 5S`. Alone, `3M` is a count and `3D` a
/// name.
bool IsBeforeCapitalUnit(Cursor after) {
  after.TakeAny(" :");
  if (after.TakeAny("0123456789.").empty()) return false;
  const std::string_view unit = after.TakeLetters();
  return unit == "S" || unit == "M";
}

/// The `k` of `37.5k`.
void TakeMagnitude(Cursor& cursor, Number& number) {
  if (!IsLetter(cursor.Peek()) || IsLetter(cursor.Peek(1))) return;
  const std::size_t place = std::string_view("kKMMGB").find(cursor.Peek());
  if (place == kAbsent || (cursor.Peek() == 'M' && number.name.quantity == Quantity::kTime &&
                           IsBeforeCapitalUnit(Cursor(cursor.rest().substr(1)))))
    return;
  cursor.Skip(1);
  number.form = Form::kReal;
  number.magnitude = place < 2 ? 1e3 : place < 4 ? 1e6 : 1e9;
  number.value *= number.magnitude;
  number.resolution *= number.magnitude;
}

/// `/50` or ` of 50`.
void TakeTotal(Cursor& cursor, Number& number) {
  Cursor ahead = cursor;
  ahead.TakeAny(" ");
  if (!ahead.Take("/") && !ahead.Take("of ") && !ahead.Take("out of ")) return;
  ahead.TakeAny(" ");
  const char* const start = ahead.at();
  const double total = TakeWhole(ahead);
  if (ahead.at() == start || (ahead.Peek() == '.' && IsDigit(ahead.Peek(1)))) return;
  number.total = total;
  number.total_text = {start, ahead.at()};
  cursor = ahead;
}

/// Whether the word just taken belongs to the next number, as `ms/batch` in `lr 0.1 ms/batch 428`.
bool IsNextKey(Cursor after, const Number& number) {
  if (number.name.Has(sense::kScore) && after.Take("/")) after.TakeLetters();
  const bool blank = !after.TakeAny(" ").empty();
  if (after.Peek() == ':' || after.Peek() == '=' || after.Peek() == '_') return true;
  const bool is_named_otherwise =
      number.name.Has(sense::kScore | sense::kCounter) && number.name.quantity != Quantity::kTime;
  return blank && IsDigit(after.Peek()) && is_named_otherwise;
}

/// Whether the unit just taken is the `sec` of `scale 8 sec/step 0.4`.
bool BeginsNextRatio(Cursor after, const Number& number, std::size_t blanks) {
  const bool may_be_time = number.key.empty() || number.name.quantity == Quantity::kTime ||
                           number.name.quantity == Quantity::kMaybeTime;
  if ((may_be_time && number.magnitude == 1 && blanks < 2) || !after.Take("/") ||
      after.TakeLetters().empty())
    return false;
  return !after.TakeAny(" :=").empty() && IsDigit(after.Peek());
}

/// The word that names a time from behind, as in `5 min left` or `2.5m elapsed`.
void TakeTrailingName(Cursor& cursor, const Number& number) {
  Cursor ahead = cursor;
  if (number.name.Has(sense::kTime | sense::kForecast) ||
      number.name.quantity != Quantity::kOther || !ahead.Take(" "))
    return;
  const std::string_view word = ahead.TakeLetters();
  const Senses senses = SensesOf(word);
  if (!HasAny(senses, sense::kTrailing) || ahead.Peek() == ':' || ahead.Peek() == '=' ||
      ahead.Peek() == '_')
    return;
  // It may as well lead to the next figure. But a forecast then has a colon, or is called an eta.
  const bool has_gap = ahead.Take(" ");
  const bool before_figure = has_gap && IsDigit(ahead.Peek());
  const bool before_time = has_gap && SensesOf(Cursor(ahead).TakeLetters()) == sense::kTime;
  if (!before_time && (!before_figure || HasAny(senses, sense::kForecast)))
    cursor.Skip(1 + word.size());
}

/// Whether `unit`, just taken, opens the name of a score: `HR@10`, `MS-SSIM`, `hr 0.5`, `d loss`.
bool BeginsNameOfScore(Cursor after, std::string_view unit, const Number& number) {
  if (after.Take("@")) return true;
  if (after.Peek() == '-') return IsUpper(after.Peek(1)) && (IsUpper(unit[0]) || unit == "m");
  if (number.key.empty() || SecondsIn(unit) < 3600 || unit.size() > 2 || !after.Take(" "))
    return false;
  // Only the last part of a time has a fraction.
  return unit == "d" ? HasAny(SensesOf(after.TakeLetters()), sense::kScore)
                     : number.form == Form::kReal && after.Take("0.");
}

/// The seconds in the unit at the cursor; zero, and no move, if there is none.
double TakeTimeUnit(Cursor& cursor, const Number& number) {
  Cursor ahead = cursor;
  const std::size_t blanks = ahead.TakeAny(" ").size();
  const std::string_view letters = ahead.TakeLetters();
  const bool is_capital = letters == "M" || letters == "D" || letters == "H";
  if (letters.empty() || (is_capital && !IsBeforeCapitalUnit(ahead))) return 0;
  const double seconds = SecondsIn(letters);
  if (seconds == 0 ||
      (blanks > 0 && (IsNextKey(ahead, number) || BeginsNextRatio(ahead, number, blanks) ||
                      BeginsNameOfScore(ahead, letters, number))))
    return 0;
  cursor = ahead;
  return seconds;
}

/// `12.5 ms`, `1h 2m 3s`, `2 min and 3 s` or `1 day, 8:45:16`.
void TakeDuration(Cursor& cursor, Number& number) {
  double unit = TakeTimeUnit(cursor, number);
  if (unit == 0) return;
  number.form = Form::kDuration;
  number.value *= unit;
  number.resolution *= unit;
  // Only the last part has a fraction.
  while (unit > 1 && std::fmod(number.value, unit) == 0) {
    Cursor ahead = cursor;
    if (!ahead.Take("(s)") && IsLetter(ahead.at()[-2])) ahead.Take(". ");
    ahead.TakeAny(" ,:");
    if (Cursor link = ahead; LinksPartsOfTime(link.TakeLetters()) && link.Take(" ")) ahead = link;
    if (!IsDigit(ahead.Peek())) return;
    Number part;
    TakeValue(ahead, part);
    const double smaller = part.form == Form::kDuration ? 1 : TakeTimeUnit(ahead, part);
    if (smaller < 1 || smaller >= unit || (ahead.Peek() == '/' && cursor.Peek() == ',')) return;
    number.value += part.value * smaller;
    number.resolution = part.resolution * smaller;
    unit = smaller;
    cursor = ahead;
  }
}

/// The seconds in a unit that comes only after a second figure, as in `12.5 (13.1) ms`,
/// `12.5/13.1 ms` or `12.5 ± 0.3 ms`; zero if there is none.
double UnitOfPair(Cursor cursor) {
  cursor.TakeAny(" ");
  const bool is_bracketed = cursor.Take("(");
  if (!is_bracketed && !cursor.Take("±") && cursor.TakeAny("+/-").empty()) return 0;
  cursor.TakeAny(" ");
  if (!IsDigit(cursor.Peek())) return 0;
  Number second;
  TakeValue(cursor, second);
  return !is_bracketed || cursor.Take(")") ? TakeTimeUnit(cursor, second) : 0;
}

/// `[ms]` or `(samples/s)`, unless that opens the name of the next number.
bool TakeBracketedUnit(Cursor& cursor) {
  Cursor ahead = cursor;
  ahead.Take(" ");
  const char close = ahead.Peek() == '[' ? ']' : ')';
  if (!ahead.Take("[") && !ahead.Take("(")) return false;
  ahead.Take("in ");
  const std::string_view above = ahead.TakeLetters();
  const std::string_view below = ahead.Take("/") ? ahead.TakeLetters() : "";
  if (ahead.Peek() != close || above.empty() || SecondsIn(above) + SecondsIn(below) == 0)
    return false;
  ahead.Skip(1);
  if (ahead.Peek() == ':' || ahead.Peek() == '=') return false;
  cursor = ahead;
  return true;
}

/// The rest of a unit: `%`, `/batch` after a time, `img/s`, or `batches`.
void TakeUnit(Cursor& cursor, const Number& number) {
  const bool may_lack_unit = number.form == Form::kReal ||
                             (number.form == Form::kInteger &&
                              number.name.quantity == Quantity::kTime && !number.IsNamedCounter());
  if (cursor.Take("%") || (may_lack_unit && TakeBracketedUnit(cursor))) return;
  Cursor ahead = cursor;
  const bool ordinal = number.form == Form::kInteger && (ahead.Take("-th ") || ahead.Take("th "));
  const bool apart = !ahead.TakeAny(" ").empty() || ordinal;
  const std::string_view word = ahead.TakeLetters();
  Cursor ratio = ahead;
  ratio.TakeAny(" ");
  const bool per = word == "per";
  if (per || ratio.Take("/") || ratio.Take("per ")) {
    ratio.TakeAny(" 0123456789");
    const Words below = WordsOf(ratio.TakeLetters());
    const bool is_ratio = number.form == Form::kDuration
                              ? word.empty() || per
                              : !word.empty() && !below.empty() && below[0].seconds > 0;
    const bool is_next_key =
        apart && (IsNextKey(ratio, number) ||
                  (!word.empty() && !per && number.name.quantity == Quantity::kTime &&
                   ratio.Peek() == ' ' && IsDigit(ratio.Peek(1))));
    if (is_ratio && !below.empty() && !is_next_key) cursor = ratio;
    return;
  }
  if (word.empty() || number.form == Form::kDuration) return;
  ratio.TakeAny("[#(");
  const bool counts =
      !number.IsNamedCounter() && !IsDigit(ratio.Peek()) && number.form == Form::kInteger &&
      HasAny(SensesOf(word), sense::kCounter) &&
      (!apart || ordinal || (!number.key.empty() && number.name.senses == 0) ||
       HasAny(SensesOf(word), sense::kSeveral) || (!IsLetter(ratio.Peek()) && ahead.Peek() != '-'));
  const bool abbreviates = word.size() == 3 && WordsOf(word).size() == 3 &&
                           number.name.quantity != Quantity::kTime;  // Such as `fps`.
  if (apart ? (counts || abbreviates) && !IsNextKey(ahead, number) : counts || word.size() <= 3)
    cursor = ahead;
}

}  // namespace

bool Number::IsNamedCounter() const {
  return form == Form::kInteger && HasAny(name.last, sense::kCounter) && name.seconds == 0 &&
         !(name.Has(sense::kTime) && name.Has(sense::kPer));
}

bool Number::CountsForTime() const {
  return form == Form::kInteger && name.Has(sense::kTime) && total == 0 &&
         (Trim(key).ends_with("per") || HasAny(SensesOf(after), sense::kCounter));
}

void TakeNumber(Cursor& cursor, Number& number) {
  TakeValue(cursor, number);
  TakeMagnitude(cursor, number);
  if (number.form != Form::kDuration) TakeDuration(cursor, number);
  number.text = {number.before.end(), cursor.at()};
  if (number.form == Form::kInteger) TakeTotal(cursor, number);
  const char* const unit_start = cursor.at();
  TakeUnit(cursor, number);
  if (number.form == Form::kDuration && cursor.at() == unit_start) TakeTrailingName(cursor, number);
  number.after = {number.text.end(), cursor.at()};
  if (cursor.at() != unit_start) number.name = NameOf(number.key, {unit_start, cursor.at()});
  if (number.form == Form::kReal && number.name.quantity == Quantity::kTime &&
      number.name.seconds == 0)
    number.name.seconds = UnitOfPair(cursor);

  if (number.CountsForTime()) number.name.quantity = Quantity::kOther;
  const bool per_item =
      number.after.find('/') != kAbsent && number.name.Has(sense::kSample | sense::kToken);
  if (number.form == Form::kDuration)
    number.name.quantity = per_item ? Quantity::kOther : Quantity::kTime;
  if (number.magnitude > 1 && number.name.quantity < Quantity::kSampleRate) {
    // `6K` is too rough to count or to time anything.
    number.name.quantity = Quantity::kOther;
    number.value = std::numeric_limits<double>::quiet_NaN();
  }
}

}  // namespace batchtime::infer
