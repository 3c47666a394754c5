#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "aggregate/group_table.h"

// The part of aggregation that needs the order of the input: counting batches, and following each
// metric over them. It sees a few totals for each batch, and no single samples.

namespace batchtime {

/// Fills the tallies, timelines and tracks of a table's Summary.
class BatchLedger {
 public:
  explicit BatchLedger(GroupTable& table) : table_(table) {}

  /// The totals that GroupTable::Add gave. Those of one batch may come in several blocks.
  void Add(const SampleBlock& totals);
  /// Returns the contexts of the batches that were cut short, and so were not counted.
  std::vector<Context> EndSource();

 private:
  /// Where the totals of one series go, in one run and phase.
  struct Account {
    Series series;  // Without a metric, it counts the batches that measured anything.
    std::uint32_t run;
    const AggregationPlan* plan;
    Track* timeline = nullptr;
    Track* kind_timeline = nullptr;
    // For the scope in which it was last counted.
    std::optional<std::uint32_t> scope = {};
    std::size_t tally = 0;
    Aggregate* group = nullptr;
    // The open batch, which may yet turn out to be cut short.
    Decimal total = {};
    bool open = false;
  };
  struct Entry {
    Account* account;
    std::uint32_t scope;
    BatchId batch;
    std::int64_t span;
    double total;
  };
  struct StreamState {
    std::shared_ptr<const Labels> labels;
    std::uint32_t run = 0;
    Symbol epoch;
    // Of the open batch.
    Context context;
    std::vector<Entry> entries;
    // Most batches have the same totals in the same order, which spares looking their accounts up.
    std::vector<std::pair<const SeriesSource*, Account*>> recent;
  };

  StreamState& MoveTo(const Context& context);
  Account& AccountOf(StreamState& stream, const AggregationPlan& plan, const Sample* total,
                     std::size_t position);
  Account& FindAccount(const StreamState& stream, const AggregationPlan& plan, const Sample* total);
  Track* TimelineOf(Symbol metric, const Labels& labels);
  void Settle(StreamState& stream, bool complete);
  void Post(const Entry& entry, const Context& context);
  void Count(const Entry& entry, std::int64_t ordinal);
  void SortUnordered();

  GroupTable& table_;
  std::vector<StreamState> streams_;
  HashMap<Labels, std::uint32_t> runs_;
  std::deque<Account> accounts_;
  HashMap<std::pair<std::uint32_t, Digest>, Account*> account_of_;
  HashMap<std::pair<Symbol, Labels>, Track*> timelines_;
  std::vector<Entry> unordered_;  // These wait for their ordinals.
  std::size_t sorted_ = 0;        // How many there were after the last sorting.
  std::vector<Context> cut_;
};

}  // namespace batchtime
