#pragma once

#include <cstdint>

#include "aggregate/track.h"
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
  };
  /// The totals of one metric in a streak.
  struct Column {
    const ReadySeries* series;
    std::size_t steps;  ///< How many. They follow those of the column before.
  };
  /// Consecutive parts that differ in nothing that the query tells apart, and then perhaps a
  /// streak.
  struct Strand {
    Context context;  ///< With the batch before the streak, or else with any of theirs.
    std::size_t parts_end;
    std::size_t columns = 0;  ///< How many. They follow those of the strand before.
    Streak ended = {};        ///< Empty if the streak does not end its batches.
  };

  void Clear() {
    strands.Clear();
    parts.Clear();
    totals.Clear();
    sums.Clear();
    columns.Clear();
    steps.Clear();
  }

  Buffer<Strand> strands;
  Buffer<Part> parts;
  Buffer<Total> totals;
  NumberStore sums;  ///< The values that are more than one sample's.
  Buffer<Column> columns;
  Buffer<Track::Step> steps;
};

}  // namespace batchtime
