#include "trace/analyse/shapes.h"

#include "sample/vocabulary.h"
#include "trace/analyse/nesting.h"

namespace batchtime::trace {
namespace {

const Symbol kShapeKey("shape");

class ShapeAnalyser {
 public:
  ShapeAnalyser(const Trace& trace, const Peaks& peaks, Emitter& out)
      : trace_(trace), peaks_(peaks), out_(out) {}

  void Run() {
    instance_of_launch_.resize(trace_.launches.size());
    Nesting<State> nesting(trace_, {Category::kOperator, Category::kCall});
    for (const Thread& thread : trace_.threads) {
      nesting.Walk(
          thread, [&](Frame& frame) { Enter(frame); }, [&](const Frame& frame) { Leave(frame); });
    }
    for (const Stream& stream : trace_.streams) {
      for (const Work& work : stream.work) AddWork(work, stream.device);
    }
    for (const Instance& instance : instances_) {
      if (instance.side) Emit(instance);
    }
  }

 private:
  struct Instance {
    std::uint32_t type;
    std::uint32_t detail;
    std::uint32_t step;
    WideSum time = 0;
    Symbol side = {};  // Absent until it has some time.
    Symbol device = {};
  };
  struct State {
    std::uint32_t instance = kNoIndex;
  };
  using Frame = Nesting<State>::Frame;

  void Enter(Frame& frame) {
    if (trace_.details[frame.slice.detail].shape) {
      frame.state.instance = static_cast<std::uint32_t>(instances_.size());
      instances_.push_back(
          {frame.slice.type, frame.slice.detail, StepAt(trace_.steps, frame.slice.start)});
    }
    if (frame.launch != kNoIndex) instance_of_launch_[frame.launch] = frame.state.instance;
  }

  void Leave(const Frame& frame) {
    if (!trace_.streams.empty()) return;
    Charge(frame.state.instance, StepAt(trace_.steps, frame.slice.start), frame.self_time(),
           frame.type, label::kHost, {});
  }

  void AddWork(const Work& work, Symbol device) {
    Charge(work.launch == kNoIndex ? kNoIndex : instance_of_launch_[work.launch], work.step,
           work.duration(), trace_.types[work.type], label::kDevice, device);
  }

  void Charge(std::uint32_t id, std::uint32_t step, Nanoseconds time, const EventType& type,
              Symbol side, Symbol device) {
    if (id == kNoIndex) {
      return out_.Emit(no_formula_time_, step, time,
                       {{key::kKind, type.kind ? type.kind : label::kOther},
                        {key::kSide, side},
                        {key::kDevice, device}});
    }
    instances_[id].time += time;
    instances_[id].side = side;
    instances_[id].device = device;
  }

  void Emit(const Instance& instance) {
    const Detail& detail = trace_.details[instance.detail];
    const EventType& type = trace_.types[instance.type];
    const Emitter::LabelList labels = {{key::kName, type.name},
                                       {kShapeKey, detail.shape},
                                       {key::kKind, type.kind},
                                       {key::kSide, instance.side},
                                       {key::kDevice, instance.device}};
    const Decimal seconds(instance.time, -9);
    out_.Emit(flop_time_, instance.step, instance.time, labels);
    out_.Emit(flop_, instance.step, detail.flop, labels);
    if (peaks_.flop) out_.EmitValue(peak_flop_, instance.step, seconds * *peaks_.flop, labels);
    if (detail.bytes < 0) return;
    out_.Emit(sized_flop_, instance.step, detail.flop, labels);
    out_.Emit(operand_bytes_, instance.step, detail.bytes, labels);
    if (peaks_.bytes) out_.EmitValue(peak_bytes_, instance.step, seconds * *peaks_.bytes, labels);
  }

  const Trace& trace_;
  const Peaks& peaks_;
  Emitter& out_;
  std::deque<Instance> instances_;
  std::vector<std::uint32_t> instance_of_launch_;
  Emitter::Channel flop_ = out_.Open("flop");
  Emitter::Channel flop_time_ = out_.Open("flop_time");
  Emitter::Channel sized_flop_ = out_.Open("sized_flop");
  Emitter::Channel operand_bytes_ = out_.Open("operand_bytes");
  Emitter::Channel peak_flop_ = out_.Open("peak_flop");
  Emitter::Channel peak_bytes_ = out_.Open("peak_bytes");
  Emitter::Channel no_formula_time_ = out_.Open("no_formula_time");
};

}  // namespace

void AnalyseShapes(const Trace& trace, const Peaks& peaks, Emitter& out) {
  const auto has_shape = [](const Detail& detail) { return static_cast<bool>(detail.shape); };
  if (std::ranges::any_of(trace.details, has_shape)) ShapeAnalyser(trace, peaks, out).Run();
}

}  // namespace batchtime::trace
