// What a trace is bound by, from the time on its critical path.
#pragma once

#include <vector>

#include "aggregate/summary.h"
#include "report/insight/finding.h"

namespace batchtime {

/// Names the host, the dataloader, communication, a late rank, copies or compute. Of several
/// traces it speaks for the mean. A late rank that is not the verdict may follow it. None if the
/// summary has no bound_time by `bound`.
std::vector<Finding> TraceVerdict(const Summary& summary);

}  // namespace batchtime
