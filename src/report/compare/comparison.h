#pragma once

#include <span>
#include <string>
#include <vector>

#include "report/compare/change.h"

// What `diff` finds: each row of each new run against the base, with a verdict.
namespace batchtime {

struct ChangeTable {
  View view;
  std::vector<Symbol> keys;
  /// By metric, the largest difference first. Each row has a change for each new run, in order.
  std::vector<Change> changes;
  bool has_benchmarks = false;  ///< The parser says that each row is a measurement of its own.
  bool has_parts = false;       ///< Its rows are known to be parts of a whole, as layers are.
};

struct Comparison {
  std::string base;
  std::vector<std::string> new_runs;
  /// One for each table of the query and, for a parser's own sections, one of the totals.
  std::vector<ChangeTable> tables;
  /// A sentence for each source, rank, run or named metric that only one side has.
  std::vector<std::string> unpaired;
};

/// The query's questions, after one for the totals of the metrics that its sections break down.
std::vector<Question> QuestionsWithTotals(const Summary& summary, const Query& query);

/// `sides` are the base and at least one new run.
Comparison Compare(std::span<const Side> sides, const Query& query);

}  // namespace batchtime
