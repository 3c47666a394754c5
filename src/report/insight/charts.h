#pragma once

#include <vector>

#include "report/document.h"
#include "report/insight/timelines.h"

namespace batchtime {

/// Time over the batches: stacked by kind, data wait against the step, and ranks side by side.
std::vector<Chart> TimelineCharts(const std::vector<RunTimelines>& runs);

/// Bars for a grid's lines, made of the figure columns in [first, last). Nothing if the lines
/// differ in their dimension or are too few.
std::optional<Chart> BarChart(const Grid& grid, std::size_t first, std::size_t last,
                              Chart::Kind kind);

}  // namespace batchtime
