// Finds the counters of a kind of line, and how far they go from line to line.
#pragma once

#include <optional>
#include <vector>

#include "infer/log/survey.h"

namespace batchtime::infer {

/// A counter that goes further is not one of epochs.
inline constexpr double kMostEpochs = 1000;

/// Two records between which the counter rose.
struct Interval {
  std::size_t from;
  std::size_t to;
  double count;
};

/// How a family counts steps, or epochs.
struct Progress {
  const Family* family = nullptr;
  const Column* counter = nullptr;  ///< Null where each line is one more.
  const Column* epoch = nullptr;    ///< The counter around that of steps.
  /// Lines are often further apart than an epoch, so steps are `epoch * total + counter`.
  bool spans_epochs = false;
  /// More than one where the counter is of samples; zero if it is and the batch's size is unknown.
  double per_step = 1;

  std::vector<Interval> intervals = {};
  double stride = 1;         ///< The usual count of an interval.
  std::size_t falls = 0;     ///< How often the counter went back.
  std::size_t restarts = 0;  ///< Those of the falls that begin a run.
  std::size_t repeats = 0;   ///< The records at which it stood still.

  bool EveryOnePrinted() const;
  /// The number of the first step of an epoch: 0 or 1.
  int FirstNumber() const;
  /// Whether the counter is well under way at its first line.
  bool IsResumed() const { return counter->first.value > 2 * stride; }
  /// For each interval, by how much the column rose with each count. NaN where a value is missing.
  std::vector<double> RisesOf(const Column& column) const;
};

/// Fills in what follows from the counters.
Progress Follow(Progress progress);

/// The counter of steps. With `restarting`, one that starts again in each epoch is preferred.
std::optional<Progress> FindSteps(const Family& family, double batch_size, bool restarting = false);

/// The column that is named as the epoch, or that rises whenever `inner` starts again.
const Column* FindEpochColumn(const Family& family, const Column* inner);

/// The number of the first epoch: 0 or 1.
inline int FirstEpoch(const Column& epoch) { return Contains(epoch.values, 0.0) ? 0 : 1; }

/// As in `epoch 3 [1/500]`, which is the line of a step even if there is only one in each epoch.
bool HasStepWithTotal(const Family& family);

/// The epoch as a fraction, as in `'epoch': 2.5`.
const Column* FindFractionOfEpochs(const Family& family);

/// The steps of an epoch, by the step at which each fraction was printed. Zero unless they agree
/// and an epoch has ended. `all_steps` are those of the run, or zero.
double LengthByFractions(const std::vector<double>& steps, const Column& fractions,
                         double all_steps);

/// Whether the counter mostly goes back from the same number, as at the end of an epoch.
bool RestartsEvenly(const Progress& progress);
/// Whether the counter runs up to its total in each epoch, and not once in the whole run.
bool CountsThroughEpoch(const Progress& progress);

/// Whether each epoch has a line at its very first step, and then others far apart.
bool PrintsFirstOfEpoch(const Progress& progress);
/// How often the counter starts again, or goes on in another epoch.
std::size_t CountEndsOfEpochs(const Progress& progress);
/// Whether the counter goes on from one epoch into the next.
bool RunsOn(const Progress& progress);
/// How far the counter has at least gone in a usual epoch; zero if nothing shows epochs.
double LeastEpochLength(const Progress& progress);
/// How far the counter goes in an epoch; zero unless the lines show that to within 4%.
double EpochLength(const Progress& progress);

}  // namespace batchtime::infer
