// The entry to the trace layer: reads a file with the reader for its tracer, and runs the analyses.
#pragma once

#include <mutex>
#include <vector>

#include "extract/compile/rule_book.h"
#include "input/input.h"
#include "sample/sample_sink.h"
#include "trace/peaks.h"
#include "trace/rank_collectives.h"

namespace batchtime {

/// Turns profiler traces into samples. Several threads may each read a file at once.
class TraceReader {
 public:
  TraceReader(RuleBook& book, const trace::Peaks& peaks) : book_(book), peaks_(peaks) {}

  /// False if the file holds no timed event.
  bool Read(Input& input, std::size_t parser, std::size_t threads, const Destination& destination);
  /// After all files: emits what only the ranks together can tell, each as a source of its own.
  void CompareRanks(SampleSink& sink, Diagnostics& diagnostics);
  /// What CompareRanks goes by, for a summary to keep.
  std::vector<trace::RankCollectives> TakeCollectives() { return std::move(ranks_); }

 private:
  RuleBook& book_;
  const trace::Peaks& peaks_;
  std::mutex mutex_;
  const PlannedParser* plan_ = nullptr;
  std::vector<trace::RankCollectives> ranks_;
};

}  // namespace batchtime
