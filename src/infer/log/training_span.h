// Finds the two timestamps between which each epoch trains, so that validation stays outside.
#pragma once

#include <optional>
#include <vector>

#include "infer/log/progress.h"

namespace batchtime::infer {

struct TrainingSpan {
  std::vector<const Family*> opening;  ///< The last of these before the closing line counts.
  const Family* closing;
  /// A span that is no longer is the rest of the epoch, where one kind of line marks both ends.
  double shortest = 0;
  const Family* steps = nullptr;  ///< If set, so is a span without one of these lines.
  bool is_announced = false;      ///< Otherwise it opens with the end of the epoch before.
  const Family* first = nullptr;  ///< What opens the first epoch in that case, if anything does.
  double seconds = 0;             ///< Of a usual one.
};

/// `epochs` has a line or more in each epoch. `steps` may have no family. Nothing unless validation
/// or saving takes place outside of the span.
std::optional<TrainingSpan> FindTrainingSpan(const Progress& epochs, const Progress& steps,
                                             const Survey& survey);

}  // namespace batchtime::infer
