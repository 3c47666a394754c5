// Compares the ranks of traces that were read by different processes, from their summaries.
#pragma once

#include "aggregate/summary.h"
#include "query/query.h"

namespace batchtime {

/// Each summary compared at most its own ranks. This replaces those figures in their combination
/// with the figures of all ranks together. `query` is the one that they were saved with.
void CompareSavedRanks(Summary& summary, const Query& query, Retention least);

}  // namespace batchtime
