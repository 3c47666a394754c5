// Times steps by the time that a log says is left.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "infer/log/rule_text.h"
#include "infer/log/timing.h"

namespace batchtime::infer {

/// A column that keeps in proportion to the steps that are left, of the epoch or of the run.
std::optional<Timing> JudgeByForecast(const Progress& progress);

/// Returns an expression for the mean time of a step in the epoch so far.
std::string WritePaceByForecast(const Timing& timing, const Progress& progress, RuleText& rule);

}  // namespace batchtime::infer
