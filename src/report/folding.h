#pragma once

#include <vector>

#include "definition/view.h"
#include "report/rows.h"

namespace batchtime {

/// The label of the row that `--top` folds the others into.
inline const Symbol kRestLabel("(rest)");

/// `--across`: rows that differ only in `keys` become one, and those columns go.
void FoldRows(RowSet& set, const std::vector<Symbol>& keys, Fold::Kind kind);

/// Removes those of `optional` that tell nothing: no row has a value, or it is the only parser.
void DropUnusedKeys(RowSet& set, const std::vector<Symbol>& optional);

/// The columns that a view ranks and totals over: all but the partitions that it was not asked to
/// group by, and the pivot.
std::vector<std::size_t> RankedColumns(const RowSet& set, const View& view);

/// Applies `sort` and `top` within each partition, and puts the rows in their final order.
void ArrangeRows(RowSet& set, const View& view);

}  // namespace batchtime
