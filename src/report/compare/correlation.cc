#include "report/compare/correlation.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "batchtime/error.h"
#include "report/compare/statistics.h"
#include "report/layout/columns.h"
#include "report/rows/grouping.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

constexpr std::size_t kFewestPoints = 4;

struct Pairs {
  std::vector<double> target;
  std::vector<double> other;
};

/// The keys that vary from point to point.
std::vector<Symbol> PointKeys(const Query& query) {
  std::vector<Symbol> keys = query.view.by;
  if (Contains(keys, key::kBatch)) AddUnique(keys, key::kEpoch);
  if (!keys.empty()) return keys;
  keys = query.extra_keys;
  AddAllUnique(keys, std::array{key::kSource, key::kRun});
  return keys;
}

/// The totals of printed means would correlate through the number of batches that they cover.
Figure PointValue(const RowSet& set, const Row& row, const View& view) {
  const bool averaged =
      view.stats.empty() && !set.metrics[row.metric].formula && row.inputs[0]->averaged;
  return set.FigureOf(row, averaged ? 2 : 0);
}

/// For each other metric, with its labels that do not vary, its values beside the target's.
std::map<RowKey, Pairs> PairUp(const RowSet& set, const View& view,
                               const std::vector<Symbol>& point_keys, Symbol target) {
  const auto is_target = [&](const Row& row) { return set.metrics[row.metric].name == target; };
  std::vector<bool> joins(set.keys.size());
  for (std::size_t i = 0; i < joins.size(); ++i) {
    joins[i] =
        Contains(point_keys, set.keys[i]) ||
        std::ranges::any_of(set.rows, [&](const Row& row) { return is_target(row) && row.key[i]; });
  }
  const auto joined = [&](const Row& row) {
    RowKey key = row.key;
    for (std::size_t i = 0; i < joins.size(); ++i) key[i] = joins[i] ? key[i] : Symbol();
    return key;
  };
  HashMap<RowKey, Figure> targets;
  for (const Row& row : set.rows) {
    if (is_target(row)) targets.emplace(joined(row), PointValue(set, row, view));
  }
  std::map<RowKey, Pairs> variables;
  for (const Row& row : set.rows) {
    const auto partner = targets.find(joined(row));
    const Figure value = PointValue(set, row, view);
    if (is_target(row) || !value || partner == targets.end() || !partner->second) continue;
    RowKey labels;
    for (std::size_t i = 0; i < joins.size(); ++i) {
      if (!Contains(point_keys, set.keys[i])) labels.push_back(row.key[i]);
    }
    labels.push_back(set.metrics[row.metric].name);
    Pairs& pairs = variables[labels];
    pairs.target.push_back(partner->second->ToDouble());
    pairs.other.push_back(value->ToDouble());
  }
  return variables;
}

Grid::Line LineOf(const RowKey& labels, const Pairs& pairs) {
  const std::optional<double> rho =
      pairs.other.size() < kFewestPoints ? std::nullopt : Spearman(pairs.target, pairs.other);
  std::string_view note;
  if (pairs.other.size() < kFewestPoints) {
    note = "too few points";
  } else if (!rho) {
    note = std::ranges::count(pairs.other, pairs.other[0]) == std::ssize(pairs.other)
               ? "constant"
               : "target is constant";
  }
  return {labels,
          {},
          {rho ? Figure(Decimal::Approximate(*rho)) : Figure(), Decimal(pairs.other.size())},
          {Symbol(note)}};
}

}  // namespace

Grid Correlate(const Summary& summary, const Query& query, Symbol target) {
  const Question question = QuestionsFor(summary, query).front();
  const RowSet set = Grouping(summary, query, question).ToRows();
  const std::vector<Symbol> point_keys = PointKeys(query);
  const std::string over =
      query.view.by.empty() ? "runs" : fmt::format("{}", fmt::join(ToStrings(query.view.by), ", "));

  Grid grid;
  grid.name = "correlation";
  grid.title = fmt::format("Spearman correlation with {}, over {}", target.str(), over);
  std::vector<Symbol> keys = set.keys;
  std::erase_if(keys, [&](Symbol name) { return Contains(point_keys, name); });
  grid.label_columns = KeyColumns(keys, {});
  grid.label_columns.push_back({"metric", false});
  grid.has_unit = false;
  grid.figure_columns = {{"spearman", Symbol()}, {"n", dimension::kCount}};
  grid.remark_columns = {"note"};

  std::size_t most_points = 0;
  for (const auto& [labels, pairs] : PairUp(set, query.view, point_keys, target)) {
    most_points = std::max(most_points, pairs.other.size());
    grid.lines.push_back(LineOf(labels, pairs));
  }
  if (most_points < kFewestPoints) {
    throw Error(
        fmt::format(
            "too few points: {} and another metric have {} in common over {}, and a correlation "
            "needs at least {}; add runs, or choose the points with --by",
            target.str(), most_points, over, kFewestPoints),
        Status::kNothingFound);
  }
  std::ranges::stable_sort(grid.lines, std::greater(), [](const Grid::Line& line) {
    return line.figures[0] ? std::abs(line.figures[0]->WithDecimals(12).ToDouble()) : -1;
  });
  if (query.view.top > 0 && grid.lines.size() > query.view.top) {
    grid.notes.push_back(
        fmt::format("And {} weaker or constant ones.", grid.lines.size() - query.view.top));
    grid.lines.resize(query.view.top);
  }
  return grid;
}

}  // namespace batchtime
