#include "trace/analyse/host_analysis.h"

#include <algorithm>

#include "sample/vocabulary.h"

namespace batchtime {
namespace {

const Symbol kHostSide("host");
const Symbol kForwardPass("fwd");
const Symbol kBackwardPass("bwd");
const Symbol kDataKind("data");

/// The length of a union of intervals that come in the order of their starts.
struct Coverage {
  Nanoseconds until = std::numeric_limits<Nanoseconds>::min();
  Nanoseconds length = 0;

  void Add(const HostSlice& slice) {
    length += std::max<Nanoseconds>(0, slice.end - std::max(slice.start, until));
    until = std::max(until, slice.end);
  }
};

class HostWalker {
 public:
  HostWalker(const Trace& trace, Emitter& out, bool keep_launchers,
             HashMap<std::int64_t, std::uint32_t>& launch_ids)
      : trace_(trace),
        out_(out),
        keep_launchers_(keep_launchers),
        launch_ids_(launch_ids),
        open_of_type_(trace.types.size()) {}

  void Walk(const std::deque<HostSlice>& thread) {
    for (const HostSlice& slice : thread) {
      while (!stack_.empty() && slice.end > stack_.back().slice.end) Leave();
      Enter(slice);
    }
    while (!stack_.empty()) Leave();
  }

  Launches launches;

 private:
  struct Frame {
    HostSlice slice;
    std::uint32_t step;
    std::uint32_t first_launch;
    std::uint32_t layer = kNoIndex;  // These three are positions in the stack.
    std::uint32_t nearest_operator = kNoIndex;
    std::uint32_t nearest_named = kNoIndex;  // An operator or a range, as opposed to a call.
    Symbol pass = {};
    Coverage children = {};
    Coverage layer_parts = {};  // What operators and layers below report as their own.
  };

  void Enter(const HostSlice& slice) {
    const EventType& type = trace_.types[slice.type];
    const auto depth = static_cast<std::uint32_t>(stack_.size());
    Frame frame{slice, out_.StepAt(slice.start), static_cast<std::uint32_t>(launches.calls.size())};
    if (!stack_.empty()) {
      Frame& parent = stack_.back();
      parent.children.Add(slice);
      frame.layer = parent.layer;
      frame.nearest_operator = parent.nearest_operator;
      frame.nearest_named = parent.nearest_named;
      frame.pass = parent.pass;
    }
    if (frame.layer == kNoIndex && (type.kind || type.category == Category::kOperator)) {
      if (frame.nearest_operator != kNoIndex) stack_[frame.nearest_operator].layer_parts.Add(slice);
      if (frame.pass != kBackwardPass) frame.pass = type.pass;
      if (type.kind) frame.layer = depth;
    }
    if (type.category == Category::kOperator) frame.nearest_operator = depth;
    if (type.category != Category::kCall) frame.nearest_named = depth;
    ++open_of_type_[slice.type];
    stack_.push_back(frame);
    if (slice.call != kNoIndex) AddLaunch(frame);
  }

  void AddLaunch(const Frame& frame) {
    const Trace::Call& call = trace_.calls[frame.slice.call];
    const auto id = launch_ids_.find(call.correlation);
    if (id == launch_ids_.end() || id->second != kNoIndex) return;
    id->second = static_cast<std::uint32_t>(launches.calls.size());
    const auto type_at = [&](std::uint32_t depth) {
      return depth == kNoIndex ? kNoIndex : stack_[depth].slice.type;
    };
    launches.calls.push_back(
        {frame.slice.start, frame.slice.end, frame.slice.type, frame.step,
         type_at(frame.layer != kNoIndex ? frame.layer : frame.nearest_operator),
         type_at(frame.nearest_named), frame.pass, call.bytes});
  }

  void Leave() {
    const Frame& frame = stack_.back();
    const EventType& type = trace_.types[frame.slice.type];
    const Nanoseconds duration = frame.slice.end - frame.slice.start;
    const bool outermost = --open_of_type_[frame.slice.type] == 0;
    out_.Emit(op_time_, frame.step, duration, {{key::kName, type.name}, {key::kSide, kHostSide}});
    out_.Emit(op_self_time_, frame.step, duration - frame.children.length,
              {{key::kName, type.name}, {key::kSide, kHostSide}});
    if (type.category == Category::kAnnotation)
      out_.Emit(timer_time_, frame.step, duration, {{key::kName, type.name}});
    if (type.kind == kDataKind && outermost) out_.Emit(data_time_, frame.step, duration, {});

    const bool is_layer = frame.layer == stack_.size() - 1;
    if (is_layer || (frame.layer == kNoIndex && type.category == Category::kOperator)) {
      out_.Emit(layer_time_, frame.step, duration - frame.layer_parts.length,
                {{key::kLayer, type.name},
                 {key::kKind, is_layer ? type.kind : kOtherKind},
                 {key::kPass, frame.pass ? frame.pass : kForwardPass},
                 {key::kSide, kHostSide}});
    }
    const auto last_launch = static_cast<std::uint32_t>(launches.calls.size());
    if (keep_launchers_ && type.category != Category::kCall && last_launch > frame.first_launch) {
      launches.launchers.push_back(
          {duration, frame.slice.type, frame.step, frame.first_launch, last_launch, outermost});
    }
    stack_.pop_back();
  }

  const Trace& trace_;
  Emitter& out_;
  bool keep_launchers_;
  HashMap<std::int64_t, std::uint32_t>& launch_ids_;
  std::vector<Frame> stack_;
  std::vector<std::uint32_t> open_of_type_;
  Emitter::Channel op_time_ = out_.Open("op_time");
  Emitter::Channel op_self_time_ = out_.Open("op_self_time");
  Emitter::Channel timer_time_ = out_.Open("timer_time");
  Emitter::Channel data_time_ = out_.Open("data_time");
  Emitter::Channel layer_time_ = out_.Open("layer_time");
};

}  // namespace

Launches AnalyseHost(Trace& trace, Emitter& out, bool keep_launchers) {
  const Emitter::Channel step_time = out.Open("step_time");
  for (std::uint32_t step = 0; step < trace.steps.size(); ++step) {
    out.Emit(step_time, step, trace.steps[step].end - trace.steps[step].start, {});
  }
  const Emitter::Channel timer_time = out.Open("timer_time");
  for (const HostSlice& frame : trace.frames) {
    out.Emit(timer_time, out.StepAt(frame.start), frame.end - frame.start,
             {{key::kName, trace.types[frame.type].name}});
  }

  HashMap<std::int64_t, std::uint32_t> launch_ids;
  for (const Stream& stream : trace.streams) {
    for (const Work& work : stream.work) launch_ids.emplace(work.correlation, kNoIndex);
  }
  HostWalker walker(trace, out, keep_launchers, launch_ids);
  for (auto& thread : trace.threads) walker.Walk(std::exchange(thread, {}));
  for (Stream& stream : trace.streams) {
    for (Work& work : stream.work) work.launch = launch_ids[work.correlation];
  }
  return std::move(walker.launches);
}

}  // namespace batchtime
