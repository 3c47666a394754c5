#pragma once

#include <optional>

#include "report/document.h"
#include "report/rows/grouping.h"

// The picture of a table.
namespace batchtime {

/// Lines or a stack over batches or epochs, a scaling chart for a sweep, and otherwise bars for the
/// largest rows. It shows the rows in the unit of the first. Nothing if no row has a figure.
std::optional<Chart> QueryChart(const Grouping& grouping, const View& view);

}  // namespace batchtime
