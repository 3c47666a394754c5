// The charts over the batches that a page shows without being asked.
#pragma once

#include <vector>

#include "report/document.h"
#include "report/insight/timelines.h"

namespace batchtime {

/// Time over the batches: stacked by kind, data wait against the step, and ranks side by side.
std::vector<Chart> TimelineCharts(const std::vector<RunTimelines>& runs);

}  // namespace batchtime
