#include "trace/analyse/device_timeline.h"

#include <algorithm>
#include <array>

#include "sample/vocabulary.h"

namespace batchtime {
namespace {

/// A union of intervals, as its length before each step boundary.
class CoveredTime {
 public:
  explicit CoveredTime(const std::vector<Emitter::Step>& steps)
      : steps_(steps), in_step_(steps.size()) {}

  /// In the order of the starts.
  void Add(Nanoseconds start, Nanoseconds end) {
    start = std::max(start, until_);
    if (start >= end) return;
    until_ = end;
    outside_ += end - start;
    while (next_ < steps_.size() && steps_[next_].end <= start) ++next_;
    for (std::size_t step = next_; step < steps_.size() && steps_[step].start < end; ++step) {
      const Nanoseconds inside =
          std::min(end, steps_[step].end) - std::max(start, steps_[step].start);
      in_step_[step] += inside;
      outside_ -= inside;
    }
  }

  Nanoseconds In(std::uint32_t step) const { return step == kNoIndex ? outside_ : in_step_[step]; }

 private:
  const std::vector<Emitter::Step>& steps_;
  std::vector<Nanoseconds> in_step_;
  Nanoseconds outside_ = 0;
  Nanoseconds until_ = std::numeric_limits<Nanoseconds>::min();
  std::size_t next_ = 0;
};

void AnalyseDevice(const Trace& trace, Symbol device, std::vector<const Work*>& all, Emitter& out) {
  std::ranges::sort(all, {}, &Work::start);
  CoveredTime span(out.steps());
  CoveredTime busy(out.steps());
  CoveredTime compute(out.steps());
  CoveredTime comm(out.steps());
  CoveredTime either(out.steps());
  for (const Work* work : all) {
    const Symbol work_class = trace.types[work->type].work_class;
    span.Add(all.front()->start, work->end);
    busy.Add(work->start, work->end);
    if (work_class != trace_class::kCompute && work_class != trace_class::kComm) continue;
    (work_class == trace_class::kComm ? comm : compute).Add(work->start, work->end);
    either.Add(work->start, work->end);
  }

  const std::array channels = {out.Open("device_span"), out.Open("device_busy"),
                               out.Open("device_idle"), out.Open("compute_time"),
                               out.Open("comm_time"),   out.Open("comm_exposed"),
                               out.Open("comm_hidden")};
  const auto emit = [&](std::uint32_t step) {
    const Nanoseconds exposed = either.In(step) - compute.In(step);
    const std::array amounts = {
        span.In(step), busy.In(step), span.In(step) - busy.In(step), compute.In(step),
        comm.In(step), exposed,       comm.In(step) - exposed};
    for (std::size_t i = 0; i < channels.size(); ++i)
      out.Emit(channels[i], step, amounts[i], {{key::kDevice, device}});
  };
  for (std::uint32_t step = 0; step < out.steps().size(); ++step) emit(step);
  if (out.steps().empty() || span.In(kNoIndex) > 0) emit(kNoIndex);
}

}  // namespace

void AnalyseDeviceTimelines(const Trace& trace, Emitter& out) {
  std::map<Symbol, std::vector<const Work*>> by_device;
  for (const Stream& stream : trace.streams) {
    std::vector<const Work*>& all = by_device[stream.device];
    for (const Work& work : stream.work) all.push_back(&work);
  }
  for (auto& [device, all] : by_device) AnalyseDevice(trace, device, all, out);
}

}  // namespace batchtime
