#include "trace/analyse/device_timeline.h"

#include <array>
#include <map>
#include <optional>

#include "sample/vocabulary.h"
#include "trace/analyse/covered_time.h"

namespace batchtime::trace {
namespace {

void AnalyseDevice(const Trace& trace, Symbol device, WorkByStart& all, Emitter& out) {
  const std::array channels = {out.Open("device_span"), out.Open("device_busy"),
                               out.Open("device_idle"), out.Open("compute_time"),
                               out.Open("comm_time"),   out.Open("comm_exposed"),
                               out.Open("comm_hidden")};
  if (std::ranges::none_of(channels, &Emitter::Channel::wanted)) return;
  CoveredTime span(trace.steps);
  CoveredTime busy(trace.steps);
  CoveredTime compute(trace.steps);
  CoveredTime comm(trace.steps);
  CoveredTime either(trace.steps);
  std::optional<Interval> whole;
  all.ForEach([&](const Work& work) {
    const Symbol work_class = trace.types[work.type].work_class;
    if (!whole) whole = {work.start, work.end};
    whole->end = std::max(whole->end, work.end);
    busy.Add(work.start, work.end);
    if (work_class != work_class::kCompute && work_class != work_class::kComm) return;
    (work_class == work_class::kComm ? comm : compute).Add(work.start, work.end);
    either.Add(work.start, work.end);
  });
  span.Add(whole->start, whole->end);

  const auto emit = [&](std::uint32_t step) {
    const Nanoseconds exposed = either.In(step) - compute.In(step);
    const std::array amounts = {
        span.In(step), busy.In(step), span.In(step) - busy.In(step), compute.In(step),
        comm.In(step), exposed,       comm.In(step) - exposed};
    for (std::size_t i = 0; i < channels.size(); ++i)
      out.Emit(channels[i], step, amounts[i], {{key::kDevice, device}});
  };
  for (std::uint32_t step = 0; step < trace.steps.size(); ++step) emit(step);
  if (trace.steps.empty() || span.In(kNoIndex) > 0) emit(kNoIndex);
}

}  // namespace

void AnalyseDeviceTimelines(const Trace& trace, Emitter& out) {
  std::map<Symbol, WorkByStart> by_device;
  for (const Stream& stream : trace.streams) by_device[stream.device].Add(stream);
  for (auto& [device, all] : by_device) AnalyseDevice(trace, device, all, out);
}

}  // namespace batchtime::trace
