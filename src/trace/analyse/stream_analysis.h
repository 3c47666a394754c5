#pragma once

#include "trace/analyse/host_analysis.h"
#include "trace/emitter.h"

namespace batchtime {

/// Work belongs to the step in which it was launched or, without a call, in which it began.
std::uint32_t StepOf(const Work& work, const Launches& launches, const Emitter& out);

/// Emits what follows from each piece of device work and its launch: kernel and layer times,
/// copies, idle gaps, launch delays and queue lengths.
void AnalyseStreams(const Trace& trace, const Launches& launches, Emitter& out);

}  // namespace batchtime
