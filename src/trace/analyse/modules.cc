#include "trace/analyse/modules.h"

#include <array>
#include <map>

#include "sample/vocabulary.h"
#include "trace/analyse/call_tree.h"
#include "trace/analyse/nesting.h"
#include "trace/read/event_types.h"

namespace batchtime::trace {
namespace {

const Symbol kModuleKey("module");
const Symbol kModuleClassKey("module_class");
const Symbol kNoModule("(none)");
const Symbol kCommModule("(comm)");
const Symbol kNoCallModule("(no call)");

class ModuleWalker {
 public:
  ModuleWalker(const Trace& trace, Emitter& out)
      : trace_(trace),
        out_(out),
        nesting_(trace, {Category::kModule, Category::kOperator, Category::kCall}) {}

  void Run() {
    if (!module_time_ && !module_inclusive_ && !class_inclusive_) return;
    owners_.resize(trace_.launches.size());
    // A forward operator must be known before its backward one is met.
    for (const bool backward : {false, true}) {
      for (const Thread& thread : trace_.threads) {
        if (thread.runs_backward != backward) continue;
        process_ = thread.process;
        recomputed_.clear();
        nesting_.Walk(
            thread, [&](Frame& frame) { Enter(frame); }, [&](const Frame& frame) { Leave(frame); });
      }
    }
    for (const Stream& stream : trace_.streams) {
      for (const Work& work : stream.work) AddWork(work, stream.device);
    }
    for (const auto& [step, self_times] : self_times_) EmitInclusive(step, self_times);
  }

 private:
  struct Owner {
    std::uint32_t node = 0;  // In the tree of modules, whose root stands for none.
    Symbol pass = {};
  };
  struct State {
    Owner owner;
    std::uint32_t enclosing_module = 0;
    std::uint32_t reporter = kNoIndex;  // The depth of the frame that reports this one's time.
    bool in_backward = false;
    bool in_checkpoint = false;  // In a backward operator that has run modules again.
    Coverage parts = {};         // What the frames below report as their own.
  };
  struct Module {
    Symbol name = kNoModule;
    Symbol module_class = kNoModule;
    bool first_of_name = false;  // No enclosing module has the same.
    bool first_of_class = false;
  };
  struct ForwardOperator {
    Nanoseconds start = std::numeric_limits<Nanoseconds>::min();
    std::uint32_t node = 0;
  };
  struct SelfTime {
    std::uint32_t node;
    std::uint32_t labels;  // In labels_.
    Nanoseconds time;
  };
  using Frame = Nesting<State>::Frame;

  void Enter(Frame& frame) {
    State& state = frame.state;
    const bool is_module = frame.type.category == Category::kModule;
    if (is_module) {
      state.enclosing_module = EnterModule(state.enclosing_module, frame);
      state.owner = {state.enclosing_module,
                     state.in_backward ? label::kRecompute : label::kForward};
      if (state.in_backward) nesting_[state.reporter].state.in_checkpoint = true;
    } else if (frame.type.backward) {
      // The engine may be entered again for the modules that a checkpoint has just recomputed.
      const bool reentered = state.in_backward && nesting_[state.reporter].state.in_checkpoint;
      state.in_checkpoint = false;
      // The engine's slice and the node inside it have one number.
      const bool repeats_parent =
          state.in_backward && !reentered && nesting_[state.reporter].slice.id == frame.slice.id;
      if (!repeats_parent)
        state.owner = {ForwardModule(frame.slice.id, reentered), label::kBackward};
      state.in_backward = true;
    } else if (frame.type.category == Category::kOperator && frame.slice.id != kNoIndex) {
      NoteForward(frame);
    }
    if (frame.launch != kNoIndex) owners_[frame.launch] = state.owner;
    const bool outermost_operator =
        state.reporter == kNoIndex && frame.type.category == Category::kOperator;
    if (!is_module && !frame.type.backward && !outermost_operator) return;
    if (state.reporter != kNoIndex)
      nesting_[state.reporter].state.parts.Add(frame.slice, nesting_[state.reporter].slice);
    state.reporter = frame.depth;
    state.parts = {};
  }

  void Leave(const Frame& frame) {
    if (frame.type.category == Category::kModule) --open_of_class_[frame.type.module_class];
    if (frame.state.reporter != frame.depth) return;
    Add(frame.state.owner, StepAt(trace_.steps, frame.slice.start),
        frame.slice.duration() - frame.state.parts.length, label::kHost, {});
  }

