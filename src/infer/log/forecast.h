// Times steps by the time that a log says is left.
#pragma once

#include <optional>

#include "infer/log/timing.h"

namespace batchtime::infer {

/// A column that keeps in proportion to the steps that are left, of the epoch or of the run.
std::optional<Timing> JudgeByForecast(const Progress& progress);

/// What the last digit that ever changes is worth: a minute in `12.0min`, if all are whole.
double GrainOf(const Column& column);

}  // namespace batchtime::infer
