// The plain answer of a report on training: how many steps or epochs there were, and their time.
#pragma once

#include <optional>

#include "aggregate/summary.h"
#include "report/insight/finding.h"
#include "report/insight/timelines.h"

namespace batchtime {

/// Of the longest run's steps, or else its epochs. `at_stake` is all their time.
std::optional<Finding> UsualPace(const Summary& summary, const std::vector<RunTimelines>& runs);

}  // namespace batchtime
