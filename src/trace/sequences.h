#pragma once

#include "trace/emitter.h"
#include "trace/host_analysis.h"

namespace batchtime {

bool WantsLaunchers(const Emitter& out);

/// Emits, for each operator, the device time under it and the pattern of kernels that it launched.
void AnalyseLaunchers(const Trace& trace, const Launches& launches, Emitter& out);

}  // namespace batchtime
