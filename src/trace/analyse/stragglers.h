// Holds the collectives of several ranks against each other, to tell waiting from transfer.
#pragma once

#include <vector>

#include "sample/diagnostics.h"
#include "trace/emitter.h"
#include "trace/rank_collectives.h"

namespace batchtime::trace {

/// Whether the query wants anything that only the ranks together can tell.
bool WantsRankComparison(const Emitter::Target& target);
bool IsFromRankComparison(Symbol metric);

/// Matches the ith collective of each name and process group in a step across the ranks, whatever
/// the query selects. Emits each rank's part as a source of its own. A trace that repeats another
/// is left out with a warning.
void CompareRanks(const std::vector<RankCollectives>& ranks, const Emitter::Target& target,
                  Diagnostics& diagnostics);

}  // namespace batchtime::trace
