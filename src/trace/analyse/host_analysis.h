// The host's time by step, operator, layer and range, and where each launch was made.
#pragma once

#include <vector>

#include "trace/emitter.h"

namespace batchtime::trace {

/// What surrounds a launch on its thread. Launches share equal sites.
struct LaunchSite {
  std::uint32_t layer;      ///< The type of the outermost layer, or else of the innermost operator.
  std::uint32_t innermost;  ///< The type of the innermost operator or range.
  std::uint32_t detail;     ///< The call's own.
  Symbol pass;
};

struct LaunchSites {
  std::vector<LaunchSite> distinct;
  std::vector<std::uint32_t> of_launch;  ///< In `distinct`.

  /// Null for work without a launch.
  const LaunchSite* Of(const Work& work) const {
    return work.launch == kNoIndex ? nullptr : &distinct[of_launch[work.launch]];
  }
};

/// A layer is the outermost operator that has a kind. Forward operators that run again inside a
/// backward one are layers of their own.
LaunchSites AnalyseHost(const Trace& trace, Emitter& out);

}  // namespace batchtime::trace
