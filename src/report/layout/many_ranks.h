#pragma once

#include "report/document.h"
#include "report/rows/rows.h"

namespace batchtime {

/// Where a partition key has more than eight values, fills the grid with the min, mean and max
/// over them and names the slowest. False, with nothing changed, where none has.
bool LayOutCrowd(RowSet& set, const View& view, Grid& grid);

}  // namespace batchtime
