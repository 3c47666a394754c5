#pragma once

#include <map>
#include <vector>

#include "aggregate/summary.h"

namespace batchtime {

/// The timelines of one partition.
struct Course {
  Labels labels;
  Labels distinct;  ///< The labels that tell it from the other courses.
  std::map<Symbol, const Track*> metrics;
  std::map<Symbol, const Track*> kinds;  ///< Of layer_time.

  const Track* Find(Symbol metric) const;
  /// What best stands for a whole step: step_time, layer_time, or the only metric there is.
  std::optional<std::pair<Symbol, const Track*>> Main() const;
};

/// In the order of their labels.
std::vector<Course> CoursesOf(const Summary& summary);

/// Over all batches but a run's first; nothing without any.
std::optional<double> MeanPerBatch(const Track& track);

}  // namespace batchtime
