#include "number/timestamp.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/containers.h"
#include "base/text.h"

// Nearly every spelling has `H:MM` in it. The reader finds that, then reads the rest of the time to
// its right and the date to its left.
namespace batchtime {
namespace {

namespace chrono = std::chrono;

constexpr int kLeapYear = 1972;
/// How far into a line its timestamp may be: past a launcher's prefix, a logger's name and a level.
constexpr std::size_t kTimestampReach = 120;

constexpr std::array<std::string_view, 12> kMonthNames = {
    "january", "february", "march",     "april",   "may",      "june",
    "july",    "august",   "september", "october", "november", "december"};
constexpr std::array<std::string_view, 7> kDayNames = {
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};

/// From 1; 0 unless `word` is one of the names or at least its first three letters.
template <std::size_t kCount>
int NumberOfName(const std::array<std::string_view, kCount>& names, std::string_view word) {
  if (word.size() < 3) return 0;
  const auto* found = std::ranges::find_if(names, [&](std::string_view name) {
    return std::ranges::equal(word, name.substr(0, word.size()), {}, LowerOf);
  });
  return found == names.end() ? 0 : static_cast<int>(found - names.begin()) + 1;
}

/// A run of digits or a month's name.
struct DatePart {
  std::size_t begin = 0;
  int value = 0;
  int digits = 0;  ///< 0 for a name.

  bool is_day_or_month() const { return digits == 1 || digits == 2; }
  bool is_year() const { return digits == 2 || digits == 4; }
};

/// Reads the timestamp around one colon of a text.
class TimestampReader {
 public:
  explicit TimestampReader(std::string_view text) : text_(text) {}

  std::optional<FoundTimestamp> ReadAt(std::size_t colon) {
    stamp_ = {};
    if (!ReadHourAndMinute(colon)) return std::nullopt;
    const bool has_seconds = ReadSeconds();
    const std::string_view seconds = has_seconds ? text_.substr(0, end_).substr(colon + 4) : "";
    if (IsDigit(At(end_)) || !ReadAmPm()) return std::nullopt;
    const bool padded = colon - begin_ == 2;
    if (!ReadDate()) {
      stamp_.date = {};
      if (!stamp_.has_am_pm && !(has_seconds && padded)) return std::nullopt;
    }
    ReadZone();
    if (stamp_.names_month) ReadWeekdayAndLateYear();
    return FoundTimestamp{stamp_, text_.substr(begin_, end_ - begin_), seconds};
  }

  /// As in names of files: `20240621_105042` or `2024-06-21-10-50-42`, from the year on.
  std::optional<FoundTimestamp> ReadWithoutColons(std::size_t year) {
    stamp_ = {};
    const int century = TwoDigits(year);
    std::array<int, 6> parts = {TwoDigits(year + 2)};
    end_ = year + 4;
    for (int& part : std::span(parts).subspan(1)) {
      if (Contains(std::string_view("-_.T "), At(end_))) ++end_;
      part = TwoDigits(end_);
      end_ += 2;
    }
    const auto [within_century, month, day, hour, minute, second] = parts;
    const bool is_one_number = end_ - year == sizeof "20240621105042" - 1;
    if (std::ranges::min(parts) < 0 || is_one_number || hour > 23 || minute > 59 || second > 59 ||
        IsDigit(At(year - 1)) ||
        !Take(year, DateOrder::kYearMonthDay, century * 100 + within_century, month, day))
      return std::nullopt;
    stamp_.time_of_day = chrono::hours(hour) + chrono::minutes(minute) + chrono::seconds(second);
    const std::size_t seconds = end_ - 2;
    ReadFraction();
    // It would be the name of a run or a file.
    if (IsWordCharacter(At(end_)) || At(end_) == '/' || At(end_) == '.') return std::nullopt;
    return FoundTimestamp{stamp_, text_.substr(year, end_ - year),
                          text_.substr(seconds, end_ - seconds)};
  }

 private:
  /// Zero outside the text, also where an index has wrapped below 0.
  char At(std::size_t at) const { return at < text_.size() ? text_[at] : '\0'; }

