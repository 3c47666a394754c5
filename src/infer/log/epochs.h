// Chooses among the ways to time a log's epochs.
#pragma once

#include <optional>

#include "infer/log/epoch_choice.h"
#include "infer/log/steps.h"

namespace batchtime::infer {

/// A stated time comes first, unless a clock shows validation in it. Then come a bar, the
/// timestamps around the training, the steps, and last the time from one epoch's line to the next
/// one's.
void DraftEpochs(std::optional<EpochLines> lines, const TrainingBars& bars, const Survey& survey,
                 const StepLines& steps, Draft& draft);

}  // namespace batchtime::infer
