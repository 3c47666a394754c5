// The critical path of each step, and what that says of the run as a whole.
#pragma once

#include "trace/emitter.h"

namespace batchtime::trace {

/// Emits path_time, which adds up to the length of each step's path, and bound_time. That is the
/// same time without the backlog, which an earlier step has already counted, and with the host's
/// part split into waiting for data, time beside a busy device, blocking calls, and work.
void AnalyseCriticalPath(const Trace& trace, Emitter& out);

}  // namespace batchtime::trace
