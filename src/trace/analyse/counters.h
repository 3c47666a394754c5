// CUPTI's hardware counters, by kernel and by the operator that launched it.
#pragma once

#include "trace/emitter.h"

namespace batchtime::trace {

/// Counters carry no correlation, so they are paired with the launching calls by position. If the
/// counts differ, they get no operator and no step.
void AnalyseCounters(const Trace& trace, Emitter& out);

}  // namespace batchtime::trace
