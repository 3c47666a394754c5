#include "trace/analyse/host_analysis.h"

#include <tuple>

#include "sample/vocabulary.h"
#include "trace/analyse/nesting.h"

namespace batchtime::trace {
namespace {

/// The starts of the backward operators inside which forward work is done again. Only that work
/// builds a graph, and so only there do the sequence numbers advance.
HashSet<Nanoseconds> FindRecomputation(const Trace& trace, const Thread& thread) {
  struct State {
    std::uint32_t backward = kNoIndex;  // The depth of the innermost backward operator.
    std::uint32_t sequence = kNoIndex;  // In that one's frame: the first number seen inside it.
  };
  HashSet<Nanoseconds> starts;
  if (!thread.runs_backward) return starts;
  Nesting<State> nesting(trace, {Category::kOperator});
  nesting.Walk(thread, [&](Nesting<State>::Frame& frame) {
    if (frame.type.backward) {
      frame.state = {frame.depth};
    } else if (frame.state.backward != kNoIndex && frame.slice.id != kNoIndex) {
      Nesting<State>::Frame& backward = nesting[frame.state.backward];
      if (backward.state.sequence == kNoIndex) backward.state.sequence = frame.slice.id;
      if (backward.state.sequence != frame.slice.id) starts.insert(backward.slice.start);
    }
  });
  return starts;
}

class HostWalker {
 public:
  HostWalker(const Trace& trace, Emitter& out)
      : trace_(trace),
        out_(out),
        nesting_(trace, {Category::kOperator, Category::kAnnotation, Category::kCall,
                         Category::kGeneric}) {
    sites.of_launch.reserve(trace.launches.size());
  }

  void Walk(const Thread& thread) {
    recomputing_ = FindRecomputation(trace_, thread);
    nesting_.Walk(
        thread, [&](Frame& frame) { Enter(frame); }, [&](const Frame& frame) { Leave(frame); });
  }

  LaunchSites sites;

 private:
  struct State {
    std::uint32_t layer = kNoIndex;  // These three are depths of enclosing frames.
    std::uint32_t nearest_operator = kNoIndex;
    std::uint32_t nearest_named = kNoIndex;  // An operator or a range, as opposed to a call.
    bool may_recompute = false;
    bool reports_layer_time = false;
    Symbol pass = {};
    Coverage layer_parts = {};  // What the frames below report as their own layer time.

    std::uint32_t owner() const { return layer != kNoIndex ? layer : nearest_operator; }
  };
  using Frame = Nesting<State>::Frame;

  void Enter(Frame& frame) {
    const EventType& type = frame.type;
    State& state = frame.state;
    const bool is_operator = type.category == Category::kOperator;
    if (type.backward) state.may_recompute = recomputing_.contains(frame.slice.start);
    const bool recomputed = state.may_recompute && is_operator && frame.slice.id != kNoIndex &&
                            type.pass == label::kForward;
    state.layer_parts = {};
    state.reports_layer_time =
        recomputed || (state.layer == kNoIndex && (type.kind || is_operator));
    if (state.reports_layer_time) {
      if (state.owner() != kNoIndex) {
        Frame& owner = nesting_[state.owner()];
        owner.state.layer_parts.Add(frame.slice, owner.slice);
      }
      if (recomputed) {
        state.pass = label::kRecompute;
        state.may_recompute = false;
      } else if (state.pass != label::kBackward && state.pass != label::kRecompute) {
        state.pass = type.pass;
      }
      state.layer = type.kind ? frame.depth : kNoIndex;
    }
    if (is_operator) state.nearest_operator = frame.depth;
    if (type.category != Category::kCall) state.nearest_named = frame.depth;
    if (frame.launch != kNoIndex) AddSite(frame);
  }

  void AddSite(const Frame& frame) {
    const auto type_at = [&](std::uint32_t depth) {
      return depth == kNoIndex ? kNoIndex : nesting_[depth].slice.type;
    };
    const LaunchSite site{type_at(frame.state.owner()), type_at(frame.state.nearest_named),
                          frame.slice.detail, frame.state.pass};
    const auto [entry, added] =
        site_ids_.try_emplace({site.layer, site.innermost, site.detail, site.pass},
                              static_cast<std::uint32_t>(sites.distinct.size()));
    if (added) sites.distinct.push_back(site);
    sites.of_launch.push_back(entry->second);
  }

  void Leave(const Frame& frame) {
    const EventType& type = frame.type;
    const Nanoseconds duration = frame.slice.duration();
    const std::uint32_t step = StepAt(trace_.steps, frame.slice.start);
    const Emitter::LabelList named = {{key::kName, type.name}, {key::kSide, label::kHost}};
    out_.Emit(op_self_time_, step, frame.self_time(), named);
    if (trace_.generic) out_.Emit(self_time_, step, frame.self_time(), {{key::kName, type.name}});
    if (frame.outermost) {
      out_.Emit(op_time_, step, duration, named);
      if (type.category == Category::kAnnotation || type.category == Category::kGeneric)
        out_.Emit(timer_time_, step, duration, {{key::kName, type.name}});
      if (type.kind == label::kData) out_.Emit(data_time_, step, duration, {});
    }
    if (!frame.state.reports_layer_time) return;
    out_.Emit(layer_time_, step, duration - frame.state.layer_parts.length,
              {{key::kLayer, type.name},
               {key::kKind, type.kind ? type.kind : label::kOther},
               {key::kPass, frame.state.pass ? frame.state.pass : label::kForward},
               {key::kSide, label::kHost}});
  }

  const Trace& trace_;
  Emitter& out_;
  Nesting<State> nesting_;
  HashSet<Nanoseconds> recomputing_;
  HashMap<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t, Symbol>, std::uint32_t> site_ids_;
  Emitter::Channel op_time_ = out_.Open("op_time");
  Emitter::Channel op_self_time_ = out_.Open("op_self_time");
  Emitter::Channel self_time_ = out_.Open("self_time");
  Emitter::Channel timer_time_ = out_.Open("timer_time");
  Emitter::Channel data_time_ = out_.Open("data_time");
  Emitter::Channel layer_time_ = out_.Open("layer_time");
};

void EmitPythonFrames(const Trace& trace, Emitter& out) {
  const Emitter::Channel timer_time = out.Open("timer_time");
  if (!timer_time) return;
  Nesting<> nesting(trace, {Category::kModule, Category::kFrame, Category::kUnknown});
  for (const Thread& thread : trace.threads) {
    nesting.Walk(thread, [&](const Nesting<>::Frame& frame) {
      if (!frame.outermost) return;
      out.Emit(timer_time, StepAt(trace.steps, frame.slice.start), frame.slice.duration(),
               {{key::kName, frame.type.name}});
    });
  }
}

}  // namespace

LaunchSites AnalyseHost(const Trace& trace, Emitter& out) {
  const Emitter::Channel step_time = out.Open("step_time");
  for (std::uint32_t step = 0; step < trace.steps.size(); ++step)
    out.Emit(step_time, step, trace.steps[step].duration, {});
  EmitPythonFrames(trace, out);
  HostWalker walker(trace, out);
  for (const Thread& thread : trace.threads) walker.Walk(thread);
  return std::move(walker.sites);
}

}  // namespace batchtime::trace
