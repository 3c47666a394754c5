#include "trace/analyse/stream_analysis.h"

#include <algorithm>
#include <array>

#include "sample/vocabulary.h"

namespace batchtime::trace {
namespace {

// The defaults of Holistic Trace Analysis, so that the figures can be compared.
constexpr Nanoseconds kKernelWaitBelow = 30'000;
constexpr Nanoseconds kSlowCall = 50'000;
constexpr Nanoseconds kLongDelay = 100'000;

const Symbol kCall("call");
const Symbol kDirection("direction");
const Symbol kHostWait("host_wait");
const Symbol kKernelWait("kernel_wait");

Symbol DirectionOf(Symbol name) {
  constexpr auto kDirections =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"HtoD", "HtoD"},
                                                                    {"DtoH", "DtoH"},
                                                                    {"DtoD", "DtoD"},
                                                                    {"HtoH", "HtoH"},
                                                                    {"PtoP", "PtoP"},
                                                                    {"H2D", "HtoD"},
                                                                    {"D2H", "DtoH"},
                                                                    {"D2D", "DtoD"},
                                                                    {"P2P", "PtoP"},
                                                                    {"HOST_TO_DEVICE", "HtoD"},
                                                                    {"DEVICE_TO_HOST", "DtoH"},
                                                                    {"DEVICE_TO_DEVICE", "DtoD"},
                                                                    {"Memset", "Memset"},
                                                                    {"fillBuffer", "Memset"},
                                                                    {"dma", "dma"}});
  for (const auto& [spelling, direction] : kDirections) {
    if (name.text().find(spelling) != std::string_view::npos) return Symbol(direction);
  }
  return label::kOther;
}

class StreamAnalyser {
 public:
  StreamAnalyser(const Trace& trace, const LaunchSites& sites, Emitter& out)
      : trace_(trace), sites_(sites), out_(out), call_counted_(trace.launches.size()) {}

  void Analyse(const Stream& stream) {
    Nanoseconds latest_end = stream.work.front().start;
    for (const Work& work : stream.work) {
      const Launch* launch = work.launch == kNoIndex ? nullptr : &trace_.launches[work.launch];
      EmitTimes(stream, work);
      if (trace_.types[work.type].work_class == work_class::kMemory) EmitCopy(stream, work);
      if (launch != nullptr) EmitLaunch(stream, work, *launch);
      if (idle_time_ && work.start > latest_end) {
        Symbol cause = launch != nullptr && work.start - latest_end < kKernelWaitBelow
                           ? kKernelWait
                           : label::kOther;
        if (launch != nullptr && launch->start > latest_end) cause = kHostWait;
        out_.Emit(idle_time_, work.step, work.start - latest_end,
                  {{key::kDevice, stream.device},
                   {trace_key::kStream, stream.id},
                   {trace_key::kCause, cause}});
      }
      latest_end = std::max(latest_end, work.end);
    }
    if (queue_length_ || queued_time_ || queue_span_) EmitQueue(stream);
  }

 private:
  void EmitTimes(const Stream& stream, const Work& work) {
    const EventType& type = trace_.types[work.type];
    const LaunchSite* site = sites_.Of(work);
    const EventType* layer =
        site != nullptr && site->layer != kNoIndex ? &trace_.types[site->layer] : nullptr;
    Symbol kind = type.kind ? type.kind : label::kOther;
    if (layer != nullptr && layer->kind && type.work_class != work_class::kComm) kind = layer->kind;
    const Symbol pass = site != nullptr ? site->pass : type.pass;
    out_.Emit(kernel_time_, work.step, work.duration(),
              {{key::kDevice, stream.device},
               {key::kName, type.name},
               {key::kClass, type.work_class},
               {key::kKind, kind},
               {key::kPass, pass}});
    out_.Emit(layer_time_, work.step, work.duration(),
              {{key::kLayer, layer != nullptr ? layer->name : Symbol()},
               {key::kKind, kind},
               {key::kPass, pass},
               {key::kSide, label::kDevice},
               {key::kDevice, stream.device}});
    if (site == nullptr || site->innermost == kNoIndex) return;
    out_.Emit(op_self_time_, work.step, work.duration(),
              {{key::kName, trace_.types[site->innermost].name}, {key::kSide, label::kDevice}});
  }

