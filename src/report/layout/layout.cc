#include "report/layout/layout.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <memory>

#include "base/spelling.h"
#include "report/insight/phrases.h"
#include "report/layout/columns.h"
#include "report/layout/many_ranks.h"
#include "report/layout/pivot.h"
#include "report/rows/ranking.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

const Symbol kTotalLabel("total");

/// After the rows of each partition, adds their total where summing them is sound.
void AddTotals(RowSet& set, const View& view) {
  const std::vector<std::size_t> ranked = RankedColumns(set, view);
  const bool sound = std::ranges::none_of(set.metrics, [&](const Metric& metric) {
    return std::ranges::any_of(
        ranked, [&](std::size_t column) { return Contains(metric.partition, set.keys[column]); });
  });
  const bool amounts =
      set.stats[0].kind == Stat::Kind::kSum || set.stats[0].kind == Stat::Kind::kPerBatch;
  if (ranked.empty() || !sound || !amounts ||
      (set.metrics.size() > 1 && view.pivot != key::kMetric))
    return;

  const auto blanked = [&](Row row) {
    for (const std::size_t column : ranked)
      row.key[column] = column == ranked.front() ? kTotalLabel : Symbol();
    return row;
  };
  const auto family = [&](const Row& row) {
    RowKey key = blanked(row).key;
    if (const auto pivot = set.IndexOf(view.pivot)) key[*pivot] = {};
    return key;
  };
  std::vector<Row> all = std::move(set.rows);
  std::vector<Row> result;
  for (auto first = all.begin(); first != all.end();) {
    const RowKey current = family(*first);
    const auto last =
        std::find_if(first, all.end(), [&](const Row& row) { return family(row) != current; });
    set.rows.clear();
    std::transform(first, last, std::back_inserter(set.rows), blanked);
    set.MergeEqualKeys();
    result.insert(result.end(), first, last);
    for (Row& total : set.rows) total.is_total = true;
    const bool several = std::ranges::any_of(
        ranked, [&](std::size_t column) { return first->key[column] != last[-1].key[column]; });
    if (several) result.insert(result.end(), set.rows.begin(), set.rows.end());
    first = last;
  }
  set.rows = std::move(result);
}

void NameZeroMetrics(RowSet& set, Grid& grid) {
  std::vector<bool> zero(set.metrics.size(), true);
  for (const Row& row : set.rows) {
    for (std::size_t stat = 0; stat < set.shown_stats; ++stat) {
      if (!DimensionOf(set.stats[stat]) && !set.FigureOf(row, stat).value_or(Decimal()).is_zero())
        zero[row.metric] = false;
    }
  }
  std::vector<std::string> names;
  for (std::size_t i = 0; i < zero.size(); ++i) {
    if (zero[i]) names.push_back(set.metrics[i].name.str());
  }
  std::erase_if(set.rows, [&](const Row& row) { return zero[row.metric]; });
  if (!names.empty())
    grid.notes.push_back("Zero throughout, so perhaps not measured: " + ListNames(names) + ".");
}

void SpellOutHeadings(Symbol pivot, Grid& grid) {
  for (Grid::FigureColumn& column : grid.figure_columns) {
    column.name =
        column.name == "(none)" ? "no " + pivot.str() : SayValue(pivot.text(), Symbol(column.name));
  }
}

void AddLongColumns(const RowSet& set, const View& view, Audience audience, Grid& grid) {
  grid.label_columns = KeyColumns(set.keys, view);
  grid.label_columns.push_back({"metric", set.rows.size() > 1});
  const bool all_derived =
      audience != Audience::kPrograms && !view.AsksForScaling() && !set.metrics.empty() &&
      std::ranges::all_of(set.metrics,
                          [](const Metric& metric) { return metric.formula.has_value(); });
  for (std::size_t stat = 0; stat < (all_derived ? 1 : set.shown_stats); ++stat) {
    grid.figure_columns.push_back(
        StatColumn(set.stats[stat], all_derived ? "value" : set.stats[stat].spelling));
  }
}

void FillLongLine(const RowSet& set, const Row& row, std::size_t stats, Grid::Line& line) {
  const Metric& metric = set.metrics[row.metric];
  line.labels = row.key;
  line.labels.push_back(metric.name);
  line.dimension = metric.dimension;
  line.figures.resize(stats);
  for (std::size_t stat = 0; stat < stats; ++stat) line.figures[stat] = set.FigureInLine(row, stat);
  line.remarks.resize(1);
  line.remarks[0] = BasisOf(set.IsEstimate(row));
  line.is_total = row.is_total;
}

void LayOutLong(const RowSet& set, const View& view, Audience audience, Grid& grid) {
  AddLongColumns(set, view, audience, grid);
  grid.lines.reserve(set.rows.size());
  for (const Row& row : set.rows)
    FillLongLine(set, row, grid.figure_columns.size(), grid.lines.emplace_back());
}

void LayOutUnmade(Grouping grouping, const View& view, Grid& grid) {
  const auto kept = std::make_shared<const Grouping>(std::move(grouping));
  AddLongColumns(kept->frame(), view, Audience::kPrograms, grid);
  grid.lazy_lines = {kept->size(), [kept](std::size_t index, Grid::Line& line) {
                       FillLongLine(kept->frame(), kept->RowAt(index), kept->frame().shown_stats,
                                    line);
                     }};
}

}  // namespace

std::size_t TopFor(const View& view, Audience audience) {
  return view.top == 0 && audience != Audience::kPrograms ? view.top_for_people : view.top;
}

Grid LayOut(Grouping grouping, View view, Audience audience) {
  view.top = TopFor(view, audience);
  Grid grid;
  grid.name = view.name;
  grid.title = view.title;
  const bool people = audience != Audience::kPrograms;
  grid.remark_columns = {"basis"};
  if (!people && grouping.RowsStandAlone()) {
    LayOutUnmade(std::move(grouping), view, grid);
    return grid;
  }
  if (const auto& sweep = grouping.sweep(); sweep && !sweep->repeats.empty()) {
    grid.notes.push_back(fmt::format("Each row is the mean over {}.",
                                     fmt::join(ToStrings(sweep->repeats), " and ")));
  }
  if (people && LayOutManyRanks(grouping, view, grid)) return grid;
  RowSet set = Grouping(std::move(grouping)).ToRows();
  if (people && view.hide_zero) NameZeroMetrics(set, grid);
  if (set.rows.empty() && !view.if_empty.empty()) grid.notes.push_back(view.if_empty);
  if (people && LayOutManyRanks(set, view, grid)) return grid;

  RankRows(set, view);
  if (people && std::ranges::any_of(set.rows, &Row::cut)) {
    grid.notes.emplace_back("A batch that was cut short is marked as estimated.");
  }
  if (people) AddTotals(set, view);
  const bool has_pivot = view.pivot == key::kMetric || set.IndexOf(view.pivot);
  if (has_pivot && (people || view.wide) && LayOutPivot(set, view, audience, grid)) {
    if (people) SpellOutHeadings(view.pivot, grid);
  } else {
    LayOutLong(set, view, audience, grid);
  }
  return grid;
}

}  // namespace batchtime
