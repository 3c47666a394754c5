#pragma once

#include <cstddef>
#include <deque>
#include <mutex>
#include <set>
#include <unordered_set>

#include "sample/context.h"
#include "sample/series.h"

// What all threads of one reading share about its series.

namespace batchtime {

/// The most groups of a report.
inline constexpr std::size_t kMaxGroups = 20'000'000;

/// Throws Error once `count` passes kMaxGroups.
void CheckGroupLimit(std::size_t count);

/// Keeps series and the labels of contexts for as long as a reading lasts, and the names that its
/// input gave. Thread-safe.
class SeriesPool {
 public:
  /// Equal series have one address.
  const ReadySeries& Add(Series series);
  const ReadySeries& Add(Symbol parser, Symbol metric, Symbol dimension, Labels labels) {
    return Add({parser, metric, dimension, std::move(labels)});
  }

  /// One outside any batch. An epoch among the labels becomes its own, and of the others equal sets
  /// have one address.
  Context ContextWith(Labels labels, std::uint32_t stream = 0);

  /// Notes a name that the input gave, whether or not the query wants it.
  void NoteMetric(Symbol name);
  void NoteKey(Symbol name);
  struct Partition {
    Symbol parser;
    Symbol metric;
    Symbol key;

    friend auto operator<=>(const Partition&, const Partition&) = default;
  };
  void NotePartition(const Partition& partition);
  /// Only once reading is over.
  const std::set<Partition>& partitions() const { return partitions_; }
  std::set<Symbol> metrics() const { return {metrics_.begin(), metrics_.end()}; }
  std::set<Symbol> keys() const { return {keys_.begin(), keys_.end()}; }

 private:
  std::mutex mutex_;
  HashSet<Symbol> metrics_;
  HashSet<Symbol> keys_;
  std::set<Partition> partitions_;
  std::unordered_set<Labels, boost::hash<Labels>> labels_;
  std::deque<ReadySeries> series_;
  HashMap<Digest, const ReadySeries*> by_digest_;
};

}  // namespace batchtime
