#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <vector>

#include "aggregate/batch_ledger.h"
#include "aggregate/group_table.h"
#include "sample/sample_sink.h"

// Samples to a Summary, as they come, so that memory follows the groups and not the input.

namespace batchtime {

/// Each thread adds its blocks to a table of its own, and the tables are joined at the end of a
/// source. Where that would hold many groups once for each thread, blocks go to the main table in
/// order instead.
class Aggregator : public SampleSink {
 public:
  /// `least` is kept beyond what the query's statistics need.
  Aggregator(const Query& query, Retention least, AggregationPlans::ParserNamed parser_named,
             std::size_t threads);

  bool TakesStreaks(Symbol parser) override;
  void Prepare(SampleBlock& block, std::size_t thread) override;
  void Commit(const SampleBlock& block) override;

  /// Whole once a source has ended, and after each block if nothing calls Prepare.
  Summary& summary() { return table_.summary(); }
  GroupTable& table() { return table_; }

  /// Called after each block.
  std::function<void()> on_commit;

 private:
  void FinishSource() override;
  void AddInOrder(const SampleBlock& clipped);

  AggregationPlans plans_;
  GroupTable table_{plans_};
  BatchLedger ledger_{table_};
  BatchTotals totals_;
  std::vector<std::unique_ptr<GroupTable>> thread_tables_;
};

}  // namespace batchtime
