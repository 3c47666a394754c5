// Chooses the kind of line that counts a log's training steps best.
#pragma once

#include <optional>
#include <vector>

#include "infer/log/timing.h"

namespace batchtime::infer {

struct Candidate {
  Progress progress;
  std::optional<Timing> timing;
  std::size_t interrupted = 0;  ///< The intervals that hold validation or a new epoch.

  const Family& family() const { return *progress.family; }
  bool IsTimed() const { return timing && timing->kind != Timing::Kind::kDoubtful; }
};

/// `epoch_pace` is the usual time of an epoch, or zero. May drop records that are of validation.
std::optional<Candidate> ChooseStepLines(Survey& survey, const Hints& hints, double epoch_pace);

/// Lines that time their steps as `chosen` do, but in other runs or stages, and in other words.
std::vector<Candidate> FindOtherStages(const Candidate& chosen, Survey& survey);

}  // namespace batchtime::infer
