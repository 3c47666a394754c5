#pragma once

#include <deque>

#include "trace/emitter.h"
#include "trace/trace.h"

namespace batchtime {

/// A call that caused device work, and the operators around it.
struct Launch {
  Nanoseconds start;
  Nanoseconds end;
  std::uint32_t type;
  std::uint32_t step;
  std::uint32_t layer;      ///< The type of the outermost layer, or else of the innermost operator.
  std::uint32_t innermost;  ///< The type of the innermost operator or range.
  Symbol pass;
  std::int64_t bytes;
};

/// An operator or range with launches under it, which are the launches [first, last).
struct Launcher {
  Nanoseconds duration;
  std::uint32_t type;
  std::uint32_t step;
  std::uint32_t first;
  std::uint32_t last;
  bool outermost;  ///< No operator of the same name encloses it.
};

struct Launches {
  std::deque<Launch> calls;
  std::deque<Launcher> launchers;  ///< Only if asked for.
};

inline const Symbol kOtherKind("other");
inline const Symbol kStreamKey("stream");

/// Nests each thread's slices and emits the host's metrics. Sets each Work's `launch`.
Launches AnalyseHost(Trace& trace, Emitter& out, bool keep_launchers);

}  // namespace batchtime
