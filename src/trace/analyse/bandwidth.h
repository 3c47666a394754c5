// The bandwidth of collectives, by kind and message size.
#pragma once

#include "trace/emitter.h"

namespace batchtime::trace {

/// A kernel without a size of its own takes that of the innermost operator or range around its
/// launch that has one. If none does, it has a time and no bandwidth.
void AnalyseBandwidth(const Trace& trace, Emitter& out);

}  // namespace batchtime::trace
