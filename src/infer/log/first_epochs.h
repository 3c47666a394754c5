// Times the first epoch of each run, which has no epoch's line before it.
#pragma once

#include "infer/log/draft.h"
#include "infer/log/epoch_choice.h"

namespace batchtime::infer {

/// For `lines` that end their epochs with a timestamp: the first begins at the timestamp before it,
/// if it then takes about as long as the second. With a running total, it begins at zero. `rule` is
/// theirs, and `epoch` its counter.
void WriteFirstEpochs(const EpochLines& lines, const Survey& survey, RuleText& rule,
                      const std::string& epoch, Draft& draft);

/// For runs that get no further than one epoch, between an announcement and a loss with timestamps.
/// False if there are none.
bool WriteOnlyEpochs(const Survey& survey, Draft& draft);

}  // namespace batchtime::infer
