// Writes the rules for the lines that count steps.
#pragma once

#include "infer/log/draft.h"
#include "infer/log/step_choice.h"

namespace batchtime::infer {

/// With `needs_counters`, those are read even from lines that have nothing to measure.
void WriteStepRules(const Candidate& chosen, bool needs_counters, const Survey& survey,
                    Draft& draft);

/// An expression for the time of one step, by a `timing` that is no clock.
std::string TimeOfOneStep(const Timing& timing, const Progress& progress, RuleText& rule);

}  // namespace batchtime::infer
