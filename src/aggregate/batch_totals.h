#pragma once

#include <cstdint>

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
    Context context;
    std::uint32_t totals_end = 0;  ///< Its totals follow those of the part before.
    BatchEnd end = BatchEnd::kNone;
  };

  void Clear() {
    parts.Clear();
    totals.Clear();
    sums.Clear();
  }

  Buffer<Part> parts;
  Buffer<Total> totals;
  NumberStore sums;  ///< The values that are more than one sample's.
};

}  // namespace batchtime
