// Writes the rules for the lines that count steps.
#pragma once

#include "infer/log/draft.h"
#include "infer/log/step_choice.h"

namespace batchtime::infer {

/// With `needs_counters`, those are read even from lines that have nothing to measure.
void WriteStepRules(const Candidate& chosen, bool needs_counters, const Survey& survey,
                    Draft& draft);

}  // namespace batchtime::infer
