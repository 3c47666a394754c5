#pragma once

#include "report/document.h"

// `--pivot`
namespace batchtime {

/// One column for each value of the view's pivot key, or for each metric. People also get a total.
/// False, with a note in the grid, if people would get a very large table that is nearly empty.
bool LayOutPivot(const RowSet& set, const View& view, Audience audience, Grid& grid);

}  // namespace batchtime
