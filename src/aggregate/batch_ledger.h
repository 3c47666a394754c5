#pragma once

#include <boost/container/static_vector.hpp>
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
  void Add(const BatchTotals& totals);
  /// Returns the contexts of the batches that were cut short, and so were not counted.
  std::vector<Context> EndSource();

 private:
  /// Where the totals of one series go, in one run and phase.
  struct Account {
    Series series;  // Without a metric, it counts the batches that measured anything.
    std::uint32_t run;
    const AggregationPlan* plan;
    // Its metric's timeline, its kind's, and last its group's track, as far as they are kept.
    boost::container::static_vector<Track*, 3> tracks = {};
    // For the scope in which it was last counted.
    std::uint32_t scope = UINT32_MAX;
    Summary::Scope* counted_in = nullptr;  // Null before the first.
    std::size_t tally_index = 0;
    // The open batch, which may yet turn out to be cut short.
    Decimal total = {};
    bool open = false;

    Summary::Tally& tally() const { return counted_in->tallies[tally_index]; }
  };
  struct Entry {
    Account* account;
    std::uint32_t scope;
    BatchId batch;
    std::int64_t span;
    double total;
  };
  struct StreamState {
    const Labels* labels = nullptr;
    Symbol epoch;
    Labels partition;  // Those of the two that tell runs apart.
    std::uint32_t run = 0;
    // Of the open batch.
    Context context;
    Buffer<Entry> entries;
    // Most batches have the same totals in the same order, which spares looking their accounts up.
    std::vector<std::pair<const ReadySeries*, Account*>> recent;
  };

  StreamState& MoveTo(const Context& context, const AggregationPlan& plan);
  void Relabel(StreamState& stream, const Context& context, const AggregationPlan& plan);
  Account& AccountOf(StreamState& stream, const AggregationPlan& plan, const ReadySeries* series,
                     std::size_t position);
  Account& FindAccount(const StreamState& stream, const AggregationPlan& plan,
                       const ReadySeries* series);
  Track* TimelineOf(Symbol metric, const Labels& labels);
  /// Both move `next` past what they have used.
  void AddStrand(const Context& shared, std::span<const BatchTotals::Part> parts,
                 const BatchTotals::Total*& next);
  void AddStreak(const BatchTotals::Strand& strand, std::span<const BatchTotals::Column> columns,
                 const Track::Step*& next);
  /// A part that may not be all of its batch.
  void AddPiece(StreamState& stream, const Context& context, BatchEnd end,
                std::span<const BatchTotals::Total> totals);
  void AddToOpenBatch(StreamState& stream, const Context& context, Entry entry,
                      const Decimal& value);
  void Settle(StreamState& stream, bool complete);
  void Post(const Entry& entry, const Context& context);
  void Defer(const Entry& entry);
  void EnterScope(Account& account, std::uint32_t scope);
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
