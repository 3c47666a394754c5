#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "aggregate/batch_totals.h"
#include "aggregate/cell_finder.h"

// The one place where samples are added up. Sums are exact, so the order of the blocks is free.

namespace batchtime {

/// Adds the selected samples of blocks to the groups of a Summary. One per thread.
class GroupTable {
 public:
  /// Where one stream is, as the query sees it.
  struct Position {
    const AggregationPlan* plan = nullptr;
    const Labels* labels = nullptr;
    Symbol epoch;
    bool follows_batch = false;  ///< Whether the batch matters to the verdict or the scope.
    bool has_details = false;    ///< Whether its groups may keep more than sums and counts.
    BatchNumber batch;
    Selector::Verdict verdict;
    std::optional<std::uint32_t> scope;
    bool open = false;  ///< Whether more samples are expected in its batch.
  };

  explicit GroupTable(AggregationPlans& plans) : plans_(plans), selector_(plans.selection()) {}
  GroupTable(const GroupTable&) = delete;
  GroupTable& operator=(const GroupTable&) = delete;

  /// `block` is already clipped. Where the query counts batches, `totals` gets what each batch
  /// adds up to, for the BatchLedger. Its series last until EndSource.
  void Add(const SampleBlock& block, BatchTotals& totals);

  [[gnu::always_inline]] Position& MoveTo(const Context& context) {
    if (context.stream >= positions_.size()) positions_.resize(context.stream + 1);
    Position& position = positions_[context.stream];
    if (position.labels != context.labels || position.epoch != context.epoch ||
        (position.follows_batch && position.batch != context.batch))
      Reposition(position, context);
    return position;
  }
  std::uint32_t ScopeOf(Position& position) {
    return position.scope ? *position.scope : AddScope(position);
  }
  Aggregate& GroupOf(std::uint32_t scope, const Series& cell);

  /// Takes the batch at `context`, which is the last of its run, out of the means per batch.
  void SetAside(const Context& context);
  /// Moves the groups of another table, which has read parts of the same source, into this one.
  void Absorb(GroupTable& other);
  void EndSource();

  /// Whether more samples are expected in the batch that this scope stands for.
  bool IsOpen(std::uint32_t scope) const;
  /// Frees all scopes and groups but the ones to `keep`; false if they are still needed.
  bool Forget(const std::function<bool(std::uint32_t scope)>& keep);

  Selector& selector() { return selector_; }
  Summary& summary() { return summary_; }

 private:
  /// A group's part in the latest batch that it has seen, in case that batch was cut short.
  struct LatestBatch {
    Summary::Group* group;
    std::int64_t ordinal = -1;
    Decimal sum = {};
    std::int64_t count = 0;

    void Add(const Sample& sample, std::int64_t its_ordinal);
  };
  struct Target {
    Summary::Group* group = nullptr;
    LatestBatch* latest = nullptr;
  };
  /// Sums one batch over all cells that the ledger need not tell apart.
  struct Meter {
    ReadySeries series;
    // Of the last segment that had a sample for it.
    std::uint64_t segment = 0;
    std::size_t total = 0;   // Among the BatchTotals.
    Decimal* sum = nullptr;  // Null after the first sample, which serves as it is.
  };

  void Reposition(Position& position, const Context& context);
  std::uint32_t AddScope(Position& position);
  bool Counts(CellFinder::Route route, const Position& position) const;
  void AddToGroup(const Decimal& total, std::int64_t count, std::uint32_t cell,
                  const Position& position, Aggregate& aggregate) const;
  bool HasEachMetricOnce(std::span<const CellFinder::Route> routes, const Position& position) const;
  /// The samples of one cell in the streak of the last strand. `entry_at(i)` gives each in turn.
  template <typename EntryAt>
  Aggregate& AddColumn(std::uint32_t cell, std::size_t size, const EntryAt& entry_at,
                       Position& position, BatchTotals& totals);
  /// The samples of each of its batches take these routes.
  void AddFoundStreak(const SampleBlock::Segment& before, Streak streak, const Sample* samples,
                      std::span<const CellFinder::Route> routes, Position& position,
                      BatchTotals& totals);
  void AddGivenStreak(const StreakList::Item& streak, std::span<const SampleColumn> columns,
                      BatchTotals& totals);
  /// Whether that made a new one of the `totals`.
  template <bool CountsBatches>
  bool AddSample(const Sample& sample, CellFinder::Route route, const SampleBlock::Segment& segment,
                 Position& position, BatchTotals& totals);
  /// Adds the first segment, and those after it that leave the position as it is. Returns the next.
  template <bool CountsBatches>
  const SampleBlock::Segment* AddStrand(const SampleBlock& block,
                                        std::span<const SampleBlock::Segment> segments,
                                        Position& position,
                                        std::span<const CellFinder::Route> routes,
                                        BatchTotals& totals);
  /// Returns where the next call is due.
  const CellFinder::Route* Prefetch(std::span<const CellFinder::Route> routes) const;
  Target& TargetOf(std::uint32_t scope, std::uint32_t cell);
  LatestBatch& LatestBatchOf(Target& target);
  void AddDetails(const Decimal& total, std::int64_t count, std::uint32_t cell,
                  const AggregationPlan& plan, Aggregate& aggregate) const;
  void Retarget(Target& target, std::uint32_t scope, std::uint32_t cell);
  void ForgetIndex();
  void SettleCutBatches();
  void FindRates();
  /// After new cells have been found.
  void FitCells(const AggregationPlan& plan);
  [[gnu::always_inline]] Meter& MeterOf(std::uint32_t cell, const AggregationPlan& plan) {
    return meter_of_cell_[cell] != nullptr ? *meter_of_cell_[cell] : FindMeter(cell, plan);
  }
  Meter& FindMeter(std::uint32_t cell, const AggregationPlan& plan);
  /// Whether that made a new total.
  bool CountInBatch(const Sample& sample, Meter& meter, BatchTotals& totals) const;

  AggregationPlans& plans_;
  Selector selector_;
  Summary summary_;
  CellFinder cells_{plans_, selector_, summary_.cells};
  std::vector<bool> holds_rate_;                      // By cell.
  HashMap<std::pair<Symbol, Symbol>, bool> is_rate_;  // By metric and dimension.
  std::deque<Meter> meters_;
  HashMap<Series, Meter*> meter_of_series_;
  std::vector<Meter*> meter_of_cell_;
  std::uint64_t segments_added_ = 0;
  const CellFinder::Route* prefetch_at_ = nullptr;  // Null where the groups fit into the cache.

  // These last for one source.
  std::vector<Position> positions_;  // By stream.
  UniqueAppender<Summary::Scope> scopes_{summary_.scopes};
  std::vector<Target> targets_;  // By cell: its group in the scope where it was last seen.
  std::deque<LatestBatch> latest_batches_;
  // All groups, by scope and cell. It is filled only once a scope is entered a second time, since
  // most scopes are one batch or one file.
  HashMap<std::pair<std::uint32_t, std::uint32_t>, Target> index_;
  std::size_t indexed_groups_ = 0;
  std::size_t indexed_batches_ = 0;
  std::size_t first_group_ = 0;
  HashMap<std::uint32_t, std::int64_t> cut_batches_;  // The ordinal, by scope.
  std::uint32_t revisited_below_ = 0;  // Each lower scope may have been left and entered again.
};

}  // namespace batchtime
