#include "trace/analyse/path_walk.h"

#include <algorithm>

namespace batchtime::trace {
namespace {

constexpr Nanoseconds kNever = std::numeric_limits<Nanoseconds>::max();
/// Work that starts this long after it could have was waiting for another stream.
constexpr Nanoseconds kLateStart = 10'000;
/// A launch takes a few microseconds. One this long, or a pause this long between two, may be a
/// wait.
constexpr Nanoseconds kLongPause = 500'000;

/// Such a pause was a wait if it ends within this time of the work that it would have waited for.
Nanoseconds WakeUpAfter(Nanoseconds pause) { return std::max<Nanoseconds>(50'000, pause / 100); }

PathCause CauseOf(Symbol work_class) {
  if (work_class == work_class::kComm) return PathCause::kComm;
  return work_class == work_class::kMemory ? PathCause::kMemory : PathCause::kCompute;
}

}  // namespace

/// The place that one walk has come back to: a time, on the host or on some work.
class PathWalk::Cursor {
 public:
  Cursor(const PathWalk& walk, std::uint32_t step, Interval window,
         const std::function<void(const PathPiece&)>& visit)
      : walk_(walk), trace_(walk.trace_), step_(step), window_(window), visit_(visit) {}

  void Run(WorkId last) {
    time_ = woken_by_ = window_.end;
    // Without calls no wait is known, and the host is taken to have waited for the last work.
    if (last && (last->end > window_.end || trace_.launches.empty())) {
      time_ = std::max(time_, last->end);
      Charge(PathCause::kHost, last->end);
      work_ = last;
    }
    while (time_ > window_.start) work_ ? LeaveWork() : LeaveHost();
  }

 private:
  void Charge(PathCause cause, Nanoseconds back_to, std::uint32_t type = kNoIndex) {
    back_to = std::max(back_to, window_.start);
    if (back_to >= time_) return;
    visit_({back_to, time_, cause, type});
    time_ = back_to;
  }

  void LeaveHost() {
    // Each wait is used once, so that slices without length cannot make a loop.
    const auto unused = walk_.waits_.begin() + unused_waits_;
    const auto after = std::ranges::upper_bound(walk_.waits_.begin(), unused,
                                                std::min(time_, woken_by_), {}, &Wait::end);
    if (after == walk_.waits_.begin() || after[-1].end <= window_.start)
      return Charge(PathCause::kHost, window_.start);
    unused_waits_ = after - walk_.waits_.begin() - 1;
    work_ = after[-1].target;
    Charge(PathCause::kHost, work_->end);
  }

  void LeaveWork() {
    const Work& work = *work_;
    if (work.step != step_) return Charge(PathCause::kBacklog, window_.start);
    Charge(CauseOf(trace_.types[work.type].work_class), work.start, work.type);

    const Launch* call = work.launch == kNoIndex ? nullptr : &trace_.launches[work.launch];
    WorkId previous = work_.index > 0 ? WorkId{work_.stream, work_.index - 1} : WorkId();
    const Nanoseconds launched = call != nullptr ? std::min(call->end, work.start) : window_.start;
    const Nanoseconds ready = previous ? std::max(previous->end, launched) : launched;
    if (work.start - ready > kLateStart) {
      if (const WorkId other = walk_.LastToEnd(ready, work.start, work.start, work_.stream))
        previous = other;
    }
    if (previous && previous->end >= launched) {
      Charge(PathCause::kKernelGap, previous->end, work.type);
      work_ = previous;
      return;
    }
    Charge(call != nullptr ? PathCause::kLaunch : PathCause::kHost, launched, work.type);
    if (call != nullptr) woken_by_ = call->start;
    work_ = {};
  }

  const PathWalk& walk_;
  const Trace& trace_;
  std::uint32_t step_;
  Interval window_;
  const std::function<void(const PathPiece&)>& visit_;
  Nanoseconds time_ = 0;
  WorkId work_;               // Absent on the host.
  Nanoseconds woken_by_ = 0;  // On the host, only a wait that ended by then can have held it up.
  std::ptrdiff_t unused_waits_ = std::ssize(walk_.waits_);
};

PathWalk::PathWalk(const Trace& trace) : trace_(trace), last_work_(trace.steps.size() + 1) {
  for (const Stream& stream : trace.streams) {
    std::size_t index = 0;
    for (const Work& work : stream.work) {
      const WorkId id{&stream, index++};
      if (work.step == kBeforeCapture) continue;
      WorkId& last = last_work_[std::min<std::size_t>(work.step, trace.steps.size())];
      if (!last || work.end >= last->end) last = id;
      if (work.launch != kNoIndex) NoteWaitsFor(id);
    }
  }
  for (const Interval& call : trace.synchronizations) {
    if (const WorkId target = LastToEnd(call.start, call.end, kNever, nullptr))
      waits_.push_back({call.end, target});
  }
  NoteBlockedLaunches();
  std::ranges::stable_sort(waits_, {},
                           [](const Wait& wait) { return std::pair(wait.end, wait.target->end); });
}

/// A copy's call may wait for it. So may the host with no call at all, by polling: then it launches
/// nothing for long, and goes on as soon as the work of its last launch has ended.
void PathWalk::NoteWaitsFor(WorkId id) {
  const Work& work = *id;
  const Launch& call = trace_.launches[work.launch];
  if (trace_.types[call.type].copies && work.end > call.start && work.end <= call.end)
    waits_.push_back({call.end, id});
  if (work.launch + 1 == trace_.threads[call.thread].end_launch) return;
  const Nanoseconds resumed = trace_.launches[work.launch + 1].start;
  if (resumed - call.end >= kLongPause && work.end <= resumed &&
      resumed - work.end <= WakeUpAfter(resumed - call.end))
    waits_.push_back({resumed, id});
}

/// When the queue is full, a launch does not return until earlier work has ended.
void PathWalk::NoteBlockedLaunches() {
  for (const Launch& call : trace_.launches) {
    if (call.end - call.start < kLongPause || trace_.types[call.type].copies) continue;
    const WorkId target =
        LastToEnd(call.end - WakeUpAfter(call.end - call.start), call.end, kNever, nullptr);
    if (target &&
        (target->launch == kNoIndex || trace_.launches[target->launch].start < call.start))
      waits_.push_back({call.end, target});
  }
}

PathWalk::WorkId PathWalk::LastToEnd(Nanoseconds from, Nanoseconds to, Nanoseconds before,
                                     const Stream* like) const {
  constexpr std::size_t kMostOverlapping = 16;  // On one stream, work seldom overlaps at all.
  WorkId last;
  for (const Stream& stream : trace_.streams) {
    if (like != nullptr && stream.device != like->device) continue;
    const std::size_t started =
        std::ranges::upper_bound(stream.work, std::min(to, before - 1), {}, &Work::start) -
        stream.work.begin();
    for (std::size_t index = started; index > 0 && started - index < kMostOverlapping; --index) {
      const Nanoseconds end = stream.work[index - 1].end;
      if (end > to) continue;
      if (end > from && (!last || end > last->end)) last = {&stream, index - 1};
      break;
    }
  }
  return last;
}

Interval PathWalk::WindowOf(std::uint32_t step) const {
  if (step != kNoIndex) return {trace_.steps[step].start, trace_.steps[step].end};
  if (!trace_.launches.empty() || trace_.streams.empty()) return trace_.host_span;
  Nanoseconds first = kNever;
  for (const Stream& stream : trace_.streams) first = std::min(first, stream.work.front().start);
  return {first, first};
}

void PathWalk::Walk(std::uint32_t step, const std::function<void(const PathPiece&)>& visit) const {
  Cursor(*this, step, WindowOf(step), visit)
      .Run(last_work_[std::min<std::size_t>(step, trace_.steps.size())]);
}

}  // namespace batchtime::trace
