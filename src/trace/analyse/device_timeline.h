// Each device's span, busy, idle, compute and communication time.
#pragma once

#include "trace/emitter.h"

namespace batchtime::trace {

/// The time is cut at the step boundaries, so that the steps and the remainder add up to the whole.
void AnalyseDeviceTimelines(const Trace& trace, Emitter& out);

}  // namespace batchtime::trace