  void EmitCopy(const Stream& stream, const Work& work) {
    if (!copy_time_ && !copy_bytes_ && !sized_copy_time_) return;
    const Emitter::LabelList labels = {{key::kDevice, stream.device},
                                       {kDirection, DirectionOf(trace_.types[work.type].name)}};
    out_.Emit(copy_time_, work.step, work.duration(), labels);
    // AMD gives the size only on the call.
    const LaunchSite* site = sites_.Of(work);
    const std::int64_t bytes =
        trace_.details[work.detail == 0 && site != nullptr ? site->detail : work.detail].bytes;
    if (bytes < 0) return;
    out_.Emit(copy_bytes_, work.step, bytes, labels);
    out_.Emit(sized_copy_time_, work.step, work.duration(), labels);
  }

  void EmitLaunch(const Stream& stream, const Work& work, const Launch& launch) {
    const Emitter::LabelList labels = {{key::kDevice, stream.device},
                                       {kCall, trace_.types[launch.type].name}};
    const Nanoseconds call = launch.end - launch.start;
    const Nanoseconds delay = std::max<Nanoseconds>(0, work.start - launch.end);
    out_.Emit(launched_time_, work.step, work.duration(), labels);
    out_.Emit(launch_delay_, work.step, delay, labels);
    out_.Emit(short_kernels_, work.step, call <= kSlowCall && call > work.duration() ? 1 : 0,
              labels);
    out_.Emit(delay_outliers_, work.step, delay > kLongDelay ? 1 : 0, labels);
    if (call_counted_[work.launch]) return;  // A graph launch owns many kernels.
    call_counted_[work.launch] = true;
    out_.Emit(launch_time_, work.step, call, labels);
    out_.Emit(launch_outliers_, work.step, call > kSlowCall ? 1 : 0, labels);
  }

  void EmitQueue(const Stream& stream) {
    std::vector<std::pair<Nanoseconds, bool>> changes;  // At equal times, calls sort first.
    for (const Work& work : stream.work) {
      if (work.launch == kNoIndex) continue;
      changes.emplace_back(trace_.launches[work.launch].start, false);
      changes.emplace_back(work.start, true);
    }
    std::ranges::sort(changes);
    const Emitter::LabelList labels = {{key::kDevice, stream.device},
                                       {trace_key::kStream, stream.id}};
    std::int64_t length = 0;
    for (std::size_t i = 0; i < changes.size(); ++i) {
      const auto [time, begins] = changes[i];
      const std::uint32_t step = StepAt(trace_.steps, time);
      const Nanoseconds held = i + 1 < changes.size() ? changes[i + 1].first - time : 0;
      length += begins ? -1 : 1;
      out_.Emit(queue_length_, step, length, labels);
      out_.Emit(queued_time_, step, WideSum{length} * held, labels);
      out_.Emit(queue_span_, step, held, labels);
    }
  }

  const Trace& trace_;
  const LaunchSites& sites_;
  Emitter& out_;
  std::vector<bool> call_counted_;
  Emitter::Channel kernel_time_ = out_.Open("kernel_time");
  Emitter::Channel layer_time_ = out_.Open("layer_time");
  Emitter::Channel op_self_time_ = out_.Open("op_self_time");
  Emitter::Channel idle_time_ = out_.Open("idle_time");
  Emitter::Channel copy_time_ = out_.Open("copy_time");
  Emitter::Channel copy_bytes_ = out_.Open("copy_bytes");
  Emitter::Channel sized_copy_time_ = out_.Open("sized_copy_time");
  Emitter::Channel launch_time_ = out_.Open("launch_time");
  Emitter::Channel launched_time_ = out_.Open("launched_time");
  Emitter::Channel launch_delay_ = out_.Open("launch_delay");
  Emitter::Channel short_kernels_ = out_.Open("short_kernels");
  Emitter::Channel launch_outliers_ = out_.Open("launch_outliers");
  Emitter::Channel delay_outliers_ = out_.Open("delay_outliers");
  Emitter::Channel queue_length_ = out_.Open("queue_length");
  Emitter::Channel queued_time_ = out_.Open("queued_time");
  Emitter::Channel queue_span_ = out_.Open("queue_span");
};

}  // namespace

void AnalyseStreams(const Trace& trace, const LaunchSites& sites, Emitter& out) {
  StreamAnalyser analyser(trace, sites, out);
  for (const Stream& stream : trace.streams) analyser.Analyse(stream);
}

}  // namespace batchtime::trace
