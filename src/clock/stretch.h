// The marks from one line of training to the next, and what their words make of the gaps.
#pragma once

#include <boost/container/small_vector.hpp>
#include <optional>
#include <span>

#include "clock/mark.h"

namespace batchtime::clock {

/// At least one mark. The ends of a run need not be lines of training.
using Stretch = std::span<const Mark>;

struct Gap {
  ClockTime length;
  std::optional<Activity> activity = {};  ///< What the words around it say.
  /// The activity was announced before the gap and reported after it, so no training hides here.
  bool enclosed = false;
  Times times = {};  ///< What has been decided. In the end it adds up to `length`.
  ClockTime undecided = length;

  /// Decides at most that much of it, and returns how much.
  ClockTime Give(Activity to, ClockTime at_most = ClockTime::max()) {
    const ClockTime part = std::min(undecided, at_most);
    times[to] += part;
    undecided -= part;
    return part;
  }
};
using Gaps = boost::container::small_vector<Gap, 4>;

/// Gap i lies after mark i.
Gaps GapsOf(Stretch stretch);

}  // namespace batchtime::clock
