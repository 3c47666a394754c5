#include "report/layout/many_ranks.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "report/insight/phrases.h"
#include "report/layout/columns.h"
#include "report/rows/folding.h"
#include "report/rows/ranking.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

// A report has several sections, so each gets less room than a table that the user asked for.
constexpr std::size_t kMostListedInSection = 4;
constexpr std::size_t kMostListed = 8;

std::vector<Symbol> KeysWithManyValues(const RowSet& set, const View& view) {
  std::vector<Symbol> folded;
  for (std::size_t column = 0; column < set.keys.size(); ++column) {
    const Symbol name = set.keys[column];
    const bool partition =
        key::IsPartition(name) || name == key::kThread || Contains(set.path_keys, name);
    if (!partition || Contains(view.by, name) || name == view.pivot) continue;
    const std::size_t most =
        view.name.empty() || name == key::kRun ? kMostListed : kMostListedInSection;
    HashSet<Symbol> values;
    for (const Row& row : set.rows) {
      if (values.size() <= most) values.insert(row.key[column]);
    }
    if (values.size() > most) folded.push_back(name);
  }
  return folded;
}

struct Spread {
  Decimal sum;
  Decimal shares;
  std::int64_t count = 0;
  Decimal min;
  Decimal max;
  const Row* lowest = nullptr;
  const Row* highest = nullptr;
  bool estimated = false;

  void Add(const Decimal& value, const Row& row) {
    sum += value;
    ++count;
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

/// Says which rank, file or run a row is of, in as few words as tell it from the others.
class RowNamer {
 public:
  RowNamer(const RowSet& set, std::vector<Symbol> keys) : set_(set), keys_(std::move(keys)) {
    HashMap<Symbol, Symbol> source_of_rank;
    bool rank_tells_source = Contains(keys_, key::kRank);
    std::vector<Symbol> sources;
    for (const Row& row : set.rows) {
      const Symbol source = sources.emplace_back(set.LabelOf(row, key::kSource));
      rank_tells_source &=
          source_of_rank.try_emplace(set.LabelOf(row, key::kRank), source).first->second == source;
    }
    if (rank_tells_source) std::erase(keys_, key::kSource);
    folder_ = CommonFolder(sources);
  }

  Symbol NameOf(const Row& row) const {
    Labels labels;
    for (const Symbol name : keys_) labels.Set(name, set_.LabelOf(row, name));
    return Symbol(SayLabels(WithoutFolder(labels, folder_)));
  }

  /// "rank", "file", or "rank and run"
  std::string Noun() const {
    std::vector<std::string> nouns = ToStrings(keys_);
    std::ranges::replace(nouns, key::kSource.str(), std::string("file"));
    return fmt::format("{}", fmt::join(nouns, " and "));
  }
  std::string CountHeading() const { return keys_.size() == 1 ? Noun() + "s" : "rows"; }

 private:
  const RowSet& set_;
  std::vector<Symbol> keys_;
  std::string folder_;
};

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

bool LayOutManyRanks(RowSet& set, const View& view, Grid& grid) {
  const std::vector<Symbol> folded = KeysWithManyValues(set, view);
  const bool ranks_them = (view.sort || view.top > 0) && RankedColumns(set, view).empty();
  if (folded.empty() || view.wide || view.lists_all || ranks_them) return false;
  if (view.pivot) FoldRows(set, {view.pivot}, Fold::Kind::kSum);

  const auto share = std::ranges::find(set.stats, Stat::Kind::kShare, &Stat::kind);
  const bool has_share = share != set.stats.end() && share != set.stats.begin();
  std::vector<Symbol> keys = set.keys;
  std::erase_if(keys, [&](Symbol name) { return Contains(folded, name); });
  HashMap<std::pair<RowKey, std::uint32_t>, Spread> spreads;
  for (const Row& row : set.rows) {
    const Figure figure = set.FigureOf(row, 0);
    if (!figure) continue;
    RowKey key;
    for (const Symbol name : keys) key.push_back(set.LabelOf(row, name));
    Spread& spread = spreads[{std::move(key), row.metric}];
    spread.Add(*figure, row);
    if (has_share) spread.shares += set.Compute(row, *share).value_or(Decimal());
    spread.estimated |= set.IsEstimate(row);
  }

  const RowNamer namer(set, folded);
  grid.label_columns = KeyColumns(keys, view);
  grid.label_columns.push_back({"metric", true});
  for (const char* name : {"min", "mean", "max"}) {
    grid.figure_columns.push_back({name, DimensionOf(set.stats[0]), {}, "spread"});
  }
  grid.figure_columns.push_back({namer.CountHeading(), dimension::kCount});
  if (has_share) grid.figure_columns.push_back(StatColumn(*share, "mean share"));
  grid.remark_columns = {"slowest", "basis"};
  for (const auto& [identity, spread] : std::map(spreads.begin(), spreads.end())) {
    const Metric& metric = set.metrics[identity.second];
    const Row& slowest = metric.better == Better::kHigher ? *spread.lowest : *spread.highest;
    Grid::Line& line = grid.lines.emplace_back(Grid::Line{
        identity.first,
        metric.dimension,
        {spread.min, Quotient(spread.sum, Decimal(spread.count)), spread.max,
         Decimal(spread.count)},
        {spread.min == spread.max ? Symbol() : namer.NameOf(slowest), BasisOf(spread.estimated)}});
    line.labels.push_back(metric.name);
    if (has_share) line.figures.push_back(Quotient(spread.shares, Decimal(spread.count)));
  }
  if (view.sort || view.top > 0) KeepTop(grid, view.top);
  const bool derived =
      std::ranges::all_of(set.metrics, [](const Metric& m) { return m.formula.has_value(); });
  const std::string what = derived ? "value" : set.stats[0].spelling;
  grid.notes.push_back(fmt::format("The {} of each {}; --by {} lists them.", what, namer.Noun(),
                                   fmt::join(ToStrings(folded), ",")));
  return true;
}

}  // namespace batchtime
