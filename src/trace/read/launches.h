// Joins device work to the calls that launched it.
#pragma once

#include "trace/trace.h"

namespace batchtime::trace {

/// Fills the trace's launches and synchronizations, and gives all work its launch and its step.
/// The steps are already found.
void LinkLaunches(Trace& trace);

}  // namespace batchtime::trace
