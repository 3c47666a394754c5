// A summary's timelines, gathered by run for findings and charts.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "aggregate/summary.h"

namespace batchtime {

/// The times over the batches of one phase of one run on one rank.
struct RunTimelines {
  struct Named {
    Symbol metric;
    const Track* track;
  };
  struct Total {
    Decimal sum;
    std::int64_t count = 0;
    bool estimated = false;
  };

  Labels labels;
  Labels distinct;  ///< The labels that tell it from the others, as a sentence names them.
  std::map<Symbol, const Track*> metrics;
  std::map<Symbol, const Track*> kinds;  ///< Of layer_time.
  std::map<Symbol, Total> totals;        ///< Of `metrics`, exactly as the tables have them.

  /// Both are null for a metric that it lacks.
  const Track* Find(Symbol metric) const;
  const Total* TotalOf(Symbol metric) const;
  /// What best stands for a whole step: step_time, layer_time, or the only metric there is.
  std::optional<Named> Main() const;
  /// The labels that it shares with the other ranks of its run.
  Labels Job() const;
};

/// In the order of their labels.
std::vector<RunTimelines> TimelinesByRun(const Summary& summary);

/// The runs that are long enough for a sentence. Evaluation counts only where there is no training.
std::vector<const RunTimelines*> RunsToJudge(const std::vector<RunTimelines>& runs);

std::int64_t BatchesIn(const Track& track);
/// Over all batches but a run's first; nothing without any.
std::optional<double> MeanPerBatch(const Track& track);

}  // namespace batchtime
