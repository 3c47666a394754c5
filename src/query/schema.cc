#include "query/schema.h"

#include <algorithm>

#include "base/containers.h"

namespace batchtime {

const Metric* Schema::FindMetric(Symbol name) const {
  const auto found = std::ranges::find(metrics, name, &Metric::name);
  return found == metrics.end() ? nullptr : &*found;
}

std::vector<Symbol> Schema::InputsOf(Symbol name) const {
  const Metric* metric = FindMetric(name);
  return metric != nullptr && metric->formula ? metric->formula->names() : std::vector{name};
}

std::vector<Symbol> Schema::UsualKeys() const {
  std::vector<Symbol> usual = keys;
  std::erase_if(usual, [&](Symbol name) { return Contains(optional, name); });
  return usual;
}

std::vector<Symbol> Schema::PartitionOf(Symbol name) const {
  std::vector<Symbol> result = partition;
  for (const Symbol input : InputsOf(name)) {
    if (const Metric* metric = FindMetric(input)) AddAllUnique(result, metric->partition);
  }
  return result;
}

}  // namespace batchtime
