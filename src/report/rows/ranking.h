#pragma once

#include <vector>

#include "query/view.h"
#include "report/rows/rows.h"

// `--sort` and `--top`
namespace batchtime {

/// The label of the row that `--top` folds the others into.
inline const Symbol kRestLabel("(rest)");

/// The columns that a view ranks and totals over: all but the partitions that it was not asked to
/// group by, and the pivot.
std::vector<std::size_t> RankedColumns(const RowSet& set, const View& view);

/// Applies `sort` and `top` within each partition. Rows that tie stay in the order of their keys.
void RankRows(RowSet& set, const View& view);

}  // namespace batchtime
