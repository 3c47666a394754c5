#pragma once

#include <cstdint>
#include <span>

#include "aggregate/cell_finder.h"

// A training loop prints the same few metrics for batch after batch. Where their samples go is then
// looked up once, and each metric is added up in a loop of its own.

namespace batchtime {

/// The batches after one that differ from it only in their values and numbers.
struct Streak {
  std::uint32_t length = 0;
  std::int64_t stride = 0;  ///< From each batch to the next.
};

/// The streak after the first of `segments`. One more segment like those follows it, so each of its
/// batches is whole. `samples` and `routes` are those of the block.
Streak StreakAfter(std::span<const SampleBlock::Segment> segments, std::span<const Sample> samples,
                   std::span<const CellFinder::Route> routes);

}  // namespace batchtime
