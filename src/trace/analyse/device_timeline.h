#pragma once

#include "trace/emitter.h"
#include "trace/trace.h"

namespace batchtime {

/// Emits each device's span, busy, idle, compute and communication time, cut at the step
/// boundaries so that the steps and the remainder add up to the whole.
void AnalyseDeviceTimelines(const Trace& trace, Emitter& out);

}  // namespace batchtime
