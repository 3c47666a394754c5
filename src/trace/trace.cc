#include "trace/trace.h"

#include <algorithm>

namespace batchtime::trace {

std::uint32_t StepAt(const std::vector<Step>& steps, Nanoseconds time) {
  const auto after = std::ranges::upper_bound(steps, time, {}, &Step::start);
  const bool inside = after != steps.begin() && time < after[-1].end;
  return inside ? static_cast<std::uint32_t>(after - steps.begin() - 1) : kNoIndex;
}

bool Trace::Has(Category category) const {
  return std::ranges::find(types, category, &EventType::category) != types.end();
}

}  // namespace batchtime::trace
