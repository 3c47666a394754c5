// The sentences of a report: what dominates, what could be won, and where to look next.
#pragma once

#include <vector>

#include "aggregate/summary.h"
#include "report/document.h"
#include "report/insight/timelines.h"

namespace batchtime {

/// Fills the document's `opening` and `findings`.
void AddFindings(const Summary& summary, const Query& query, const std::vector<RunTimelines>& runs,
                 Audience audience, Document& document);

}  // namespace batchtime
