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
#include "report/rows/ordering.h"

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
  bool cut = false;
  bool is_total = false;
  /// One aggregate for a measured metric; for a derived one its inputs, any of which may be null.
  boost::container::small_vector<SharedAggregate, 1> inputs = {};
  std::vector<std::uint32_t> scopes = {};  ///< In RowSet::batches, sorted.
  std::vector<Figure> fixed = {};  ///< After a fold that aggregates cannot follow: one per stat.
};

/// A view's rows, before any layout. They point into the Summary that they were made from.
struct RowSet {
  std::vector<Symbol> keys;
  std::vector<Metric> metrics;  ///< Here `partition` lists all of a metric's partition keys.
  std::vector<Stat> stats;      ///< Those shown, then perhaps one to sort by.
  std::size_t shown_stats = 0;
  std::vector<Symbol> path_keys;
  std::vector<Row> rows;
  std::vector<std::int64_t> batches;  ///< The complete batches of a metric in a scope.
  HashMap<std::pair<RowKey, std::uint32_t>, Decimal> totals;  ///< By partition and metric.

  std::optional<std::size_t> IndexOf(Symbol key) const;
  Symbol LabelOf(const Row& row, Symbol key) const;
  /// The row's key with only its metric's partition keys set.
  RowKey PartitionOf(const Row& row) const;
  Places PlacesIn(std::size_t column) const;
  void OrderByMetric(Ordering& ordering) const;
  /// Fills `totals`, which shares are taken of.
  void SumPartitions();

  /// A derived metric has one value, which stands under the first statistic that is an amount.
  Figure FigureOf(const Row& row, std::size_t stat) const;
  /// From the aggregates, whatever was fixed since; for a derived metric, its value.
  Figure Compute(const Row& row, const Stat& stat) const;
  bool IsEstimate(const Row& row) const;

  /// Adds `more` to `row` as `--across KEY=sum` does.
  void Merge(Row& row, const Row& more) const;
  /// Merges them all; the first is moved from.
  Row SumOf(std::span<Row* const> twins) const;
  /// Replaces the rows that share a key and a metric with what `fold` makes of them, and leaves
  /// the set sorted by key and metric.
  void FoldTwins(const std::function<Row(std::span<Row* const>)>& fold);
  void MergeTwins();
};

/// The dimension of a statistic's figures, where it is not the metric's own.
std::optional<Symbol> DimensionOf(const Stat& stat);

}  // namespace batchtime
