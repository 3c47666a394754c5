// Writes the rule for the steps of a log's validation.
#pragma once

#include "infer/log/bars.h"
#include "infer/log/draft.h"

namespace batchtime::infer {

/// Only for a bar or lines that say themselves that they are of validation or of a test.
void DraftValidation(const TrainingBars& bars, const Survey& survey, Draft& draft);

}  // namespace batchtime::infer
