// Where one run of a job ends and the next begins.
#pragma once

#include <vector>

#include "clock/habits.h"

namespace batchtime::clock {

struct RestartEvidence {
  Habits habits;
  bool has_opening;  ///< Whether the first lines of the log can tell a restart.
  /// The batch after which the counter fell last time. An epoch ends there again; a crash does not.
  std::optional<std::int64_t> last_fall;
};

/// The positions in the stretch of the marks that are the first of a run, in order. Never zero.
std::vector<std::size_t> FindRestarts(Stretch stretch, const RestartEvidence& evidence);

}  // namespace batchtime::clock
