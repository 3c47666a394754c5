#pragma once

#include "aggregate/summary.h"
#include "report/document.h"

namespace batchtime {

/// The other metrics, ranked by their Spearman correlation with `target` over the query's `by`
/// keys, or else over runs and files. Throws Error with kNothingFound for too few points.
Grid Correlate(const Summary& summary, const Query& query, Symbol target);

}  // namespace batchtime
