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

void SeriesPool::NotePartition(const Partition& partition) {
  const std::lock_guard lock(mutex_);
  if (partition.metric) partitions_.insert(partition);
}

Context SeriesPool::ContextWith(Labels labels, std::uint32_t stream) {
  const Symbol epoch = labels.Get(key::kEpoch);
  labels.Set(key::kEpoch, {});
  const std::lock_guard lock(mutex_);
  CheckGroupLimit(labels_.size());
  return {.labels = &*labels_.insert(std::move(labels)).first, .epoch = epoch, .stream = stream};
}

const ReadySeries& SeriesPool::Add(Series series) {
  ReadySeries ready(std::move(series));
  const std::lock_guard lock(mutex_);
  const ReadySeries*& known = by_digest_[ready.DigestOf(0)];
  if (known == nullptr) known = &series_.emplace_back(std::move(ready));
  CheckGroupLimit(series_.size());
  return *known;
}

}  // namespace batchtime
