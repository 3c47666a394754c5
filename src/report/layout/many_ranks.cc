#include "report/layout/many_ranks.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "report/layout/columns.h"
#include "report/rows/folding.h"
#include "report/rows/ranking.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

constexpr std::size_t kMostMembersListed = 8;

std::vector<Symbol> CrowdedKeys(const RowSet& set, const View& view) {
  std::vector<Symbol> crowded;
  for (std::size_t column = 0; column < set.keys.size(); ++column) {
    const Symbol name = set.keys[column];
    const bool partition =
        key::IsPartition(name) || name == key::kThread || Contains(set.path_keys, name);
    if (!partition || Contains(view.by, name) || name == view.pivot) continue;
    HashSet<Symbol> values;
    for (const Row& row : set.rows) {
      if (values.size() <= kMostMembersListed) values.insert(row.key[column]);
    }
    if (values.size() > kMostMembersListed) crowded.push_back(name);
  }
  return crowded;
}

struct Spread {
  Decimal sum;
  std::int64_t members = 0;
  Decimal min;
  Decimal max;
  const Row* lowest = nullptr;
  const Row* highest = nullptr;
  bool estimated = false;

  void Add(const Decimal& value, const Row& row) {
    sum += value;
    ++members;
    if (lowest == nullptr || value < min || (value == min && row.key < lowest->key)) {
      min = value;
      lowest = &row;
    }
    if (highest == nullptr || value > max || (value == max && row.key < highest->key)) {
      max = value;
      highest = &row;
    }
  }
};

Symbol MemberName(const RowSet& set, const Row& row, const std::vector<Symbol>& crowded) {
  std::vector<std::string> parts;
  for (const Symbol name : crowded) {
    const Symbol value = set.LabelOf(row, name);
    if (value) parts.push_back(name == key::kSource ? value.str() : name.str() + " " + value.str());
  }
  return Symbol(fmt::format("{}", fmt::join(parts, ", ")));
}

/// Sorts by the mean, and leaves one line for all past the first `top` of each metric.
void KeepTop(Grid& grid, std::size_t top) {
  std::ranges::stable_sort(grid.lines, [](const Grid::Line& a, const Grid::Line& b) {
    return a.labels.back() != b.labels.back() ? a.labels.back() < b.labels.back()
                                              : a.figures[1] > b.figures[1];
  });
  HashMap<Symbol, std::size_t> shown;
  const std::size_t left_out = std::erase_if(grid.lines, [&](const Grid::Line& line) {
    return top > 0 && ++shown[line.labels.back()] > top;
  });
  if (left_out > 0) grid.notes.push_back(fmt::format("And {} smaller rows.", left_out));
}

}  // namespace

bool LayOutCrowd(RowSet& set, const View& view, Grid& grid) {
  const std::vector<Symbol> crowded = CrowdedKeys(set, view);
  const bool ranks_members = (view.sort || view.top > 0) && RankedColumns(set, view).empty();
  if (crowded.empty() || view.wide || ranks_members) return false;
  if (view.pivot) FoldRows(set, {view.pivot}, Fold::Kind::kSum);

  std::vector<Symbol> keys = set.keys;
  std::erase_if(keys, [&](Symbol name) { return Contains(crowded, name); });
  HashMap<std::pair<RowKey, std::uint32_t>, Spread> spreads;
  for (const Row& row : set.rows) {
    const Figure figure = set.FigureOf(row, 0);
    if (!figure) continue;
    RowKey key;
    for (const Symbol name : keys) key.push_back(set.LabelOf(row, name));
    Spread& spread = spreads[{std::move(key), row.metric}];
    spread.Add(*figure, row);
    spread.estimated |= set.IsEstimate(row);
  }

  grid.label_columns = KeyColumns(keys, view);
  grid.label_columns.push_back({"metric", true});
  for (const char* name : {"min", "mean", "max"}) {
    grid.figure_columns.push_back({name, DimensionOf(set.stats[0]), {}, "spread"});
  }
  grid.figure_columns.push_back({"members", dimension::kCount});
  grid.remark_columns = {"slowest", "basis"};
  for (const auto& [identity, spread] : std::map(spreads.begin(), spreads.end())) {
    const Metric& metric = set.metrics[identity.second];
    const Row& slowest = metric.better == Better::kHigher ? *spread.lowest : *spread.highest;
    Grid::Line& line = grid.lines.emplace_back(
        Grid::Line{identity.first,
                   metric.dimension,
                   {spread.min, Quotient(spread.sum, Decimal(spread.members)), spread.max,
                    Decimal(spread.members)},
                   {MemberName(set, slowest, crowded), BasisOf(spread.estimated)}});
    line.labels.push_back(metric.name);
  }
  if (view.sort || view.top > 0) KeepTop(grid, view.top);
  grid.notes.push_back(fmt::format("The {} of each {}. CSV and JSON keep every row.",
                                   set.stats[0].spelling, fmt::join(ToStrings(crowded), " and ")));
  return true;
}

}  // namespace batchtime
