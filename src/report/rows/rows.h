#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "aggregate/aggregate.h"
#include "base/containers.h"
#include "query/schema.h"
#include "report/rows/batch_counts.h"
#include "report/rows/ordering.h"

// The rows of a table and their figures, before any layout.
namespace batchtime {

using Figure = std::optional<Decimal>;
using RowKey = boost::container::small_vector<Symbol, 7>;

/// A summary's aggregate, or a sum of several. Adding never changes one that another can see.
class SharedAggregate {
 public:
  SharedAggregate() = default;

  const Aggregate* get() const { return aggregate_.get(); }
  const Aggregate* operator->() const { return get(); }
  explicit operator bool() const { return get() != nullptr; }

  /// `more` outlives this object.
  void Add(const Aggregate& more) { Add(SharedAggregate({std::shared_ptr<void>(), &more})); }
  void Add(const SharedAggregate& more);

 private:
  explicit SharedAggregate(std::shared_ptr<const Aggregate> aggregate)
      : aggregate_(std::move(aggregate)) {}

  std::shared_ptr<const Aggregate> aggregate_;  // It has no owner if it is the summary's.
};

/// One metric in one group.
struct Row {
  RowKey key;                ///< A value for each of RowSet::keys.
  std::uint32_t metric = 0;  ///< In RowSet::metrics.
  bool estimated = false;
  bool cut = false;  ///< It is a single batch, which was cut short.
  bool is_total = false;
  /// One aggregate for a measured metric; for a derived one its inputs, any of which may be null.
  boost::container::small_vector<SharedAggregate, 1> inputs = {};
  std::vector<std::uint32_t> pools = {};  ///< Of RowSet::batches, sorted.
  std::vector<Figure> fixed = {};         ///< One per stat, if the aggregates cannot give them.
};

/// A view's rows, before any layout. They point into the Summary that they were made from.
struct RowSet {
  std::vector<Symbol> keys;
  std::vector<Metric> metrics;  ///< Here `partition` lists all of a metric's partition keys.
  std::vector<Stat> stats;      ///< Those shown, then those that others are computed from.
  std::size_t shown_stats = 0;
  bool shows_mean = false;
  std::vector<Symbol> path_keys;
  std::vector<Row> rows;
  BatchCounts batches;
  HashMap<std::pair<RowKey, std::uint32_t>, Decimal> totals;  ///< By partition and metric.

  std::optional<std::size_t> IndexOf(Symbol key) const;
  std::optional<std::size_t> IndexOf(Stat::Kind kind) const;
  /// The first statistic in the unit of the metric; past the last if there is none.
  std::size_t FirstAmount() const;
  Symbol LabelOf(const Row& row, Symbol key) const;
  /// The row's key with only its metric's partition keys set.
  RowKey PartitionOf(const Row& row) const;
  SortCodes SortCodesIn(std::size_t column) const;
  void OrderByMetric(Ordering& ordering) const;
  /// Fills `totals`, which shares are taken of.
  void SumPartitions();
  /// The same for one row, which need not be among `rows`.
  void AddToPartition(const Row& row);

  /// A derived metric has one value, which stands under the first statistic that is an amount.
  /// A rate gives its mean where an amount would give its sum.
  Figure FigureOf(const Row& row, std::size_t stat) const;
  std::vector<Figure> FiguresOf(const Row& row) const;
  /// For a line with all statistics: the mean of a rate is not repeated as its sum.
  Figure FigureInLine(const Row& row, std::size_t stat) const;
  std::int64_t BatchesOf(const Row& row) const;
  /// From the aggregates, whatever was fixed since; for a derived metric, its value.
  Figure Compute(const Row& row, const Stat& stat) const;
  bool IsEstimate(const Row& row) const;

  /// Adds `more` to `row` as `--across KEY=sum` does.
  void Merge(Row& row, const Row& more) const;
  /// Merges them all; the first is moved from.
  Row SumOf(std::span<Row* const> equals) const;
  /// Replaces the rows that share a key and a metric with what `fold` makes of them, and leaves
  /// the set sorted by key and metric.
  void FoldEqualKeys(const std::function<Row(std::span<Row* const>)>& fold);
  void MergeEqualKeys();
};

/// The dimension of a statistic's figures, where it is not the metric's own.
std::optional<Symbol> DimensionOf(const Stat& stat);

}  // namespace batchtime
