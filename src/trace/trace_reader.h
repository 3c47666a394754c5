#pragma once

#include <mutex>
#include <vector>

#include "extract/compile/rule_book.h"
#include "input/input.h"
#include "sample/sample_sink.h"
#include "sample/series_pool.h"
#include "trace/analyse/stragglers.h"

namespace batchtime {

/// Turns profiler traces into samples. Several threads may each read a file at once.
class TraceReader {
 public:
  explicit TraceReader(RuleBook& book) : book_(book) {}

  /// False if the file holds no timed event.
  bool Read(Input& input, std::size_t parser, std::size_t threads, const Destination& destination);
  /// After all files: emits what only the ranks together can tell, each as a source of its own.
  void CompareRanks(SampleSink& sink);

 private:
  RuleBook& book_;
  std::mutex mutex_;
  const PlannedParser* plan_ = nullptr;
  std::vector<std::pair<Symbol, Collectives>> ranks_;
};

}  // namespace batchtime
