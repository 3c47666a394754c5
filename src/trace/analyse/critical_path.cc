#include "trace/analyse/critical_path.h"

#include <array>

#include "sample/vocabulary.h"
#include "trace/analyse/covered_time.h"
#include "trace/analyse/path_walk.h"

namespace batchtime::trace {
namespace {

const Symbol kBoundKey("bound");
const Symbol kGapsBound("gaps");
const Symbol kBlockedBound("blocked");
const Symbol kBothBound("host_and_device");
const Symbol kBetweenOperators("(between operators)");
/// In the order of PathCause.
const std::array kCauseNames = {Symbol("host"),   Symbol("compute"),    Symbol("comm"),
                                Symbol("memory"), Symbol("kernel_gap"), Symbol("launch"),
                                Symbol("backlog")};

struct HostSpan {
  Nanoseconds start;
  Nanoseconds end;
  std::uint32_t type;
};

/// A part of the path on the host, other than waiting for data.
struct HostWork {
  Nanoseconds start;
  Nanoseconds end;
  std::uint32_t step;
  bool blocked;  // In a call that waits for the device.
};

/// The outermost slices that `chosen` accepts on the threads that drive, in order. Where those of
/// two threads overlap, the earlier keeps the time.
template <typename Chosen>
std::vector<HostSpan> OutermostSpans(const Trace& trace, const Chosen& chosen) {
  std::vector<HostSpan> spans;
  if (std::ranges::none_of(trace.types, chosen)) return spans;
  const bool any_drives = std::ranges::any_of(trace.threads, &Thread::drives);
  for (const Thread& thread : trace.threads) {
    if (any_drives && !thread.drives) continue;
    Nanoseconds until = std::numeric_limits<Nanoseconds>::min();
    thread.slices.ForEach([&](const HostSlice& slice) {
      if (slice.end <= until || !chosen(trace.types[slice.type])) return;
      spans.push_back({slice.start, until = slice.end, slice.type});
    });
  }
  std::ranges::stable_sort(spans, {}, &HostSpan::start);
  for (std::size_t i = 1; i < spans.size(); ++i) {
    spans[i].start = std::max(spans[i].start, spans[i - 1].end);
    spans[i].end = std::max(spans[i].end, spans[i].start);
  }
  return spans;
}

/// Visits the parts of `piece` in order, each with the type of its span or with kNoIndex.
template <typename Visit>
void SplitAtSpans(Interval piece, const std::vector<HostSpan>& spans, const Visit& visit) {
  Nanoseconds time = piece.start;
  const auto advance = [&](Nanoseconds to, std::uint32_t type) {
    to = std::min(to, piece.end);
    if (to > time) visit(Interval{std::exchange(time, to), to}, type);
  };
  for (auto span = std::ranges::upper_bound(spans, time, {}, &HostSpan::end);
       span != spans.end() && time < piece.end; ++span) {
    advance(span->start, kNoIndex);
    advance(span->end, span->type);
  }
  advance(piece.end, kNoIndex);
}

class PathAnalyser {
 public:
  PathAnalyser(const Trace& trace, Emitter& out) : trace_(trace), out_(out) {}

  void Run() {
    if (!path_time_ && !bound_time_) return;
    if (bound_time_) {
      waits_ = OutermostSpans(trace_, [](const EventType& type) {
        return type.kind == label::kData || type.synchronizes || type.copies;
      });
    }
    if (out_.TellsApart(path_time_, key::kName)) {
      layers_ = OutermostSpans(trace_,
                               [](const EventType& type) { return static_cast<bool>(type.kind); });
      operators_ = OutermostSpans(trace_, [](const EventType& type) {
        return type.category == Category::kOperator || type.category == Category::kCall;
      });
    }
    for (const EventType& type : trace_.types) work_classes_.insert(type.work_class);
    const PathWalk walk(trace_);
    if (trace_.steps.empty()) AnalyseStep(walk, kNoIndex);
    for (std::uint32_t step = 0; step < trace_.steps.size(); ++step) AnalyseStep(walk, step);
    EmitHostBounds();
  }

