// Chooses the lines or the bar that time a log's training steps, and writes their rules.
#pragma once

#include <optional>

#include "infer/log/bars.h"
#include "infer/log/draft.h"

namespace batchtime::infer {

/// The lines on which steps are counted.
struct StepLines {
  const Family* family = nullptr;
  bool numbers_epochs = false;
  bool timed = false;
  std::size_t records = 0;
  /// The counter, where it starts again in each epoch and says how far it will go.
  const Column* counter_in_epoch = nullptr;
  /// Whether the counter is printed at each step of each epoch, so that it ends at their number.
  bool shows_last_step = false;
  bool passes_epochs = false;  ///< The counter starts again only with a new run.
  bool validates = false;      ///< Whether validation or saving comes between these lines.
  /// How far the counter goes in an epoch, or zero. Exact only if the lines say it.
  double epoch_length = 0;
  double least_epoch_time = 0;  ///< What the steps of an epoch were seen to take, or zero.
  /// Whether the counter runs on, and that length is stated or known from fractions of epochs.
  bool has_equal_epochs = false;
  /// A clock that keeps running in each epoch. Its pace is that of the counter, whatever that
  /// counts.
  std::optional<Timing> clock = {};
  /// A time that they state for one step, if each epoch's steps add up to its time.
  std::optional<Timing> stated = {};
  Progress progress = {};
};

/// `epoch_pace` is the usual time of an epoch, or zero. May drop records of the chosen family, and
/// a bar that turns out not to be of training.
StepLines DraftSteps(Survey& survey, TrainingBars& bars, double epoch_pace, Draft& draft);

/// For logs in which no one kind of line shows the counter rise, but several together do.
StepLines DraftScatteredSteps(Survey& survey, Draft& draft);

}  // namespace batchtime::infer
