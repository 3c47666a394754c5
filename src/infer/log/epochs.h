// Chooses what times a log's epochs, and writes its rule.
#pragma once

#include <optional>

#include "infer/log/steps.h"

namespace batchtime::infer {

/// Lines that come once in an epoch, or whose first in an epoch marks its start.
struct EpochLines {
  Progress progress;
  Timing timing;
  /// Where these lines open an epoch: those that close its training, before validation.
  const Family* closing = nullptr;
};

std::optional<EpochLines> FindEpochLines(const Survey& survey);

/// A stated time comes first, then a bar, then the time from one epoch's line to the next one's.
void DraftEpochs(const std::optional<EpochLines>& lines, const TrainingBars& bars,
                 const Survey& survey, const StepLines& steps, Draft& draft);

}  // namespace batchtime::infer
