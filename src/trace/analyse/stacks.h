// Self time by call stack, for flame graphs.
#pragma once

#include "trace/emitter.h"

namespace batchtime::trace {

/// A stack is its names from the outermost on, with semicolons between them. On the device, it is
/// the stack of the launch and then the kernel.
void AnalyseStacks(const Trace& trace, Emitter& out);

}  // namespace batchtime::trace
