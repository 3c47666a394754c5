#include "trace/analyse/stacks.h"

#include "sample/vocabulary.h"
#include "trace/analyse/call_tree.h"
#include "trace/analyse/nesting.h"

namespace batchtime::trace {
namespace {

/// Frames below this depth count as their ancestor, since each stack spells out all above it.
constexpr std::uint32_t kDeepestStack = 256;

const Symbol kStackKey("stack");

Symbol SpellStack(const Trace& trace, const CallTree& tree, std::uint32_t node) {
  std::vector<std::uint32_t> types;
  for (; node != 0; node = tree[node].parent) types.push_back(tree[node].type);
  std::ranges::reverse(types);
  std::string stack;
  for (const std::uint32_t type : types) {
    std::string name = trace.types[type].name.str();
    std::ranges::replace(name, ';', ':');
    stack += stack.empty() ? name : ";" + name;
  }
  return Symbol(stack);
}

}  // namespace

void AnalyseStacks(const Trace& trace, Emitter& out) {
  using Frame = Nesting<std::uint32_t>::Frame;
  const Emitter::Channel stack_time = out.Open("stack_time");
  if (!stack_time) return;
  CallTree tree;
  std::vector<Symbol> stacks;
  const auto emit = [&](std::uint32_t node, std::uint32_t step, Nanoseconds time, Symbol side,
                        Symbol device) {
    if (time == 0) return;
    stacks.resize(tree.size());
    if (!stacks[node]) stacks[node] = SpellStack(trace, tree, node);
    out.Emit(stack_time, step, time,
             {{kStackKey, stacks[node]}, {key::kSide, side}, {key::kDevice, device}});
  };

  std::vector<std::uint32_t> node_of_launch(trace.launches.size());
  Nesting<std::uint32_t> nesting(
      trace, {Category::kOperator, Category::kAnnotation, Category::kCall, Category::kModule,
              Category::kFrame, Category::kGeneric});
  const auto enter = [&](Frame& frame) {
    if (frame.launch != kNoIndex) node_of_launch[frame.launch] = frame.state;
    if (frame.depth < kDeepestStack) frame.state = tree.Child(frame.state, frame.slice.type);
  };
  const auto leave = [&](const Frame& frame) {
    emit(frame.state, StepAt(trace.steps, frame.slice.start), frame.self_time(), label::kHost, {});
  };
  for (const Thread& thread : trace.threads) nesting.Walk(thread, enter, leave);
  for (const Stream& stream : trace.streams) {
    for (const Work& work : stream.work) {
      emit(tree.Child(work.launch == kNoIndex ? 0 : node_of_launch[work.launch], work.type),
           work.step, work.duration(), label::kDevice, stream.device);
    }
  }
}

}  // namespace batchtime::trace
