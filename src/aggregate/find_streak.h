#pragma once

#include <cstdint>
#include <span>

#include "aggregate/cell_finder.h"

// Streaks that a reader has handed over batch by batch, as it does when each has several lines.

namespace batchtime {

/// The streak after the first of `segments`. `samples` and `routes` are those of the block.
Streak StreakAfter(std::span<const SampleBlock::Segment> segments, std::span<const Sample> samples,
                   std::span<const CellFinder::Route> routes);

}  // namespace batchtime
