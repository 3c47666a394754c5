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
/// That, or a time of day as in `Epoch 3 ended at 10:15:00`. Such a one may be in another zone than
/// the log's timestamps, so it can be held only against its like.
std::optional<FoundTimestamp> FindTimeOfEvent(std::string_view line);

/// Seconds since 1970, from text that TimestampExpression matches. A date without a year is taken
/// to be in 1972, a leap year, and a time without a date gives seconds since midnight.
Numeral ReadTimestamp(std::string_view text);

/// What ReadTimestamp gives, and what it would for other digits of the minutes and seconds.
struct TimestampParts {
  Numeral value;
  std::string_view seconds = {};  ///< With their decimals. Empty if it cannot be told.
  const char* minutes = nullptr;  ///< Their two digits.
  std::int64_t hour = 0;          ///< Its start, in seconds.
};
TimestampParts ReadTimestampParts(std::string_view text);

/// Seconds from `digits` of which `decimals` are after the point: 0, 3, 6 or 9. The result has no
/// more decimals than it needs, in threes.
template <typename Integer>
[[gnu::always_inline]] inline Decimal WithoutIdleDecimals(Integer digits, int decimals) {
  for (; decimals > 0 && digits % 1000 == 0; decimals -= 3) digits /= 1000;
  return Decimal(digits, -decimals);
}

/// RE2 for `%{timestamp:...}`, without captures. It treats all digits alike.
std::string_view TimestampExpression();

/// `2024-06-21 10:50:42`, `06-21 10:50:42` or `10:50:42`: as much as the timestamp says.
std::string ToString(const Timestamp& stamp);

/// With no more decimals than it needs, in threes.
Decimal SecondsOf(ClockTime time);

}  // namespace batchtime
