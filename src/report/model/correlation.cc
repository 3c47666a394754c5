#include "report/model/correlation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "batchtime/error.h"
#include "report/compare/statistics.h"
#include "report/layout/columns.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

constexpr std::size_t kFewestPoints = 4;

struct Pairs {
  std::vector<double> target;
  std::vector<double> other;
};

Grid::Line LineOf(RowKey labels, const Pairs& pairs) {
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
  return {std::move(labels),
          {},
          {rho ? Figure(Decimal::Approximate(*rho)) : Figure(), Decimal(pairs.other.size())},
          {Symbol(note)}};
}

/// A line for each stratum in which the column meets the target. Returns the most points of any.
std::size_t AddLines(const Points& points, const Points::Column& column,
                     const std::vector<double>& targets, Grid& grid) {
  std::map<std::uint32_t, Pairs> by_stratum;
  for (std::size_t i = 0; i < column.points.size(); ++i) {
    const std::uint32_t point = column.points[i];
    if (std::isnan(targets[point])) continue;
    Pairs& pairs = by_stratum[points.stratum_of_point[point]];
    pairs.target.push_back(targets[point]);
    pairs.other.push_back(column.values[i]);
  }
  std::size_t most = 0;
  for (const auto& [stratum, pairs] : by_stratum) {
    Labels labels = points.strata[stratum];
    labels.SetAll(column.labels);
    RowKey key;
    for (const Symbol name : points.keys) key.push_back(labels.Get(name));
    key.push_back(column.metric);
    grid.lines.push_back(LineOf(std::move(key), pairs));
    most = std::max(most, pairs.other.size());
  }
  return most;
}

}  // namespace

Grid Correlate(const Points& points, Symbol target, std::size_t top) {
  Grid grid;
  grid.name = "correlation";
  grid.title = fmt::format("Spearman correlation with {}, over {}", target.str(), points.over);
  grid.label_columns = KeyColumns(points.keys, {});
  grid.label_columns.push_back({"metric", false});
  grid.has_unit = false;
  grid.figure_columns = {{"spearman", Symbol()}, {"n", dimension::kCount}};
  grid.remark_columns = {"note"};

  std::size_t most_points = 0;
  if (const Points::Column* found = points.Find(target)) {
    const std::vector<double> targets = points.Spread(*found);
    for (const Points::Column& column : points.columns) {
      if (column.metric != target && !column.is_label)
        most_points = std::max(most_points, AddLines(points, column, targets, grid));
    }
  }
  if (most_points < kFewestPoints) {
    throw Error(
        fmt::format(
            "too few points: {} and another metric have {} in common over {}, and a correlation "
            "needs at least {}; add runs, or choose the points with --by",
            target.str(), most_points, points.over, kFewestPoints),
        Status::kNothingFound);
  }
  std::ranges::sort(grid.lines, {}, &Grid::Line::labels);
  std::ranges::stable_sort(grid.lines, std::greater(), [](const Grid::Line& line) {
    return line.figures[0] ? std::abs(line.figures[0]->WithDecimals(12).ToDouble()) : -1;
  });
  if (top > 0 && grid.lines.size() > top) {
    grid.notes.push_back(fmt::format("And {} weaker or constant ones.", grid.lines.size() - top));
    grid.lines.resize(top);
  }
  return grid;
}

}  // namespace batchtime
