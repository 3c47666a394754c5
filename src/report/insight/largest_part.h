#pragma once

#include <vector>

#include "aggregate/summary.h"
#include "report/insight/finding.h"

namespace batchtime {

/// Names the top row of the first section that breaks a time down into parts, if there is one.
std::vector<Finding> LargestPart(const Summary& summary, const Query& query);

}  // namespace batchtime
