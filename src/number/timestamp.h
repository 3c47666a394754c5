// Dates and times as logs print them. steady_clock.h turns a series of them into elapsed time.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "number/numeral.h"

namespace batchtime {

/// A time of day, or the time between two timestamps.
using ClockTime = std::chrono::nanoseconds;

enum class DateOrder : std::uint8_t { kYearMonthDay, kMonthDayYear, kDayMonthYear };

/// What one timestamp says, which may be as little as a time of day.
struct Timestamp {
  ClockTime time_of_day{0};
  /// The date's numbers in `order`. A missing year is kNoYear; a missing date is all zeros.
  std::array<std::int16_t, 3> date = {};
  DateOrder order = DateOrder::kYearMonthDay;
  bool order_is_guessed = false;  ///< As for `03/04/2025`.
  bool names_month = false;
  bool has_am_pm = false;
  std::uint8_t decimals = 0;         ///< Of its seconds, as printed.
  std::optional<std::int16_t> zone;  ///< Minutes ahead of UTC.

  static constexpr std::int16_t kNoYear = -1;

  bool has_date() const { return date[1] != 0; }
  bool has_year() const { return has_date() && date[0] != kNoYear && date[2] != kNoYear; }
  /// The date when read in that order, if there is such a day. `year` fills in a missing one.
  std::optional<std::chrono::year_month_day> DateIn(DateOrder read_as, int year) const;
};

struct FoundTimestamp {
  Timestamp stamp;
  std::string_view text;  ///< Part of the line; TimestampExpression matches all but Unix times.
  std::string_view seconds = {};  ///< Part of `text`, with their decimals.
  bool is_unix_time = false;
};

/// The time at which a line was written: a timestamp near its start. A time of day without a date
/// counts only where it cannot be a duration, so `eta: 10:15:00` is none. Also reads a Unix time
/// that opens the line or is the `"time..."` of a JSON line. Uses no regular expression.
std::optional<FoundTimestamp> FindTimestamp(std::string_view line);

/// Seconds since 1970, from text that TimestampExpression matches. A date without a year is taken
/// to be in 1972, a leap year, and a time without a date gives seconds since midnight.
Numeral ReadTimestamp(std::string_view text);

/// ReadTimestamp for one text after another. Of a text that differs from the last only in the
/// digits of its seconds, only those are read. The texts must outlive it.
class RecentMinute {
 public:
  void Read(std::string_view text, Numeral& out);

 private:
  /// Their digits, padded to `decimals_`. Nothing unless the text is of the same minute.
  std::optional<std::int64_t> SecondsIn(std::string_view text) const;
  Numeral ReadInFull(std::string_view text);

  std::string_view text_;
  std::string_view seconds_;     // Empty while no minute is known.
  std::int64_t start_ = 0;       // Of that minute.
  int decimals_ = 0;             // Those of the seconds, rounded up to threes.
  std::int64_t last_digit_ = 1;  // What their last digit is worth then.
};

/// RE2 for `%{timestamp:...}`, without captures. It treats all digits alike.
std::string_view TimestampExpression();

/// `2024-06-21 10:50:42`, `06-21 10:50:42` or `10:50:42`: as much as the timestamp says.
std::string ToString(const Timestamp& stamp);

/// With no more decimals than it needs, in threes.
Decimal SecondsOf(ClockTime time);

}  // namespace batchtime
