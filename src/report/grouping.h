#pragma once

#include <vector>

#include "report/question.h"
#include "report/rows.h"

namespace batchtime {

/// Groups the summary as the view says and applies its folds. The rows are sorted by key and
/// metric. With `only`, just those of the summary's groups count.
RowSet MakeRows(const Summary& summary, const Query& query, const Question& question,
                const std::vector<std::size_t>* only = nullptr);

}  // namespace batchtime
