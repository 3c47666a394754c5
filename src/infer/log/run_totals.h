// Shares a run's stated time among its epochs or steps, where nothing else times them.
#pragma once

#include "infer/log/steps.h"

namespace batchtime::infer {

void DraftFromTotalOfRun(const Survey& survey, const StepLines& steps, Draft& draft);

}  // namespace batchtime::infer
