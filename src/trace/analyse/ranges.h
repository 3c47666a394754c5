// Host and device time under each range that the user marked.
#pragma once

#include "trace/emitter.h"

namespace batchtime::trace {

/// Work counts once for each name among the ranges around its launch. Backward work is launched
/// from a thread of its own, so a launch with no range around it goes by the ranges that are open
/// on the main thread.
void AnalyseRanges(const Trace& trace, Emitter& out);

}  // namespace batchtime::trace
