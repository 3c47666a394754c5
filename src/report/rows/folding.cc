#include "report/rows/folding.h"

#include <algorithm>

namespace batchtime {
namespace {

void EraseKey(RowSet& set, std::size_t column) {
  const auto offset = static_cast<std::ptrdiff_t>(column);
  set.keys.erase(set.keys.begin() + offset);
  for (Row& row : set.rows) row.key.erase(row.key.begin() + offset);
}

Row MeanOf(RowSet& set, std::span<Row* const> members) {
  std::vector<Figure> means(set.stats.size());
  for (std::size_t stat = 0; stat < means.size(); ++stat) {
    Decimal sum;
    std::int64_t count = 0;
    for (const Row* member : members) {
      if (const Figure figure = set.FigureOf(*member, stat)) {
        sum += *figure;
        ++count;
      }
    }
    means[stat] = count == 1 ? Figure(sum) : Quotient(sum, Decimal(count));
  }
  Row row = set.SumOf(members);
  row.fixed = std::move(means);
  return row;
}

/// A tie goes to the member that sorts first, whatever order the files were read in.
const Row& Pick(const RowSet& set, std::span<Row* const> members, Fold::Kind kind) {
  const Row* best = nullptr;
  Figure best_figure;
  for (const Row* member : members) {
    const Figure figure = set.FigureOf(*member, 0);
    if (best == nullptr ||
        (figure && (!best_figure || (kind == Fold::Kind::kMax ? *figure > *best_figure
                                                              : *figure < *best_figure)))) {
      best = member;
      best_figure = figure;
    }
  }
  return *best;
}

}  // namespace

void FoldRows(RowSet& set, const std::vector<Symbol>& keys, Fold::Kind kind) {
  if (!set.IndexOf(keys.front())) return;
  if (kind != Fold::Kind::kSum) {  // A share is of the member's own partition.
    set.SumPartitions();
    for (Row& row : set.rows) {
      if (set.totals.empty()) break;
      std::vector<Figure> figures;
      for (std::size_t stat = 0; stat < set.stats.size(); ++stat)
        figures.push_back(set.FigureOf(row, stat));
      row.fixed = std::move(figures);
    }
  }
  for (const Symbol name : keys) {
    if (const auto column = set.IndexOf(name)) EraseKey(set, *column);
  }
  set.FoldTwins([&](std::span<Row* const> members) {
    if (kind == Fold::Kind::kSum) return set.SumOf(members);
    return kind == Fold::Kind::kMean ? MeanOf(set, members) : Pick(set, members, kind);
  });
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
