// What stands out in the steps of a run. docs/guide.md lists the thresholds.
#pragma once

#include <vector>

#include "report/insight/finding.h"
#include "report/insight/timelines.h"

namespace batchtime {

/// At most one finding of each kind, which speaks for all runs and ranks. None for a healthy run.
std::vector<Finding> StepFindings(const std::vector<RunTimelines>& runs);

}  // namespace batchtime
