#include "trace/analyse/stream_analysis.h"

#include <algorithm>
#include <array>

#include "sample/vocabulary.h"

namespace batchtime {
namespace {

// The defaults of Holistic Trace Analysis, so that the figures can be compared.
constexpr Nanoseconds kKernelWaitBelow = 30'000;
constexpr Nanoseconds kSlowCall = 50'000;
constexpr Nanoseconds kLongDelay = 100'000;

const Symbol kDeviceSide("device");
const Symbol kCause("cause");
const Symbol kCall("call");
const Symbol kDirection("direction");
const Symbol kHostWait("host_wait");
const Symbol kKernelWait("kernel_wait");

Symbol DirectionOf(Symbol name) {
  constexpr std::array<std::string_view, 7> kDirections = {"HtoD", "DtoH",   "DtoD", "HtoH",
                                                           "PtoP", "Memset", "dma"};
  for (const std::string_view direction : kDirections) {
    if (name.text().find(direction) != std::string_view::npos) return Symbol(direction);
  }
  return kOtherKind;
}

class StreamAnalyser {
 public:
  StreamAnalyser(const Trace& trace, const Launches& launches, Emitter& out)
      : trace_(trace), launches_(launches), out_(out), call_counted_(launches.calls.size()) {}

  void Analyse(const Stream& stream) {
    Nanoseconds latest_end = stream.work.front().start;
    for (const Work& work : stream.work) {
      const Launch* launch = work.launch == kNoIndex ? nullptr : &launches_.calls[work.launch];
      const std::uint32_t step = StepOf(work, launches_, out_);
      EmitTimes(stream, work, launch, step);
      if (trace_.types[work.type].work_class == trace_class::kMemory)
        EmitCopy(stream, work, launch, step);
      if (launch != nullptr) EmitLaunch(stream, work, *launch);
      if (work.start > latest_end) {
        Symbol cause = launch != nullptr && work.start - latest_end < kKernelWaitBelow ? kKernelWait
                                                                                       : kOtherKind;
        if (launch != nullptr && launch->start > latest_end) cause = kHostWait;
        out_.Emit(idle_time_, step, work.start - latest_end,
                  {{key::kDevice, stream.device}, {kStreamKey, stream.id}, {kCause, cause}});
      }
      latest_end = std::max(latest_end, work.end);
    }
    if (queue_length_ || queued_time_ || queue_span_) EmitQueue(stream);
  }

 private:
  void EmitTimes(const Stream& stream, const Work& work, const Launch* launch, std::uint32_t step) {
    const EventType& type = trace_.types[work.type];
    const EventType* layer =
        launch != nullptr && launch->layer != kNoIndex ? &trace_.types[launch->layer] : nullptr;
    const Symbol kind = layer != nullptr && layer->kind ? layer->kind : kOtherKind;
    const Symbol pass = launch != nullptr ? launch->pass : Symbol();
    out_.Emit(kernel_time_, step, work.duration(),
              {{key::kDevice, stream.device},
               {key::kName, type.name},
               {key::kClass, type.work_class},
               {key::kKind, kind},
               {key::kPass, pass}});
    out_.Emit(layer_time_, step, work.duration(),
              {{key::kLayer, layer != nullptr ? layer->name : Symbol()},
               {key::kKind, kind},
               {key::kPass, pass},
               {key::kSide, kDeviceSide},
               {key::kDevice, stream.device}});
    if (launch == nullptr || launch->innermost == kNoIndex) return;
    out_.Emit(op_self_time_, step, work.duration(),
              {{key::kName, trace_.types[launch->innermost].name}, {key::kSide, kDeviceSide}});
  }

  void EmitCopy(const Stream& stream, const Work& work, const Launch* launch, std::uint32_t step) {
    if (!copy_time_ && !copy_bytes_ && !sized_copy_time_) return;
    const Emitter::LabelList labels = {{key::kDevice, stream.device},
                                       {kDirection, DirectionOf(trace_.types[work.type].name)}};
    out_.Emit(copy_time_, step, work.duration(), labels);
    // AMD gives the size only on the call.
    const std::int64_t bytes = work.bytes < 0 && launch != nullptr ? launch->bytes : work.bytes;
    if (bytes < 0) return;
    out_.Emit(copy_bytes_, step, bytes, labels);
    out_.Emit(sized_copy_time_, step, work.duration(), labels);
  }

  void EmitLaunch(const Stream& stream, const Work& work, const Launch& launch) {
    const Emitter::LabelList labels = {{key::kDevice, stream.device},
                                       {kCall, trace_.types[launch.type].name}};
    const Nanoseconds call = launch.end - launch.start;
    const Nanoseconds delay = std::max<Nanoseconds>(0, work.start - launch.end);
    out_.Emit(launched_time_, launch.step, work.duration(), labels);
    out_.Emit(launch_delay_, launch.step, delay, labels);
    out_.Emit(short_kernels_, launch.step, call <= kSlowCall && call > work.duration() ? 1 : 0,
              labels);
    out_.Emit(delay_outliers_, launch.step, delay > kLongDelay ? 1 : 0, labels);
    if (call_counted_[work.launch]) return;  // A graph launch owns many kernels.
    call_counted_[work.launch] = true;
    out_.Emit(launch_time_, launch.step, call, labels);
    out_.Emit(launch_outliers_, launch.step, call > kSlowCall ? 1 : 0, labels);
  }

  void EmitQueue(const Stream& stream) {
    std::vector<std::pair<Nanoseconds, bool>> changes;  // At equal times, calls sort first.
    for (const Work& work : stream.work) {
      if (work.launch == kNoIndex) continue;
      changes.emplace_back(launches_.calls[work.launch].start, false);
      changes.emplace_back(work.start, true);
    }
    std::ranges::sort(changes);
    const Emitter::LabelList labels = {{key::kDevice, stream.device}, {kStreamKey, stream.id}};
    std::int64_t length = 0;
    for (std::size_t i = 0; i < changes.size(); ++i) {
      const auto [time, begins] = changes[i];
      const std::uint32_t step = out_.StepAt(time);
      const Nanoseconds held = i + 1 < changes.size() ? changes[i + 1].first - time : 0;
      length += begins ? -1 : 1;
      out_.Emit(queue_length_, step, length, labels);
      out_.Emit(queued_time_, step, Decimal::Int128{length} * held, labels);
      out_.Emit(queue_span_, step, held, labels);
    }
  }

  const Trace& trace_;
  const Launches& launches_;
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

std::uint32_t StepOf(const Work& work, const Launches& launches, const Emitter& out) {
  return work.launch == kNoIndex ? out.StepAt(work.start) : launches.calls[work.launch].step;
}

void AnalyseStreams(const Trace& trace, const Launches& launches, Emitter& out) {
  StreamAnalyser analyser(trace, launches, out);
  for (const Stream& stream : trace.streams) analyser.Analyse(stream);
}

}  // namespace batchtime
