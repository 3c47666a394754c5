#include "number/steady_clock.h"

#include <algorithm>

namespace batchtime {
namespace {

using std::chrono::days;
using std::chrono::hours;

/// Keeps every sum of times within 64 bits of nanoseconds.
constexpr days kLongestTime{100 * 365};

int HourOf(const Timestamp& stamp) {
  return static_cast<int>(std::chrono::floor<hours>(stamp.time_of_day).count());
}

bool FitsTwelveHours(const Timestamp& stamp) {
  return !stamp.has_am_pm && HourOf(stamp) >= 1 && HourOf(stamp) <= 12;
}

/// Forward beats backward, then near beats far. A day back is as good as a day forward, since a
/// line from before midnight may come late.
bool IsLikelier(days a, days b) {
  return std::pair(a < days(-1), abs(a)) < std::pair(b < days(-1), abs(b));
}

/// With each date in the given order. A missing year is the one that brings the dates closest.
std::optional<days> DaysBetween(const Timestamp& from, DateOrder from_order, const Timestamp& to,
                                DateOrder to_order) {
  const auto known = from.has_year() ? from.DateIn(from_order, 0) : to.DateIn(to_order, 0);
  const bool any_year = from.has_year() || to.has_year();
  if (any_year && !known) return std::nullopt;
  std::optional<days> nearest;
  // Without any year, a common one comes first and a leap year serves for the 29th of February.
  for (const int year : {any_year ? int{known->year()} : 2022, 2024}) {
    for (const int shift : {0, 1, -1}) {
      const auto start = from.DateIn(from_order, year + (to.has_year() ? shift : 0));
      const auto end = to.DateIn(to_order, year + shift);
      if (!start || !end) continue;
      const days apart = std::chrono::sys_days(*end) - std::chrono::sys_days(*start);
      if (!nearest || abs(apart) < abs(*nearest)) nearest = apart;
    }
    if (nearest) break;
  }
  return nearest;
}

}  // namespace

ClockTime SteadyClock::DaysTo(const Timestamp& stamp) const {
  const Timestamp& from = *latest_;
  if (from.date == stamp.date) return {};
  std::optional<days> best;
  if (from.order == stamp.order || !from.order_is_guessed || !stamp.order_is_guessed) {
    best = DaysBetween(from, from.order, stamp, stamp.order);
  }
  for (const DateOrder order :
       {DateOrder::kYearMonthDay, DateOrder::kMonthDayYear, DateOrder::kDayMonthYear}) {
    const std::optional<days> apart =
        DaysBetween(from, from.order_is_guessed ? order : from.order, stamp,
                    stamp.order_is_guessed ? order : stamp.order);
    if (apart && (!best || IsLikelier(*apart, *best))) best = apart;
  }
  return std::clamp(best.value_or(days(0)), -kLongestTime, kLongestTime);
}

ClockTime SteadyClock::Lead(const Timestamp& stamp) const {
  if (!latest_) return {};
  ClockTime lead = stamp.time_of_day - latest_->time_of_day;
  if (stamp.zone && latest_->zone) lead -= std::chrono::minutes(*stamp.zone - *latest_->zone);
  const bool twelve_hour = may_be_twelve_hour_ && FitsTwelveHours(stamp);
  const bool dated = stamp.has_date() && latest_->has_date();
  if (dated) lead += DaysTo(stamp);

  if (twelve_hour && HourOf(*latest_) == 12 && lead < -hours(6) && lead > -hours(12)) {
    return lead + hours(12);  // From 12:59 to 01:00.
  }
  if (twelve_hour && HourOf(*latest_) == 11 && HourOf(stamp) == 12 && lead > days(1) &&
      lead < hours(25)) {
    return lead - days(1);  // From 11:59 to 12:00 of the next day.
  }
  if (dated) return lead;
  // Up to an hour back is the end of summer time, not a wait of 23 hours.
  if (lead < -hours(1)) return lead + days(1);
  return lead > days(1) - kOutOfOrder ? lead - days(1) : lead;
}

ClockTime SteadyClock::Advance(const Timestamp& stamp) {
  ClockTime lead = Lead(stamp);
  may_be_twelve_hour_ = may_be_twelve_hour_ && FitsTwelveHours(stamp);
  if (lead < ClockTime(0)) {
    if (lead >= -kOutOfOrder) return now_;
    const bool summer_time_ended = lead >= -hours(1) && lead < -hours(1) + kOutOfOrder;
    lead = summer_time_ended ? lead + hours(1) : ClockTime(0);
  }
  latest_ = stamp;
  now_ = std::min<ClockTime>(now_ + lead, kLongestTime);
  return now_;
}

}  // namespace batchtime
