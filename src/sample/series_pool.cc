#include "sample/series_pool.h"

#include <fmt/format.h>

#include "batchtime/error.h"

namespace batchtime {

void CheckGroupLimit(std::size_t count) {
  if (count > kMaxGroups) {
    throw Error(fmt::format(
        "more than {} groups; group by fewer keys, or select less with --where or -b", kMaxGroups));
  }
}

void SeriesPool::NoteMetric(Symbol name) {
  const std::lock_guard lock(mutex_);
  metrics_.insert(name);
}

void SeriesPool::NoteKey(Symbol name) {
  const std::lock_guard lock(mutex_);
  keys_.insert(name);
}

const Series& SeriesPool::Add(Symbol parser, Symbol metric, Symbol dimension, Labels labels) {
  const std::lock_guard lock(mutex_);
  return series_.emplace_back(Series{NextId(), parser, metric, dimension, std::move(labels)});
}

std::uint32_t SeriesPool::NextId() {
  const std::uint32_t id = ids_++;
  CheckGroupLimit(id + 1);
  return id;
}

}  // namespace batchtime
