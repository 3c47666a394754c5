// The result of the account: time by activity, in all and along the log, and the longest silences.
#pragma once

#include <string>
#include <vector>

#include "clock/activity.h"
#include "clock/mark.h"

namespace batchtime::clock {

/// A gap that went mostly on something other than training.
struct Silence {
  ClockTime length;  ///< Of the part that went on `activity`.
  Activity activity;
  Mark after;  ///< The last line before it.
};

/// Its size is bounded: slices widen as the log goes on.
class Ledger {
 public:
  static constexpr std::size_t kMostSlices = 192;
  static constexpr std::size_t kMostSilences = 5;

  /// The gap that follows `mark`. Gaps are booked in order, each once.
  void Book(const Mark& mark, const Times& times);
  /// Takes `amount` from the training that was booked between the two times.
  void MoveToLost(ClockTime from, ClockTime to, ClockTime amount);

  Times Total() const;
  /// Slice i starts at i times slice_width().
  const std::vector<Times>& slices() const { return slices_; }
  ClockTime slice_width() const { return width_; }
  /// The longest first.
  const std::vector<Silence>& silences() const { return silences_; }

 private:
  void Append(Activity activity, ClockTime length);
  void Widen();

  std::vector<Times> slices_;
  ClockTime width_ = std::chrono::seconds(1);
  ClockTime end_{0};
  std::vector<Silence> silences_;
};

}  // namespace batchtime::clock