  /// -1 unless there are two digits.
  int TwoDigits(std::size_t at) const {
    return IsDigit(At(at)) && IsDigit(At(at + 1)) ? (At(at) - '0') * 10 + (At(at + 1) - '0') : -1;
  }

  std::size_t CountDigits(std::size_t from) const {
    std::size_t end = from;
    while (IsDigit(At(end))) ++end;
    return end - from;
  }

  bool ReadHourAndMinute(std::size_t colon) {
    const int minute = TwoDigits(colon + 1);
    if (minute < 0 || minute > 59 || !IsDigit(At(colon - 1))) return false;
    begin_ = colon - (IsDigit(At(colon - 2)) ? 2 : 1);
    const int hour = colon - begin_ == 2 ? TwoDigits(begin_) : At(begin_) - '0';
    stamp_.time_of_day = chrono::hours(hour) + chrono::minutes(minute);
    end_ = colon + 3;
    return hour <= 24 && !IsDigit(At(begin_ - 1));
  }

  bool ReadSeconds() {
    const int second = At(end_) == ':' ? TwoDigits(end_ + 1) : -1;
    if (second < 0 || second > 60) return false;
    stamp_.time_of_day += chrono::seconds(second);
    end_ += 3;
    ReadFraction();
    return true;
  }

  void ReadFraction() {
    const char mark = At(end_);
    const std::size_t decimals = CountDigits(end_ + 1);
    if (decimals == 0 || (mark != '.' && mark != ',' && (mark != ':' || decimals != 3))) return;
    // In `10:00:01,7,0.52` the comma begins the next cell of a row.
    const std::size_t after = end_ + 1 + decimals;
    if (mark == ',' && (At(after) == ',' || At(after) == '.') && IsDigit(At(after + 1))) return;
    std::int64_t fraction = 0;
    std::int64_t last_digit = std::nano::den;
    for (const char digit : text_.substr(end_ + 1, std::min<std::size_t>(decimals, 9))) {
      fraction = fraction * 10 + (digit - '0');
      last_digit /= 10;
    }
    stamp_.time_of_day += ClockTime(fraction * last_digit);
    stamp_.decimals = static_cast<std::uint8_t>(decimals);
    end_ += decimals + 1;
  }

  /// False for an hour that no clock shows.
  bool ReadAmPm() {
    const std::size_t at = end_ + (At(end_) == ' ' ? 1 : 0);
    const char half = LowerOf(At(at));
    if ((half != 'a' && half != 'p') || LowerOf(At(at + 1)) != 'm' || IsLetter(At(at + 2))) {
      return stamp_.time_of_day <= chrono::hours(24) + chrono::seconds(1);
    }
    end_ = at + 2;
    stamp_.has_am_pm = true;
    stamp_.time_of_day %= chrono::hours(12);  // Some print `15:04 PM`.
    if (half == 'p') stamp_.time_of_day += chrono::hours(12);
    return true;
  }

  void ReadZone() {
    std::size_t at = end_ + (At(end_) == ' ' ? 1 : 0);
    if (At(end_) == 'Z') {
      stamp_.zone = 0;
      ++end_;
    } else if (At(at) == '+' || At(at) == '-') {
      const int sign = At(at) == '+' ? 1 : -1;
      const int zone_hours = TwoDigits(at + 1);
      at += At(at + 3) == ':' ? 4 : 3;
      const int minutes = TwoDigits(at);
      if (zone_hours < 0 || zone_hours > 14 || minutes % 15 != 0 || minutes > 45 ||
          IsDigit(At(at + 2)))
        return;
      stamp_.zone = static_cast<std::int16_t>(sign * (zone_hours * 60 + minutes));
      end_ = at + 2;
    }
  }

  /// What date(1) and ctime put around the rest: `Tue Sep  1 10:00:00 UTC 2026`.
  void ReadWeekdayAndLateYear() {
    const std::size_t word_end = SkipBack(begin_, " ,", 2);
    const std::size_t word = WordStart(word_end);
    if (NumberOfName(kDayNames, text_.substr(word, word_end - word)) != 0) begin_ = word;
    if (stamp_.has_year() || At(end_) != ' ') return;
    std::size_t at = end_ + 1;
    while (IsUpper(At(at)) && at < end_ + 6) ++at;
    if (at > end_ + 1 && At(at++) != ' ') return;
    if (CountDigits(at) != 4 || (TwoDigits(at) != 19 && TwoDigits(at) != 20)) return;
    stamp_.date[0] = static_cast<std::int16_t>(TwoDigits(at) * 100 + TwoDigits(at + 2));
    end_ = at + 4;
    if (!stamp_.DateIn(stamp_.order, kLeapYear)) stamp_.date[0] = Timestamp::kNoYear;
  }

