// The peak of allocated memory on the host and on each device, and where it was reached.
#pragma once

#include "trace/emitter.h"

namespace batchtime::trace {

/// Older traces give no totals, and so only the growth from the start to the peak.
void AnalyseMemory(const Trace& trace, Emitter& out);

}  // namespace batchtime::trace
