// Decides what the times in a kind of line mean: one step, a mean, a total, or a clock.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "infer/log/time_columns.h"

namespace batchtime::infer {

/// Something that tells how long a step or an epoch takes.
struct Timing {
  enum class Kind : std::uint8_t {
    kEach,           ///< One of them, or the mean since the line before.
    kRunningMean,    ///< The mean since the start of the epoch.
    kSinceLastLine,  ///< The total since the line before.
    kRate,           ///< How much work is done in a second.
    kRunningRate,    ///< The same since the start of the epoch.
    kLeftOfCount,    ///< The time until the counter is at its total.
    kLeftOfRun,      ///< The time until it is there in the last epoch.
    kClock,          ///< A timestamp or a running total.
    kUnnumbered,     ///< One of them, whatever the counter counts.
    kDoubtful,       ///< kEach or kSinceLastLine; or kEach in one of two units.
  };
  Kind kind;
  const Column* column;  ///< Null for a clock in `clock_family`.
  double scale = 1;      ///< The seconds in a unit of the column; for a rate, the work of one.
  double pace = 0;       ///< The seconds that one usually takes.
  std::string evidence = {};
  const Family* clock_family = nullptr;
  bool confirmed = false;  ///< By a clock.
  bool doubts_unit = false;
  const Column* steps =
      nullptr;  ///< For kUnnumbered: of how many steps the time is, if not of one.
  /// For kUnnumbered: the count at which an epoch has ended, if the time is the mean of its steps.
  const Column* finished = nullptr;

  bool IsRate() const { return kind == Kind::kRate || kind == Kind::kRunningRate; }
  bool IsForecast() const { return kind == Kind::kLeftOfCount || kind == Kind::kLeftOfRun; }
  /// Whether the time that it gives for one is the mean since the start of the epoch.
  bool IsMeanSoFar() const {
    return kind == Kind::kRunningMean || kind == Kind::kRunningRate || IsForecast();
  }
  /// How a message calls its column.
  std::string Title() const;
};

/// What else a log shows of the time of one step. Rough figures are enough.
struct Hints {
  std::vector<double> paces;
  double batch_size = 0;
  bool never_interrupted = false;   ///< So whatever a clock shows is the steps' own time.
  bool always_interrupted = false;  ///< A clock would count validation in each interval.
};

std::optional<Timing> JudgeSteps(const Progress& progress, const Hints& hints);
/// Samples or tokens per second, where the log shows how many a step has.
std::optional<Timing> JudgeByWork(const Progress& progress, const Survey& survey);
/// For lines that are printed once in an epoch.
std::optional<Timing> JudgeEpochs(const Progress& progress, const std::optional<Timing>& clock);

}  // namespace batchtime::infer