  [[gnu::always_inline]] std::size_t SkipBack(std::size_t end, std::string_view skipped,
                                              int at_most) const {
    const auto skips = [&](char c) { return std::ranges::count(skipped, c) > 0; };
    while (at_most-- > 0 && skips(At(end - 1))) --end;
    return end;
  }

  std::size_t WordStart(std::size_t end) const {
    while (IsLetter(At(end - 1))) --end;
    return end;
  }

  std::optional<DatePart> PartBefore(std::size_t end) const {
    DatePart part{end};
    for (int scale = 1; IsDigit(At(part.begin - 1)); scale *= 10) {
      if (++part.digits > 8) return std::nullopt;
      part.value += (text_[--part.begin] - '0') * scale;
    }
    if (part.digits > 0) return part;
    part.begin = WordStart(end);
    part.value = NumberOfName(kMonthNames, text_.substr(part.begin, end - part.begin));
    return part.value == 0 ? std::nullopt : std::optional(part);
  }

  bool ReadDate() {
    const std::size_t end = SkipBack(begin_, " \tT-_,:/|", 3);
    const std::optional<DatePart> last = end == begin_ ? std::nullopt : PartBefore(end);
    if (!last) return false;
    const char mark = At(last->begin - 1);
    const bool joined = mark == '-' || mark == '/' || mark == '.';
    const auto part_before = [&](const DatePart& part) {
      const std::size_t before = joined ? part.begin - (At(part.begin - 1) == mark ? 1 : 0)
                                        : SkipBack(part.begin, " ,", 2);
      return before == part.begin ? std::nullopt : PartBefore(before);
    };
    const std::optional<DatePart> middle = part_before(*last);
    const std::optional<DatePart> first = middle ? part_before(*middle) : std::nullopt;
    if (first && joined && TakeNumbers(*first, *middle, *last, mark)) return true;
    if (first && TakeNamedMonth(*first, *middle, *last)) return true;
    if (middle && TakeMonthAndDay(*middle, *last, joined && mark != '.')) return true;
    return TakeCompact(*last);
  }

  /// False if there is no such day.
  bool Take(std::size_t begin, DateOrder order, int first, int second, int third) {
    stamp_.date = {static_cast<std::int16_t>(first), static_cast<std::int16_t>(second),
                   static_cast<std::int16_t>(third)};
    stamp_.order = order;
    if (!stamp_.DateIn(order, kLeapYear)) return false;
    begin_ = begin;
    return true;
  }

  /// `2024-06-21`, `06/21/2024`, `21.06.24`.
  bool TakeNumbers(const DatePart& a, const DatePart& b, const DatePart& c, char mark) {
    using enum DateOrder;
    if (!b.is_day_or_month()) return false;
    const auto take = [&](DateOrder order) {
      const bool year_first = order == kYearMonthDay;
      return (year_first ? a : c).is_year() && (year_first ? c : a).is_day_or_month() &&
             Take(a.begin, order, a.value, b.value, c.value);
    };
    if (a.digits == 4) return take(kYearMonthDay);
    const DateOrder usual = mark == '/'   ? kMonthDayYear
                            : mark == '.' ? kDayMonthYear
                                          : kYearMonthDay;
    stamp_.order_is_guessed =
        take(usual) || take(kYearMonthDay) || take(kMonthDayYear) || take(kDayMonthYear);
    return stamp_.order_is_guessed;
  }

