#include "aggregate/aggregator.h"

#include <utility>

namespace batchtime {

Aggregator::Aggregator(const Query& query, Retention least,
                       AggregationPlans::ParserNamed parser_named, std::size_t threads)
    : plans_(query, least, std::move(parser_named)), thread_tables_(threads) {}

bool Aggregator::TakesStreaks(Symbol parser) {
  return !table_.selector().looks_at_batches() && !plans_.Of(parser).by_batch;
}

void Aggregator::Prepare(SampleBlock& block, std::size_t thread) {
  constexpr std::size_t kMostGroupsPerThread = 20'000;
  std::unique_ptr<GroupTable>& table = thread_tables_[thread];
  if (!table) table = std::make_unique<GroupTable>(plans_);
  if (table->summary().groups.size() > kMostGroupsPerThread || table->selector().NeedsOrder(block))
    return;
  auto& totals = block.Prepared<BatchTotals>();
  totals.Clear();
  const SampleBlock& clipped = table->selector().Clip(block);
  table->Add(clipped, totals);
  // The selector has only one block, which may be used again before this one is committed.
  if (&clipped == &block) return;
  for (BatchTotals::Total& total : totals.totals.items())
    total.value = totals.sums.Keep(*total.value);
}

void Aggregator::AddInOrder(const SampleBlock& clipped) {
  totals_.Clear();
  table_.Add(clipped, totals_);
  ledger_.Add(totals_);
}

void Aggregator::Commit(const SampleBlock& block) {
  const auto* totals = block.FindPrepared<BatchTotals>();
  totals != nullptr ? ledger_.Add(*totals) : AddInOrder(table_.selector().Clip(block));
  if (on_commit) on_commit();
}

void Aggregator::FinishSource() {
  AddInOrder(table_.selector().Release());
  const std::vector<Context> cut_batches = ledger_.EndSource();

  for (std::unique_ptr<GroupTable>& table : thread_tables_) {
    if (!table) continue;
    for (const Context& batch : cut_batches) table->SetAside(batch);
    table_.Absorb(*table);
    table.reset();
  }
  table_.EndSource();
}

}  // namespace batchtime
