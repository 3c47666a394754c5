#include "report/rows/folding.h"

#include <algorithm>

#include "sample/vocabulary.h"

namespace batchtime {
namespace {

using Members = std::span<Row* const>;

void EraseKey(RowSet& set, std::size_t column) {
  const auto offset = static_cast<std::ptrdiff_t>(column);
  set.keys.erase(set.keys.begin() + offset);
  for (Row& row : set.rows) row.key.erase(row.key.begin() + offset);
}

/// The sum of the members' figures, and how many have one. With `by_batches`, a member counts once
/// for each batch that it stands for.
std::pair<Decimal, std::int64_t> AddUp(const RowSet& set, Members members, std::size_t stat,
                                       bool by_batches) {
  std::pair<Decimal, std::int64_t> total;
  for (const Row* member : members) {
    const std::int64_t weight = by_batches ? std::max<std::int64_t>(1, set.BatchesOf(*member)) : 1;
    if (const Figure figure = set.FigureOf(*member, stat)) {
      total.first += *figure * Decimal(weight);
      total.second += weight;
    }
  }
  return total;
}

Row MeanOf(const RowSet& set, Members members, bool by_batches) {
  if (members.size() == 1) return std::move(*members.front());
  std::vector<Figure> means(set.stats.size());
  for (std::size_t stat = 0; stat < means.size(); ++stat) {
    const auto [sum, count] = AddUp(set, members, stat, by_batches);
    means[stat] = count == 1 ? Figure(sum) : Quotient(sum, Decimal(count));
  }
  Row row = set.SumOf(members);
  row.fixed = std::move(means);
  return row;
}

/// Workers that run side by side do have a joint rate, which is the sum of their own.
Row JointRateOf(const RowSet& set, Members members) {
  const std::size_t stat = set.FirstAmount();
  if (stat == set.stats.size() || !set.stats[stat].adds_up()) return set.SumOf(members);
  const Decimal joint = AddUp(set, members, stat, false).first;
  Row row = set.SumOf(members);
  row.fixed = set.FiguresOf(row);
  row.fixed[stat] = joint;
  return row;
}

/// A tie goes to the member that sorts first, whatever order the files were read in.
const Row& Pick(const RowSet& set, Members members, Fold::Kind kind) {
  const auto has_figures = [&](std::size_t stat) {
    return !set.stats[stat].relates_rows() && std::ranges::any_of(members, [&](const Row* row) {
      return set.FigureOf(*row, stat).has_value();
    });
  };
  std::size_t stat = 0;
  while (stat + 1 < set.stats.size() && !has_figures(stat)) ++stat;
  const Row* best = nullptr;
  Figure best_figure;
  for (const Row* member : members) {
    const Figure figure = set.FigureOf(*member, stat);
    if (best == nullptr ||
        (figure && (!best_figure || (kind == Fold::Kind::kMax ? *figure > *best_figure
                                                              : *figure < *best_figure)))) {
      best = member;
      best_figure = figure;
    }
  }
  return *best;
}

/// What lies outside all batches, or in one that was cut short, is no batch to choose or average.
void KeepWholeBatches(RowSet& set, std::size_t column) {
  const auto is_whole = [&](const Row& row) { return row.key[column] && !row.cut; };
  std::vector<bool> has_whole(set.metrics.size());
  for (const Row& row : set.rows) has_whole[row.metric] = has_whole[row.metric] || is_whole(row);
  std::erase_if(set.rows, [&](const Row& row) { return has_whole[row.metric] && !is_whole(row); });
}

/// A line with a printed mean stands for several batches, which are taken to be alike.
void ScaleToOneBatch(RowSet& set) {
  for (Row& row : set.rows) {
    const Metric& metric = set.metrics[row.metric];
    const std::int64_t batches = set.BatchesOf(row);
    if (batches < 2 || metric.formula || metric.is_rate || !row.inputs[0]->averaged ||
        row.pools.size() > 1)
      continue;
    row.fixed = set.FiguresOf(row);
    row.estimated = true;
    for (std::size_t stat = 0; stat < set.stats.size(); ++stat) {
      const Stat::Kind kind = set.stats[stat].kind;
      if (row.fixed[stat] && (kind == Stat::Kind::kSum || kind == Stat::Kind::kCount))
        row.fixed[stat] = Quotient(*row.fixed[stat], Decimal(batches));
    }
  }
}

}  // namespace

void FoldRows(RowSet& set, const std::vector<Symbol>& keys, Fold::Kind kind) {
  const Symbol folded = keys.front();
  const std::optional<std::size_t> first = set.IndexOf(folded);
  if (!first) return;
  if (folded == key::kBatch && kind != Fold::Kind::kSum) {
    KeepWholeBatches(set, *first);
    ScaleToOneBatch(set);
  }
  for (const Symbol name : keys) {
    if (const auto column = set.IndexOf(name)) EraseKey(set, *column);
  }
  const bool in_sequence =
      Contains(std::array{key::kRun, key::kEpoch, key::kBatch, key::kPhase}, folded);
  set.FoldEqualKeys([&](Members members) {
    if (kind == Fold::Kind::kMean) return MeanOf(set, members, folded == key::kBatch);
    if (kind != Fold::Kind::kSum) return Pick(set, members, kind);
    const bool joint = set.metrics[members.front()->metric].is_rate && !in_sequence;
    return joint ? JointRateOf(set, members) : set.SumOf(members);
  });
  set.SumPartitions();
}

void DropUnusedKeys(RowSet& set, const std::vector<Symbol>& optional) {
  for (const Symbol name : optional) {
    const std::optional<std::size_t> column = set.IndexOf(name);
    if (!column) continue;
    const auto has_value = [&](const Row& row) { return static_cast<bool>(row.key[*column]); };
    if (std::ranges::none_of(set.rows, has_value)) EraseKey(set, *column);
  }
}

}  // namespace batchtime