  /// `21 Jun 2024`, `Jun 21, 2024`, `2024-Jun-21`.
  bool TakeNamedMonth(const DatePart& a, const DatePart& b, const DatePart& c) {
    const auto take = [&](const DatePart& year, const DatePart& month, const DatePart& day) {
      return year.is_year() && month.digits == 0 && day.is_day_or_month() &&
             Take(a.begin, DateOrder::kYearMonthDay, year.value, month.value, day.value);
    };
    // In `12: Jun 21` or `12 Jun 21`, a short number before the month may be a rank.
    const bool short_year_is_clear = At(c.begin - 1) != ' ' || c.digits == 4;
    stamp_.names_month = (a.digits == 4 && take(a, b, c)) ||
                         (short_year_is_clear && (take(c, b, a) || take(c, a, b)));
    return stamp_.names_month;
  }

  /// `Jun 21`, `21 Jun`, and if `numbers` may be a date, `06/21` and `06-21`.
  bool TakeMonthAndDay(const DatePart& a, const DatePart& b, bool numbers) {
    constexpr int kNoYear = Timestamp::kNoYear;
    if (a.digits == 0 || b.digits == 0) {
      const DatePart& month = a.digits == 0 ? a : b;
      const DatePart& day = a.digits == 0 ? b : a;
      stamp_.names_month = day.is_day_or_month() &&
                           Take(a.begin, DateOrder::kYearMonthDay, kNoYear, month.value, day.value);
      return stamp_.names_month;
    }
    stamp_.order_is_guessed = numbers && a.digits == 2 && b.digits == 2 &&
                              At(a.begin - 1) != At(b.begin - 1) &&
                              (Take(a.begin, DateOrder::kMonthDayYear, a.value, b.value, kNoYear) ||
                               Take(a.begin, DateOrder::kDayMonthYear, a.value, b.value, kNoYear));
    return stamp_.order_is_guessed;
  }

  /// `20240621`, and after a bracket or glog's level, `0621` and `240621`.
  bool TakeCompact(const DatePart& part) {
    const char before = At(part.begin - 1);
    const bool level = IsUpper(before) && !IsLetter(At(part.begin - 2));
    const bool marked = level || before == '[' || part.begin == 0;
    if (part.digits != 8 && !(marked && (part.digits == 4 || part.digits == 6))) return false;
    return Take(part.begin - (level ? 1 : 0), DateOrder::kYearMonthDay,
                part.digits == 4 ? Timestamp::kNoYear : part.value / 10'000, part.value / 100 % 100,
                part.value % 100);
  }

