#include "trace/analyse/memory_peak.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "sample/vocabulary.h"

namespace batchtime::trace {
namespace {

/// `aten::linear > aten::addmm > aten::empty`, of which the innermost few are kept.
Symbol OperatorsAround(const Trace& trace, const Allocation& allocation) {
  constexpr std::ptrdiff_t kMostNamed = 6;
  std::vector<std::string> names;
  trace.threads[allocation.thread].slices.ForEach([&](const HostSlice& slice) {
    const EventType& type = trace.types[slice.type];
    if (type.category == Category::kOperator && slice.start <= allocation.time &&
        allocation.time <= slice.end)
      names.push_back(type.name.str());
  });
  const auto first = names.end() - std::min(kMostNamed, std::ssize(names));
  return Symbol(fmt::format("{}", fmt::join(first, names.end(), " > ")));
}

void AnalysePool(const Trace& trace, Symbol device, std::vector<const Allocation*>& events,
                 Emitter& out) {
  std::ranges::stable_sort(events, {}, &Allocation::time);
  const bool has_totals = events.front()->total_allocated >= 0;
  const WideSum start =
      has_totals ? WideSum{events.front()->total_allocated} - events.front()->bytes : 0;
  WideSum level = start;
  WideSum peak = start;
  const Allocation* reached = nullptr;
  std::int64_t reserved = 0;
  std::int64_t largest = 0;
  std::int64_t allocations = 0;
  for (const Allocation* event : events) {
    level =
        has_totals && event->total_allocated >= 0 ? event->total_allocated : level + event->bytes;
    if (level > peak) reached = event;
    peak = std::max(peak, level);
    reserved = std::max(reserved, event->total_reserved);
    largest = std::max(largest, event->bytes);
    allocations += event->bytes > 0 ? 1 : 0;
  }
  const Emitter::LabelList labels = {
      {key::kSide, device ? label::kDevice : label::kHost},
      {key::kDevice, device},
      {key::kName, reached != nullptr ? OperatorsAround(trace, *reached) : Symbol()}};
  if (has_totals) out.Emit(out.Open("memory_peak"), kNoIndex, peak, labels);
  if (reserved > 0) out.Emit(out.Open("memory_reserved"), kNoIndex, reserved, labels);
  out.Emit(out.Open("memory_growth"), kNoIndex, peak - start, labels);
  out.Emit(out.Open("allocations"), kNoIndex, allocations, labels);
  out.Emit(out.Open("largest_allocation"), kNoIndex, largest, labels);
}

}  // namespace

void AnalyseMemory(const Trace& trace, Emitter& out) {
  std::map<Symbol, std::vector<const Allocation*>> by_device;
  for (const Allocation& event : trace.allocations) by_device[event.device].push_back(&event);
  for (auto& [device, events] : by_device) AnalysePool(trace, device, events, out);
}

}  // namespace batchtime::trace
