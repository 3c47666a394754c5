#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "aggregate/aggregate.h"
#include "definition/schema.h"
#include "report/ordering.h"
#include "sample/containers.h"

namespace batchtime {

using Figure = std::optional<Decimal>;
using RowKey = boost::container::small_vector<Symbol, 7>;

/// One metric in one group.
struct Row {
  RowKey key;                ///< A value for each of RowSet::keys.
  std::uint32_t metric = 0;  ///< In RowSet::metrics.
  bool estimated = false;
  bool cut = false;
  bool is_total = false;
  /// One aggregate for a measured metric; for a derived one its inputs, any of which may be null.
  boost::container::small_vector<const Aggregate*, 1> inputs = {};
  boost::container::small_vector<std::uint32_t, 1> scopes = {};  ///< In RowSet::batches, sorted.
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
  void Merge(Row& row, const Row& more);
  /// Merges them all; the first is moved from.
  Row SumOf(std::span<Row* const> twins);
  /// Replaces the rows that share a key and a metric with what `fold` makes of them, and leaves
  /// the set sorted by key and metric.
  void FoldTwins(const std::function<Row(std::span<Row* const>)>& fold);
  void MergeTwins();
  /// Points a null `into` at `more`. Otherwise adds to an aggregate of this set's own, after
  /// copying `into` if it is not one yet.
  void Accumulate(const Aggregate*& into, const Aggregate& more);
  /// From here on, merging copies of rows leaves the originals as they are.
  void Freeze();

 private:
  std::deque<Aggregate> merged_;
  HashMap<const Aggregate*, Aggregate*> owned_;
};

/// The dimension of a statistic's figures, where it is not the metric's own.
std::optional<Symbol> DimensionOf(const Stat& stat);

}  // namespace batchtime
