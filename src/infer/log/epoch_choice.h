// Chooses the kind of line that times a log's epochs best.
#pragma once

#include <optional>
#include <vector>

#include "infer/log/timing.h"

namespace batchtime::infer {

/// Lines that come once in an epoch, or whose first in an epoch marks its start.
struct EpochLines {
  Progress progress;
  Timing timing;
};

std::optional<EpochLines> FindEpochLines(const Survey& survey);

/// Lines that time their epochs as `chosen` do, but in other runs or stages, and in other words.
std::vector<EpochLines> FindOtherStages(const EpochLines& chosen, const Survey& survey);

/// Whether a stated time has been seen too seldom to tell it from the time since the start.
bool MayBeRunningTotal(const EpochLines& lines);

/// Whether several jobs write to the log at once: the epoch often goes back, but not to its start.
bool IsInterleaved(const Progress& epochs);

/// Whether the lines come once in an epoch. Ranks may repeat them, but they count no steps.
bool ComesOnce(const Progress& epochs);

}  // namespace batchtime::infer
