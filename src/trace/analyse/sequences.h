#pragma once

#include "trace/analyse/host_analysis.h"
#include "trace/emitter.h"

namespace batchtime {

bool WantsLaunchers(const Emitter& out);

/// Emits, for each operator, the device time under it and the pattern of kernels that it launched.
void AnalyseLaunchers(const Trace& trace, const Launches& launches, Emitter& out);

}  // namespace batchtime
