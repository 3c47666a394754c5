// The table that stands in for thousands of ranks.
#pragma once

#include "report/document.h"
#include "report/rows/grouping.h"
#include "report/rows/rows.h"

namespace batchtime {

/// Where there are too many ranks, files or runs to list, fills the grid with the min, mean and max
/// over them and names the slowest. Otherwise false, with nothing changed.
bool LayOutManyRanks(RowSet& set, const View& view, Grid& grid);
/// The same without holding all rows at once. Also false if the view needs them all first.
bool LayOutManyRanks(const Grouping& grouping, const View& view, Grid& grid);

}  // namespace batchtime
