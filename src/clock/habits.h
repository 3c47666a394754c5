// What is usual in a part of a log. Stalls are measured against it.
#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "clock/stretch.h"

namespace batchtime::clock {

/// Time is a stall if it is this many times the usual, and at least kShortestStall more.
inline constexpr int kStallFactor = 3;
inline constexpr ClockTime kShortestStall = std::chrono::seconds(2);

/// How many steps a stretch holds. The last ones of an epoch may go unprinted.
struct StepRange {
  std::int64_t fewest = 0;
  std::int64_t most = 0;

  std::int64_t likely() const { return (fewest + most) / 2; }
};

struct Habits {
  std::optional<ClockTime> pace;  ///< Of one step.
  std::int64_t stride = 1;        ///< Steps from one printed line to the next.
  /// What an epoch's end or an evaluation takes beyond its steps, with no word to explain it.
  std::optional<ClockTime> pause;
  std::optional<ClockTime> evaluation;

  /// The steps from one pause to the next, where training pauses that regularly without a word.
  std::optional<std::int64_t> pause_period;

  /// Whether training may rightly pause here: at an epoch's end, around another activity, or where
  /// it always does.
  bool IsBreak(Stretch stretch, const Gaps& gaps) const;
  /// The steps that the epoch may have after this line.
  StepRange StepsLeftAfter(const Mark& mark) const;
  /// For a stretch between two lines of training.
  StepRange StepsIn(Stretch stretch) const;
  /// Zero without a pace.
  ClockTime TimeOf(std::int64_t steps) const;

  /// Replaces what these stretches, each between two lines of training, give enough cases of.
  void Learn(std::span<const Stretch> stretches);

 private:
  using Breaks = std::vector<std::pair<Stretch, Gaps>>;

  void LearnBreaks(const Breaks& breaks);
};

}  // namespace batchtime::clock
