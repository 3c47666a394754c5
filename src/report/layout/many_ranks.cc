#include "report/layout/many_ranks.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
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

/// Rows in the order of their keys, which may be made anew for each pass.
using ForEachRow = std::function<void(const std::function<void(const Row&)>&)>;

/// The most values of a key that are still listed one by one; nothing if all are.
std::optional<std::size_t> MostListed(const RowSet& set, const View& view, Symbol name) {
  const bool partition =
      key::IsPartition(name) || name == key::kThread || Contains(set.path_keys, name);
  const bool ranks_them = (view.sort || view.top > 0) && RankedColumns(set, view).empty();
  if (!partition || Contains(view.by, name) || name == view.pivot || view.wide || view.lists_all ||
      ranks_them)
    return std::nullopt;
  return view.name.empty() || name == key::kRun ? kMostListed : kMostListedInSection;
}

std::vector<Symbol> KeysWithManyValues(const RowSet& set, const ForEachRow& rows,
                                       const View& view) {
  std::vector<std::optional<std::size_t>> most;
  most.reserve(set.keys.size());
  for (const Symbol name : set.keys) most.push_back(MostListed(set, view, name));
  std::vector<HashSet<Symbol>> values(set.keys.size());
  rows([&](const Row& row) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (most[i] && values[i].size() <= *most[i]) values[i].insert(row.key[i]);
    }
  });
  std::vector<Symbol> folded;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (most[i] && values[i].size() > *most[i]) folded.push_back(set.keys[i]);
  }
  return folded;
}

/// Of equal figures, the first is the lowest and the highest.
struct Spread {
  Decimal sum;
  Decimal shares;
  std::int64_t count = 0;
  Decimal min;
  Decimal max;
  RowKey lowest;
  RowKey highest;
  bool estimated = false;

  void Add(const Decimal& value, const Row& row) {
    if (count == 0 || value < min) std::tie(min, lowest) = std::tie(value, row.key);
    if (count == 0 || value > max) std::tie(max, highest) = std::tie(value, row.key);
    sum += value;
    ++count;
  }
};

/// Says which rank, file or run a row is of, in as few words as tell it from the others.
class RowNamer {
 public:
  RowNamer(const RowSet& set, std::vector<Symbol> keys)
      : set_(set), keys_(std::move(keys)), rank_tells_source_(Contains(keys_, key::kRank)) {}

  /// For every row, and then Finish.
  void Note(const Row& row) {
    const Symbol source = set_.LabelOf(row, key::kSource);
    if (sources_.empty() || sources_.back() != source) sources_.push_back(source);
    if (rank_tells_source_) {
      rank_tells_source_ =
          source_of_rank_.try_emplace(set_.LabelOf(row, key::kRank), source).first->second ==
          source;
    }
  }
  void Finish() {
    if (rank_tells_source_) std::erase(keys_, key::kSource);
    folder_ = CommonFolder(sources_);
  }

  Symbol NameOf(const RowKey& row) const {
    Labels labels;
    for (const Symbol name : keys_) labels.Set(name, row[*set_.IndexOf(name)]);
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
  bool rank_tells_source_;
  HashMap<Symbol, Symbol> source_of_rank_;
  std::vector<Symbol> sources_;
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

/// The first statistic, but the mean for steps and epochs unless others were asked for: runs
/// differ in length, so the largest sum is that of the longest run and not of the slowest.
std::size_t StatToCompare(const RowSet& set, const View& view) {
  const auto is_of_training = [](const Metric& m) {
    return m.formula || Contains(metric::kOfTraining, m.name);
  };
  const bool takes_mean = view.stats.empty() && !view.sort && !view.pivot &&
                          std::ranges::all_of(set.metrics, is_of_training);
  return takes_mean ? set.IndexOf(Stat::Kind::kMean).value_or(0) : 0;
}

void LayOutSpreads(const RowSet& set, const ForEachRow& rows, const std::vector<Symbol>& folded,
                   const View& view, Grid& grid) {
  const auto share = std::ranges::find(set.stats, Stat::Kind::kShare, &Stat::kind);
  const bool has_share = share != set.stats.end() && share != set.stats.begin();
  const std::size_t stat = StatToCompare(set, view);
  std::vector<Symbol> keys = set.keys;
  std::erase_if(keys, [&](Symbol name) { return Contains(folded, name); });
  HashMap<std::pair<RowKey, std::uint32_t>, Spread> spreads;
  RowNamer namer(set, folded);
  rows([&](const Row& row) {
    namer.Note(row);
    const Figure figure = set.FigureOf(row, set.metrics[row.metric].formula ? 0 : stat);
    if (!figure) return;
    RowKey key;
    for (const Symbol name : keys) key.push_back(set.LabelOf(row, name));
    Spread& spread = spreads[{std::move(key), row.metric}];
    spread.Add(*figure, row);
    if (has_share) spread.shares += set.Compute(row, *share).value_or(Decimal());
    spread.estimated |= set.IsEstimate(row);
  });
  namer.Finish();

  grid.label_columns = KeyColumns(keys, view);
  grid.label_columns.push_back({"metric", true});
  for (const char* name : {"min", "mean", "max"}) {
    grid.figure_columns.push_back({name, DimensionOf(set.stats[stat]), {}, "spread"});
  }
  grid.figure_columns.push_back({namer.CountHeading(), dimension::kCount});
  if (has_share) grid.figure_columns.push_back(StatColumn(*share, "mean share"));
  grid.remark_columns = {"slowest", "basis"};
  for (const auto& [identity, spread] : std::map(spreads.begin(), spreads.end())) {
    const Metric& metric = set.metrics[identity.second];
    const RowKey& slowest = metric.better == Better::kHigher ? spread.lowest : spread.highest;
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
  const std::string what = derived ? "value" : set.stats[stat].spelling;
  grid.notes.push_back(fmt::format("The {} of each {}; --by {} lists them.", what, namer.Noun(),
                                   fmt::join(ToStrings(folded), ",")));
}

}  // namespace

bool LayOutManyRanks(RowSet& set, const View& view, Grid& grid) {
  const ForEachRow rows = [&](const auto& visit) { std::ranges::for_each(set.rows, visit); };
  const std::vector<Symbol> folded = KeysWithManyValues(set, rows, view);
  if (folded.empty()) return false;
  if (view.pivot) FoldRows(set, {view.pivot}, Fold::Kind::kSum);
  LayOutSpreads(set, rows, folded, view, grid);
  return true;
}

bool LayOutManyRanks(const Grouping& grouping, const View& view, Grid& grid) {
  const auto may_be_many = [&](Symbol name) {
    return grouping.MostValuesOf(name) >
           MostListed(grouping.frame(), view, name).value_or(SIZE_MAX);
  };
  if (view.pivot || view.hide_zero || !grouping.FoldsNothing() ||
      std::ranges::none_of(grouping.frame().keys, may_be_many))
    return false;
  RowSet set = grouping.frame();
  const ForEachRow rows = [&](const auto& visit) {
    for (std::size_t i = 0; i < grouping.size(); ++i) visit(grouping.RowAt(i));
  };
  // The pass that looks for many values also adds up the wholes that shares are of.
  const ForEachRow summed_rows = [&](const auto& visit) {
    rows([&](const Row& row) {
      set.AddToPartition(row);
      visit(row);
    });
  };
  const std::vector<Symbol> folded = KeysWithManyValues(set, summed_rows, view);
  if (!folded.empty()) LayOutSpreads(set, rows, folded, view, grid);
  return !folded.empty();
}

}  // namespace batchtime
