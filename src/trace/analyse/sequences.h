// The device work under each operator.
#pragma once

#include "trace/emitter.h"

namespace batchtime::trace {

/// Emits, for each operator, the device time under it and the pattern of kernels that it launched.
void AnalyseLaunchers(const Trace& trace, Emitter& out);

}  // namespace batchtime::trace
