#pragma once

#include <vector>

#include "aggregate/summary_file.h"
#include "query/query.h"

// Saved summaries as inputs: joining them, and asking them what they can answer.
namespace batchtime {

/// Joins saved summaries into one. Throws Error unless they were made by the same query, parsers
/// and way of reading, from different files, and are all the shards there are.
SavedSummary CombineSummaries(std::vector<SavedSummary> saved);

/// The query to put to a summary that was saved for `saved`. What the user leaves unsaid is taken
/// from that one. Throws Error, naming what is lacking, if the summary cannot answer it.
Query QueryForSummary(const Query& asked, const Query& saved, const Summary& summary,
                      const std::string& file);

}  // namespace batchtime
