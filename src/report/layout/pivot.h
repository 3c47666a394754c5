#pragma once

#include "report/document.h"

namespace batchtime {

/// One column for each value of the view's pivot key, or for each metric. People also get a total.
void LayOutPivot(const RowSet& set, const View& view, Audience audience, Grid& grid);

}  // namespace batchtime
