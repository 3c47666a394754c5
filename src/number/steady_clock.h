// Elapsed time from the timestamps of a log, whatever they leave out.
#pragma once

#include <optional>

#include "number/timestamp.h"

namespace batchtime {

/// Turns successive timestamps into a time that never runs backwards. It crosses midnight and New
/// Year without a date or a year, follows a 12-hour clock without AM and PM, and learns whether
/// `03/04` is in March.
class SteadyClock {
 public:
  /// A timestamp up to this much behind the latest is a line out of order, and the clock waits for
  /// the log to catch up. Further behind, the log's clock was set back, and time goes on from
  /// there.
  static constexpr ClockTime kOutOfOrder = std::chrono::minutes(10);

  /// The time since the first timestamp.
  ClockTime Advance(const Timestamp& stamp);

  /// How far `stamp` is ahead of the latest timestamp; negative if behind, zero before the first.
  ClockTime Lead(const Timestamp& stamp) const;

  /// Goes on from `stamp`, with no time passing.
  void Reset(const Timestamp& stamp) { latest_ = stamp; }

  ClockTime now() const { return now_; }

 private:
  ClockTime DaysTo(const Timestamp& stamp) const;

  std::optional<Timestamp> latest_;
  ClockTime now_{0};
  bool may_be_twelve_hour_ = true;  // No hour outside 1 to 12 so far, and no AM or PM.
};

}  // namespace batchtime
