// Host and device time by nn.Module, forward and backward.
#pragma once

#include "trace/emitter.h"

namespace batchtime::trace {

/// Work belongs to the innermost module around its launch. A backward operator belongs to the
/// module of the forward operator with its sequence number. The device's self times add up to
/// kernel_time, since the rest goes to `(none)`, `(comm)` and `(no call)`.
void AnalyseModules(const Trace& trace, Emitter& out);

}  // namespace batchtime::trace
