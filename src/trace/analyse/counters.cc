#include "trace/analyse/counters.h"

#include "pattern/regex.h"
#include "sample/vocabulary.h"
#include "trace/analyse/nesting.h"

namespace batchtime::trace {
namespace {

const Symbol kCounterKey("counter");

/// A fused multiply-add is two operations.
int FlopPerInstruction(Symbol counter) {
  static const Regex kArithmetic(R"(_op_[dfh](?:add|mul|fma)_pred_on\.sum$)");
  if (!kArithmetic.Matches(counter.text())) return 0;
  return counter.text().ends_with("fma_pred_on.sum") ? 2 : 1;
}

/// The start of each launching call and the outermost operator around it, in order.
std::vector<std::pair<Nanoseconds, Symbol>> KernelLaunches(const Trace& trace) {
  std::vector<std::pair<Nanoseconds, Symbol>> launches;
  Nesting<Symbol> nesting(trace, {Category::kOperator, Category::kCall});
  for (const Thread& thread : trace.threads) {
    nesting.Walk(thread, [&](Nesting<Symbol>::Frame& frame) {
      if (!frame.state && frame.type.category == Category::kOperator) frame.state = frame.type.name;
      if (frame.type.name.text().starts_with("cudaLaunchKernel"))
        launches.emplace_back(frame.slice.start, frame.state);
    });
  }
  std::ranges::stable_sort(launches, {}, [](const auto& launch) { return launch.first; });
  return launches;
}

}  // namespace

void AnalyseCounters(const Trace& trace, Emitter& out) {
  if (trace.counters.empty()) return;
  const Emitter::Channel counted_flop = out.Open("counted_flop");
  const Emitter::Channel counter_value = out.Open("counter_value");
  const auto launches = KernelLaunches(trace);
  const bool paired = launches.size() == trace.counters.size();
  for (std::size_t i = 0; i < trace.counters.size(); ++i) {
    const KernelCounters& kernel = trace.counters[i];
    const Symbol layer = paired ? launches[i].second : Symbol();
    const std::uint32_t step = paired ? StepAt(trace.steps, launches[i].first) : kNoIndex;
    std::optional<Decimal> flop;
    for (const auto& [counter, value] : kernel.values) {
      out.EmitValue(counter_value, step, value,
                    {{kCounterKey, counter}, {key::kName, kernel.kernel}, {key::kLayer, layer}});
      if (const int weight = FlopPerInstruction(counter))
        flop = flop.value_or(Decimal()) + value * Decimal(weight);
    }
    if (flop)
      out.EmitValue(counted_flop, step, *flop, {{key::kName, kernel.kernel}, {key::kLayer, layer}});
  }
}

}  // namespace batchtime::trace
