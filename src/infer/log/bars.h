// Tells the progress bars of training from those of evaluation, downloads and other chores.
#pragma once

#include <optional>

#include "infer/log/bar_series.h"
#include "infer/log/survey.h"

namespace batchtime::infer {

struct TrainingBars {
  std::optional<BarSeries> within_epoch;
  std::optional<BarSeries> over_epochs;
  std::optional<BarSeries> of_validation;  ///< The one that takes longest.
};

TrainingBars FindTrainingBars(const Survey& survey);

}  // namespace batchtime::infer