  std::string_view text_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  Timestamp stamp_;
};

/// Whether a time without a date can be when the line was written, given what stands before it:
/// only punctuation, a rank, a level in capitals, or anything closed in brackets.
bool OpensLine(std::string_view before) {
  int depth = 0;
  bool word_in_bracket = false;
  for (const char c : before) {
    if (c == '[' || c == '(') {
      ++depth;
      word_in_bracket = false;
    } else if ((c == ']' || c == ')') && depth > 0) {
      --depth;
    } else if (IsLower(c) || c == '%' || c == '/' || c == '<' || c == '=') {
      if (depth == 0) return false;
      word_in_bracket = true;
    }
  }
  const bool ends_longer_time =
      before.size() >= 2 && before.back() == ':' && IsDigit(before[before.size() - 2]);
  return !(depth > 0 && word_in_bracket) && !ends_longer_time &&
         before.find("ETA") == std::string_view::npos;
}

/// As `Epoch 3 ended at ` does, and `will end at ` does not.
bool SaysWhen(std::string_view before) {
  return (before.ends_with(" at ") || before.ends_with(" at: ") || before.ends_with(" @ ")) &&
         before.find("will ") == std::string_view::npos;
}

/// Ten digits of seconds with any decimals, or 13 of milliseconds, between 2001 and 2039.
std::optional<FoundTimestamp> ReadUnixTime(std::string_view text) {
  const auto digits_from = [&](std::size_t from) {
    return static_cast<std::size_t>(std::find_if_not(text.begin() + from, text.end(), IsDigit) -
                                    text.begin());
  };
  const std::size_t whole = digits_from(0);
  if ((whole != 10 && whole != 13) || text < "1" || text >= "22") return std::nullopt;
  const std::size_t first_decimal = whole == 10 && text.substr(10).starts_with('.') ? 11 : 10;
  const std::size_t end = digits_from(first_decimal);
  std::int64_t time = *ParseInteger(text.substr(0, 10));
  for (std::size_t at = first_decimal; at < first_decimal + 9; ++at) {
    time = time * 10 + (at < end ? text[at] - '0' : 0);
  }
  const auto midnight = chrono::floor<chrono::days>(ClockTime(time));
  const chrono::year_month_day date{chrono::sys_days(midnight)};
  Timestamp stamp;
  stamp.time_of_day = ClockTime(time) - midnight;
  stamp.date = {static_cast<std::int16_t>(int{date.year()}),
                static_cast<std::int16_t>(unsigned{date.month()}),
                static_cast<std::int16_t>(unsigned{date.day()})};
  stamp.zone = 0;
  return FoundTimestamp{.stamp = stamp, .text = text.substr(0, end), .is_unix_time = true};
}

std::optional<FoundTimestamp> FindUnixTime(std::string_view head) {
  if (auto found = ReadUnixTime(head.substr(head.starts_with('[') ? 1 : 0))) return found;
  const std::size_t key = head.find("\"time");
  const std::size_t colon = key == std::string_view::npos ? key : head.find(':', key);
  if (colon == std::string_view::npos) return std::nullopt;
  return ReadUnixTime(head.substr(std::min(head.find_first_not_of(" \"", colon + 1), head.size())));
}

std::optional<FoundTimestamp> FirstTimestamp(std::string_view text) {
  TimestampReader reader(text);
  const std::string_view head = text.substr(0, kTimestampReach);
  for (std::size_t colon = head.find(':'); colon != std::string_view::npos;
       colon = head.find(':', colon + 1)) {
    if (std::optional<FoundTimestamp> found = reader.ReadAt(colon)) return found;
  }
  return std::nullopt;
}

/// Anywhere but at the start of a line, such a one names something.
std::optional<FoundTimestamp> FindWithoutColons(std::string_view line) {
  constexpr std::size_t kReach = 24;
  const std::size_t year = line.substr(0, kReach).find("20");
  if (year == std::string_view::npos) return std::nullopt;
  const std::optional<FoundTimestamp> found = TimestampReader(line).ReadWithoutColons(year);
  return found && OpensLine(line.substr(0, year)) ? found : std::nullopt;
}

/// `first` is the line's FirstTimestamp.
std::optional<FoundTimestamp> TimeOfWriting(std::string_view line,
                                            const std::optional<FoundTimestamp>& first) {
  if (first && (first->stamp.has_date() || OpensLine({line.data(), first->text.data()})))
    return first;
  if (auto without_colons = FindWithoutColons(line)) return without_colons;
  return FindUnixTime(line.substr(0, kTimestampReach));
}

}  // namespace

std::optional<chrono::year_month_day> Timestamp::DateIn(DateOrder read_as, int year) const {
  const bool year_first = read_as == DateOrder::kYearMonthDay;
  const int printed_year = date[year_first ? 0 : 2];
  const int month = date[read_as == DateOrder::kMonthDayYear ? 0 : 1];
  const int day = date[year_first ? 2 : read_as == DateOrder::kMonthDayYear ? 1 : 0];
  if (month < 1 || month > 12 || day < 1 || day > 31) return std::nullopt;
  if (printed_year != kNoYear) {
    year = printed_year + (printed_year >= 100 ? 0 : printed_year >= 70 ? 1900 : 2000);
  }
  const chrono::year_month_day result = chrono::year(year) / month / day;
  return result.ok() ? std::optional(result) : std::nullopt;
}

std::optional<FoundTimestamp> FindTimestamp(std::string_view line) {
  return TimeOfWriting(line, FirstTimestamp(line));
}

std::optional<FoundTimestamp> FindTimeOfEvent(std::string_view line) {
  const std::optional<FoundTimestamp> first = FirstTimestamp(line);
  if (auto written = TimeOfWriting(line, first)) return written;
  return first && SaysWhen({line.data(), first->text.data()}) ? first : std::nullopt;
}

Numeral ReadTimestamp(std::string_view text) { return ReadTimestampParts(text).value; }

TimestampParts ReadTimestampParts(std::string_view text) {
  std::optional<FoundTimestamp> found = FirstTimestamp(text);
  if (!found) found = FindWithoutColons(text);
  // Digits left over are a date or a zone that does not exist.
  const auto has_digit = [](const char* begin, const char* end) {
    return std::any_of(begin, end, IsDigit);
  };
  if (!found || has_digit(text.data(), found->text.data()) ||
      has_digit(found->text.data() + found->text.size(), text.data() + text.size())) {
    return {{Decimal(), NumeralFault::kMalformed}};
  }
  const Timestamp& stamp = found->stamp;
  chrono::seconds day_start = chrono::minutes(-stamp.zone.value_or(0));
  if (const auto date = stamp.DateIn(stamp.order, kLeapYear)) {
    day_start += chrono::sys_days(*date).time_since_epoch();
  }
  TimestampParts parts{WithoutIdleDecimals(
      Decimal::Int128{day_start.count()} * std::nano::den + stamp.time_of_day.count(), 9)};
  // A leap second and 24:00:00 are past the end of their hour.
  if (const std::string_view seconds = found->seconds;
      !seconds.empty() && seconds[0] != '6' && stamp.time_of_day < chrono::hours(24)) {
    parts.seconds = seconds;
    parts.minutes = seconds.data() - (IsDigit(*std::prev(seconds.data())) ? 2 : 3);
    parts.hour = (day_start + chrono::floor<chrono::hours>(stamp.time_of_day)).count();
  }
  return parts;
}

Decimal SecondsOf(ClockTime time) { return WithoutIdleDecimals(time.count(), 9); }

std::string_view TimestampExpression() {
  static const std::string kExpression = [] {
    constexpr std::string_view kMonth = "(?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[a-z]*";
    constexpr std::string_view kWeekday = "(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?";
    constexpr std::string_view kSeconds = R"(:\d\d(?:[.,]\d+|:\d{3}\b)?)";
    constexpr std::string_view kAmPm = R"( ?[AaPp][Mm]\b)";
    constexpr std::string_view kZone = R"((?:Z|[-+]\d\d:?\d\d| \+\d\d:?\d\d\b)?)";
    const std::string time = fmt::format(R"(\d\d?:\d\d(?:{})?(?:{})?{})", kSeconds, kAmPm, kZone);
    return fmt::format(
        R"((?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?|\d\d[-/]\d\d)"
        R"(|[IWEF]?\d{{8}}|[IWEF]\d{{4}}|\d{{4}}[- ]{month}[- ]\d\d?)"
        R"(|{weekday}(?:\d\d?[-/ ]{month}[-/ ]\d\d(?:\d\d)?|{month} \d\d?,? \d{{4}})){gap}{time})"
        R"(|{weekday}(?:{month} +\d\d?|\d\d? {month}) {time}(?:(?: [A-Z]{{3,5}})? \d{{4}}\b)?)"
        R"(|\b\d{{4}}[-_.]?\d\d[-_.]?\d\d[-_T ]\d\d[-_.]?\d\d[-_.]?\d\d(?:[.,]\d+)?\b)"
        R"(|\b(?:\d\d?:\d\d(?:{seconds})?{am_pm}|\d\d:\d\d{seconds}){zone})",
        fmt::arg("month", kMonth), fmt::arg("weekday", kWeekday), fmt::arg("time", time),
        fmt::arg("gap", "(?:[-T_:/|]|,? {1,2}| - )"), fmt::arg("seconds", kSeconds),
        fmt::arg("am_pm", kAmPm), fmt::arg("zone", kZone));
  }();
  return kExpression;
}

std::string ToString(const Timestamp& stamp) {
  std::string text;
  if (const auto date = stamp.DateIn(stamp.order, kLeapYear)) {
    if (stamp.has_year()) text = fmt::format("{}-", int{date->year()});
    text += fmt::format("{:02}-{:02} ", unsigned{date->month()}, unsigned{date->day()});
  }
  const chrono::hh_mm_ss time(stamp.time_of_day);
  return text + fmt::format("{:02}:{:02}:{:02}", time.hours().count(), time.minutes().count(),
                            time.seconds().count());
}

}  // namespace batchtime
