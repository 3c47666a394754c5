#pragma once

#include <cstdint>

#include "aggregate/streak.h"
#include "base/buffer.h"
#include "sample/sample.h"

namespace batchtime {

/// What the batches of one block add up to: the way from a GroupTable to the BatchLedger. It may
/// point to the block's numbers.
struct BatchTotals {
  struct Total {
    const ReadySeries* series;
    const Decimal* value;
    std::int64_t span;
  };
  /// As much of a batch as one segment of the block holds.
  struct Part {
    std::int64_t batch;
    std::int64_t ordinal;
    std::uint32_t totals;  ///< How many. They follow those of the part before.
    BatchEnd end;
    Streak streak = {};  ///< Each of its totals is then of another metric.
  };
  /// Consecutive parts that differ in nothing that the query tells apart.
  struct Strand {
    Context context;  ///< With any of their batches.
    std::size_t parts_end;
  };

  void Clear() {
    strands.Clear();
    parts.Clear();
    totals.Clear();
    sums.Clear();
    streak_values.Clear();
  }

  Buffer<Strand> strands;
  Buffer<Part> parts;
  Buffer<Total> totals;
  NumberStore sums;  ///< The values that are more than one sample's.
  /// For each total of a part, its values in the batches of the part's streak.
  Buffer<double> streak_values;
};

}  // namespace batchtime
