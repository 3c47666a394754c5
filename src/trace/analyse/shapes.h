// Time, arithmetic and rate for each operator and shape.
#pragma once

#include "trace/emitter.h"
#include "trace/peaks.h"

namespace batchtime::trace {

/// Device work belongs to the nearest operator with a formula around its launch, and an operator
/// counts only if it has some. In a trace without device work, the operator's own time counts.
void AnalyseShapes(const Trace& trace, const Peaks& peaks, Emitter& out);

}  // namespace batchtime::trace
