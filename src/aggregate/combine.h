#pragma once

#include <vector>

#include "aggregate/summary_file.h"
#include "query/query.h"

namespace batchtime {

/// Joins saved summaries into one. Throws Error unless they were made by the same query and
/// parsers, from different files, and are all the shards there are.
Summary CombineSummaries(std::vector<SavedSummary> saved);

/// The query to put to a summary that was saved for `saved`. What the user leaves unsaid is taken
/// from that one. Throws Error, naming what is lacking, if the summary cannot answer it.
Query QueryForSummary(const Query& asked, const Query& saved, const Summary& summary,
                      const std::string& file);

}  // namespace batchtime