 private:
  void AnalyseStep(const PathWalk& walk, std::uint32_t step) {
    std::array<Nanoseconds, kCauseNames.size()> totals{};
    Nanoseconds data = 0;
    walk.Walk(step, [&](const PathPiece& piece) {
      totals[static_cast<std::size_t>(piece.cause)] += piece.end - piece.start;
      if (path_time_) EmitPiece(piece, step);
      if (piece.cause != PathCause::kHost) return;
      SplitAtSpans({piece.start, piece.end}, waits_, [&](Interval part, std::uint32_t type) {
        if (type != kNoIndex && trace_.types[type].kind == label::kData) {
          data += part.end - part.start;
        } else {
          host_work_.push_back({part.start, part.end, step, type != kNoIndex});
        }
      });
    });
    const auto total = [&](PathCause cause) { return totals[static_cast<std::size_t>(cause)]; };
    EmitBound(step, label::kData, data);
    EmitBound(step, work_class::kCompute, total(PathCause::kCompute));
    EmitBound(step, work_class::kComm, total(PathCause::kComm));
    EmitBound(step, work_class::kMemory, total(PathCause::kMemory));
    EmitBound(step, kGapsBound, total(PathCause::kKernelGap) + total(PathCause::kLaunch));
  }

  void EmitPiece(const PathPiece& piece, std::uint32_t step) {
    const auto emit = [&](Nanoseconds time, Symbol name) {
      out_.Emit(path_time_, step, time,
                {{trace_key::kCause, kCauseNames[static_cast<std::size_t>(piece.cause)]},
                 {key::kName, name}});
    };
    if (piece.cause != PathCause::kHost) {
      const bool is_work = piece.cause <= PathCause::kMemory;
      return emit(piece.end - piece.start, is_work ? trace_.types[piece.type].name : Symbol());
    }
    const auto emit_part = [&](Interval part, std::uint32_t type) {
      emit(part.end - part.start, type == kNoIndex ? kBetweenOperators : trace_.types[type].name);
    };
    // A layer says more than a wrapper around it, such as a compiled region.
    SplitAtSpans({piece.start, piece.end}, layers_, [&](Interval part, std::uint32_t layer) {
      layer == kNoIndex ? SplitAtSpans(part, operators_, emit_part) : emit_part(part, layer);
    });
  }

  void EmitBound(std::uint32_t step, Symbol bound, Nanoseconds time) {
    // A zero keeps this rank in the mean over ranks.
    if (time > 0 || work_classes_.contains(bound))
      out_.Emit(bound_time_, step, time, {{kBoundKey, bound}});
  }

  void EmitHostBounds() {
    if (!bound_time_ || host_work_.empty()) return;
    std::ranges::sort(host_work_, {}, &HostWork::start);
    CoveredTime busy(host_work_);
    WorkByStart all;
    for (const Stream& stream : trace_.streams) all.Add(stream);
    all.ForEach([&](const Work& work) { busy.Add(work.start, work.end); });
    for (std::uint32_t i = 0; i < host_work_.size(); ++i) {
      const auto [start, end, step, blocked] = host_work_[i];
      EmitBound(step, kBothBound, busy.In(i));
      EmitBound(step, blocked ? kBlockedBound : label::kHost, end - start - busy.In(i));
    }
  }

  const Trace& trace_;
  Emitter& out_;
  std::vector<HostSpan> waits_;  // For data, or in a call that may block.
  std::vector<HostSpan> layers_;
  std::vector<HostSpan> operators_;
  std::vector<HostWork> host_work_;
  HashSet<Symbol> work_classes_;
  Emitter::Channel path_time_ = out_.Open("path_time");
  Emitter::Channel bound_time_ = out_.Open("bound_time");
};

}  // namespace

void AnalyseCriticalPath(const Trace& trace, Emitter& out) {
  // Of a generic trace without a device, all that could be said is that the host ran.
  if (!trace.generic || !trace.streams.empty()) PathAnalyser(trace, out).Run();
}

}  // namespace batchtime::trace
