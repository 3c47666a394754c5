// The sentences on which kind, module or kernel takes the most time.
#pragma once

#include <vector>

#include "aggregate/summary.h"
#include "report/insight/finding.h"
#include "report/rows/question.h"

namespace batchtime {

/// Names the top row of the first two sections that break different times down into parts.
std::vector<Finding> LargestParts(const Summary& summary, const Query& query);

/// For people, takes data loading out of a table of kinds if the report gives its share of the
/// step. Its share of the kinds would be a second figure for the same thing.
void LeaveOutDataWait(const Summary& summary, Question& question);

}  // namespace batchtime
