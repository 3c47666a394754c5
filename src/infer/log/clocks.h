// Finds a timestamp or a running total by which a counter can be timed.
#pragma once

#include <optional>

#include "infer/log/timing.h"

namespace batchtime::infer {

/// A timestamp or a running total that keeps up with the counter.
std::optional<Timing> FindClock(const Progress& progress);

/// The seconds for one count by the clock, in its own unit, with all that interrupted it.
double PaceWithPauses(const Progress& progress, const Column& clock);

}  // namespace batchtime::infer
