#pragma once

#include <string>
#include <vector>

#include "report/insight/timelines.h"

namespace batchtime {

/// At most five sentences about what stands out, each with its figure. None for a healthy run.
std::vector<std::string> Findings(const std::vector<Course>& courses);

}  // namespace batchtime
