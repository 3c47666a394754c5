#pragma once

#include <cstdint>

#include "aggregate/summary.h"

// Takes warm-up out of a summary before it is compared, so that logs and saved summaries are
// treated alike.
namespace batchtime {

/// Takes the first batch of each run, rank and phase out of the sums, counts and tracks, and with
/// it the batches after it that are still slow. Does nothing if the query chooses its own batches,
/// or asks for a statistic that cannot be taken apart, such as a maximum.
/// Returns the most batches that any run lost.
std::int64_t LeaveOutWarmUp(Summary& summary, const Query& query);

}  // namespace batchtime
