#pragma once

#include <atomic>
#include <cstddef>
#include <deque>
#include <mutex>
#include <set>

#include "sample/sample.h"

namespace batchtime {

/// The most groups of a report, and so the most series that one reading may tell apart.
inline constexpr std::size_t kMaxGroups = 20'000'000;

/// Throws Error once `count` passes kMaxGroups.
void CheckGroupLimit(std::size_t count);

/// Gives series their ids and keeps them at a fixed address. Thread-safe.
class SeriesPool {
 public:
  const Series& Add(Symbol parser, Symbol metric, Symbol dimension, Labels labels);
  /// For a series that is kept elsewhere.
  std::uint32_t NextId();

  /// Notes a name that the input gave, whether or not the query wants it.
  void NoteMetric(Symbol name);
  void NoteKey(Symbol name);
  /// Only once reading is over.
  const std::set<Symbol>& metrics() const { return metrics_; }
  const std::set<Symbol>& keys() const { return keys_; }

 private:
  std::set<Symbol> metrics_;
  std::set<Symbol> keys_;
  std::mutex mutex_;
  std::deque<Series> series_;
  std::atomic<std::uint32_t> ids_ = 0;
};

}  // namespace batchtime
