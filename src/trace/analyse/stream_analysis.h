// What follows from each piece of device work and its launch.
#pragma once

#include "trace/analyse/host_analysis.h"
#include "trace/emitter.h"

namespace batchtime::trace {

/// Emits kernel and layer times, copies, idle gaps, launch delays and queue lengths. Work takes the
/// kind of its layer, or else that of its own name; communication always keeps its own.
void AnalyseStreams(const Trace& trace, const LaunchSites& sites, Emitter& out);

}  // namespace batchtime::trace