  std::uint32_t EnterModule(std::uint32_t parent, const Frame& frame) {
    const std::uint32_t node = tree_.Child(parent, frame.slice.type);
    const bool first_of_class = open_of_class_[frame.type.module_class]++ == 0;
    if (node == modules_.size()) {
      modules_.push_back({Symbol(frame.type.name.text().substr(kModulePrefix.size())),
                          frame.type.module_class, frame.outermost, first_of_class});
    }
    return node;
  }

  /// Several operators may show a number before one uses it up, so the last one has it.
  void NoteForward(const Frame& frame) {
    if (frame.state.owner.pass == label::kRecompute)
      recomputed_[frame.slice.id] = frame.state.owner.node;
    if (frame.state.in_backward) return;
    ForwardOperator& known = forward_[{process_, frame.slice.id}];
    if (frame.slice.start >= known.start) known = {frame.slice.start, frame.state.owner.node};
  }

  std::uint32_t ForwardModule(std::uint32_t sequence, bool reentered) {
    if (sequence == kNoIndex) return 0;
    return reentered ? recomputed_[sequence] : forward_[{process_, sequence}].node;
  }

  void AddWork(const Work& work, Symbol device) {
    const bool comm = trace_.types[work.type].work_class == work_class::kComm;
    if (work.launch != kNoIndex && !comm)
      return Add(owners_[work.launch], work.step, work.duration(), label::kDevice, device);
    const Symbol name = work.launch == kNoIndex ? kNoCallModule : kCommModule;
    Emit(module_time_, {name, name}, work.launch == kNoIndex ? Symbol() : owners_[work.launch].pass,
         work.step, work.duration(), label::kDevice, device);
  }

  void Add(const Owner& owner, std::uint32_t step, Nanoseconds time, Symbol side, Symbol device) {
    Emit(module_time_, modules_[owner.node], owner.pass, step, time, side, device);
    if (!module_inclusive_ && !class_inclusive_) return;
    const auto labels = static_cast<std::uint32_t>(AddUnique(labels_, {owner.pass, side, device}));
    self_times_[step].push_back({owner.node, labels, time});
  }

  void Emit(const Emitter::Channel& channel, const Module& module, Symbol pass, std::uint32_t step,
            WideSum time, Symbol side, Symbol device) {
    out_.Emit(channel, step, time,
              {{kModuleKey, module.name},
               {kModuleClassKey, module.module_class},
               {key::kPass, pass},
               {key::kSide, side},
               {key::kDevice, device}});
  }

  /// Children come before their parents, to which they hand their totals.
  void EmitInclusive(std::uint32_t step, const std::vector<SelfTime>& self_times) {
    std::map<std::pair<std::uint32_t, std::uint32_t>, WideSum, std::greater<>> totals;
    for (const SelfTime& part : self_times) totals[{part.node, part.labels}] += part.time;
    for (const auto& [place, time] : totals) {
      const auto [node, labels] = place;
      if (node == 0) break;
      totals[{tree_[node].parent, labels}] += time;
      const auto [pass, side, device] = labels_[labels];
      const Module& module = modules_[node];
      if (module.first_of_name) Emit(module_inclusive_, module, pass, step, time, side, device);
      if (module.first_of_class) Emit(class_inclusive_, module, pass, step, time, side, device);
    }
  }

  const Trace& trace_;
  Emitter& out_;
  Nesting<State> nesting_;
  CallTree tree_;
  std::vector<Module> modules_ = {Module()};  // Of each node.
  HashMap<Symbol, std::uint32_t> open_of_class_;
  Symbol process_;
  HashMap<std::pair<Symbol, std::uint32_t>, ForwardOperator> forward_;  // By process and number.
  HashMap<std::uint32_t, std::uint32_t> recomputed_;  // The engine's thread numbers its own.
  std::vector<Owner> owners_;                         // Of each launch.
  std::vector<std::array<Symbol, 3>> labels_;         // A pass, side and device.
  std::map<std::uint32_t, std::vector<SelfTime>> self_times_;  // By step.
  Emitter::Channel module_time_ = out_.Open("module_time");
  Emitter::Channel module_inclusive_ = out_.Open("module_inclusive");
  Emitter::Channel class_inclusive_ = out_.Open("class_inclusive");
};

}  // namespace

void AnalyseModules(const Trace& trace, Emitter& out) {
  if (trace.Has(Category::kModule)) ModuleWalker(trace, out).Run();
}

}  // namespace batchtime::trace
