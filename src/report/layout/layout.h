// From the rows of a view to the table that is shown.
#pragma once

#include "report/document.h"
#include "report/rows/grouping.h"

namespace batchtime {

/// Sorts the rows and lays them out: long, pivoted or, for people, as a summary of many ranks.
Grid LayOut(Grouping grouping, View view, Audience audience);

/// Zero for all rows.
std::size_t TopFor(const View& view, Audience audience);

}  // namespace batchtime
