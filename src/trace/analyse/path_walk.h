// Finds the critical path of a step by walking backwards from its end, always to whatever finished
// last. It needs no record of dependencies; docs/traces.md gives the rules.
#pragma once

#include <optional>
#include <vector>

#include "trace/trace.h"

namespace batchtime::trace {

enum class PathCause : std::uint8_t {
  kHost,
  kCompute,
  kComm,
  kMemory,
  kKernelGap,  ///< Between two pieces of work, the second of which was already launched.
  kLaunch,     ///< From a call to its work.
  kBacklog,    ///< Work that was launched before the step.
};

struct PathPiece {
  Nanoseconds start;
  Nanoseconds end;
  PathCause cause;
  std::uint32_t type;  ///< Of the work that it is, or leads to; kNoIndex for the host and backlog.
};

class PathWalk {
 public:
  explicit PathWalk(const Trace& trace);

  /// Visits pieces that fill the time from the step's start to the end of the step or of its last
  /// work, the last piece first. In a trace without steps, kNoIndex stands for the whole.
  void Walk(std::uint32_t step, const std::function<void(const PathPiece&)>& visit) const;

 private:
  class Cursor;
  struct WorkId {
    const Stream* stream = nullptr;
    std::size_t index = 0;

    explicit operator bool() const { return stream != nullptr; }
    const Work& operator*() const { return stream->work[index]; }
    const Work* operator->() const { return &**this; }
  };
  /// The host stood still until `end`, waiting for `target`.
  struct Wait {
    Nanoseconds end;
    WorkId target;
  };

  void NoteWaitsFor(WorkId id);
  void NoteBlockedLaunches();
  Interval WindowOf(std::uint32_t step) const;
  /// The last work to end after `from` and by `to` that started before `before`. With `like`, only
  /// on that stream's device.
  WorkId LastToEnd(Nanoseconds from, Nanoseconds to, Nanoseconds before, const Stream* like) const;

  const Trace& trace_;
  std::vector<Wait> waits_;        // By end.
  std::vector<WorkId> last_work_;  // Of each step, and then of none.
};

}  // namespace batchtime::trace
