#include "aggregate/seen_values.h"

#include <algorithm>

namespace batchtime {

void SeenValues::Note(Symbol key, Symbol value) {
  constexpr std::size_t kMostValues = 100;
  std::set<Symbol>& known = values[key];
  if (!value || (known.size() == kMostValues && value > *known.rbegin())) return;
  known.insert(value.Kept());
  if (known.size() > kMostValues) known.erase(std::prev(known.end()));
}

void SeenValues::NoteBatches(std::int64_t first, std::int64_t last) {
  batches = batches ? BatchRange{std::min(first, batches->first), std::max(last, batches->last)}
                    : BatchRange{first, last};
}

void SeenValues::Merge(const SeenValues& other) {
  for (const auto& [key, known] : other.values) {
    for (const Symbol value : known) Note(key, value);
  }
  metrics.insert(other.metrics.begin(), other.metrics.end());
  keys.insert(other.keys.begin(), other.keys.end());
  if (other.batches) NoteBatches(other.batches->first, other.batches->last);
}

}  // namespace batchtime
