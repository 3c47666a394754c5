#pragma once

#include <vector>

#include "query/view.h"
#include "report/rows/rows.h"

// Taking keys out of a set of rows.
namespace batchtime {

/// `--across`: rows that differ only in `keys` become one, and those columns go.
void FoldRows(RowSet& set, const std::vector<Symbol>& keys, Fold::Kind kind);

/// Removes those of `optional` for which no row has a value.
void DropUnusedKeys(RowSet& set, const std::vector<Symbol>& optional);

}  // namespace batchtime
