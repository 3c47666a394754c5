#pragma once

#include <cstdint>

#include "extract/apply/evaluator.h"
#include "sample/streak.h"

namespace batchtime {

/// Records of one rule, rank and binding, each alone in its line. Their numbers lie side by side.
struct AlikeRecords {
  const Record& head;  ///< The first, at index zero.
  std::uint32_t followers;
  std::int64_t line_stride;
  std::size_t width = head.compiled->numbers.size();

  const Numeral* NumbersAt(std::size_t index) const { return head.numbers + index * width; }
  std::int64_t LineAt(std::size_t index) const {
    return head.line + static_cast<std::int64_t>(index) * line_stride;
  }
};

/// From the batch of the head to that of the next record; zero if either has no whole number.
std::int64_t StrideOf(const AlikeRecords& records);

/// The streak after the head, whose rule has a StreakPlan. `names` are the head's.
Streak FindStreak(const AlikeRecords& records, std::int64_t stride, Environment names,
                  Evaluator& evaluator);

}  // namespace batchtime
