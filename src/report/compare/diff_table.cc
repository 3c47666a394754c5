#include "report/compare/diff_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "report/insight/charts.h"
#include "report/insight/phrases.h"
#include "report/layout/columns.h"
#include "report/layout/layout.h"
#include "report/rows/ranking.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

using Style = Grid::FigureColumn::Style;

Symbol VerdictOf(const Change& change) {
  switch (change.verdict) {
    case Change::Verdict::kSame: return Symbol("same");
    case Change::Verdict::kNoise: return Symbol("noise");
    case Change::Verdict::kTooFew: return Symbol("too few samples");
    case Change::Verdict::kAdded: return Symbol("added");
    case Change::Verdict::kRemoved: return Symbol("removed");
    case Change::Verdict::kSignificant: break;
  }
  if (change.metric.better == Better::kNeither) return Symbol("changed");
  return Symbol(change.is_worse() ? "worse" : "better");
}

Grid::Line LineOf(const Change& change, Symbol verdict, Audience audience) {
  const bool known = change.before || change.after;
  Grid::Line line{change.key,
                  change.metric.dimension,
                  {change.before, change.after, known ? Figure(change.difference()) : Figure(),
                   change.percent(), change.count_before, change.count_after},
                  {verdict, BasisOf(change.estimated)}};
  line.labels.push_back(change.metric.name);
  line.labels.push_back(change.stat);
  if (audience == Audience::kPrograms) {
    line.figures.push_back(change.p ? Figure(Decimal::Approximate(*change.p).WithDecimals(12))
                                    : Figure());
  }
  return line;
}

/// All of one metric past the top, with figures only where they can be added.
Change RestOf(std::span<const Change> changes, const std::vector<Symbol>& keys) {
  Change rest = changes.front();
  bool adds_up =
      !rest.metric.formula && (rest.stat.text() == "sum" || rest.stat.text() == "per_batch");
  const auto add = [](Figure& sum, const Figure& more) {
    if (more) sum = sum.value_or(Decimal()) + *more;
  };
  for (const Change& change : changes.subspan(1)) {
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (change.key[i] == changes.front().key[i]) continue;
      rest.key[i] = kRestLabel;
      adds_up &= !Contains(rest.metric.partition, keys[i]);
    }
    add(rest.before, change.before);
    add(rest.after, change.after);
    add(rest.count_before, change.count_before);
    add(rest.count_after, change.count_after);
  }
  if (!adds_up) rest.before = rest.after = rest.count_before = rest.count_after = std::nullopt;
  rest.p.reset();
  return rest;
}

Grid GridOf(const Comparison& comparison, Audience audience) {
  Grid grid;
  grid.name = comparison.view.name;
  grid.title = comparison.view.title;
  grid.label_columns = KeyColumns(comparison.keys, comparison.view);
  grid.label_columns.push_back({"metric", comparison.changes.size() > 1});
  grid.label_columns.push_back({"stat", true});
  grid.figure_columns = {
      {"before", {}, Style::kPlain, "value"},  {"after", {}, Style::kPlain, "value"},
      {"change", {}, Style::kChange, "value"}, {"percent", Symbol(), Style::kPercentChange},
      {"count_before", dimension::kCount},     {"count_after", dimension::kCount}};
  if (audience == Audience::kPrograms) grid.figure_columns.push_back({"p", Symbol()});
  grid.remark_columns = {"verdict", "basis"};

  const std::size_t top = TopFor(comparison.view, audience);
  for (std::span rest(comparison.changes); !rest.empty();) {
    const auto count = static_cast<std::size_t>(
        std::ranges::find_if(
            rest,
            [&](const Change& change) { return change.metric.name != rest.front().metric.name; }) -
        rest.begin());
    const std::size_t shown = top > 0 && count > top + 1 ? top : count;
    for (const Change& change : rest.first(shown))
      grid.lines.push_back(LineOf(change, VerdictOf(change), audience));
    if (shown < count) {
      grid.lines.push_back(
          LineOf(RestOf(rest.subspan(shown, count - shown), comparison.keys), {}, audience));
      grid.lines.back().is_total = true;
    }
    rest = rest.subspan(count);
  }
  return grid;
}

}  // namespace

Document MakeDiff(const std::vector<Comparison>& comparisons, Audience audience) {
  Document document;
  document.has_sections = comparisons.size() > 1;
  for (const Comparison& comparison : comparisons) {
    const Grid& grid = document.grids.emplace_back(GridOf(comparison, audience));
    const auto other_metric = [&](const Change& change) {
      return change.metric.name != comparison.changes[0].metric.name;
    };
    if (audience != Audience::kPage || std::ranges::any_of(comparison.changes, other_metric))
      continue;
    if (auto chart = BarChart(grid, 0, 2, Chart::Kind::kGroupedBars))
      document.charts.push_back(*std::move(chart));
  }
  return document;
}

std::vector<std::string> Regressions(const std::vector<Comparison>& comparisons,
                                     const Decimal& percent) {
  std::vector<std::string> sentences;
  for (const Comparison& comparison : comparisons) {
    for (const Change& change : comparison.changes) {
      // Missing for a rise from zero, which passes any limit.
      const Figure moved = change.percent();
      if (!change.is_worse() || change.verdict == Change::Verdict::kNoise ||
          (moved && *moved <= percent && -*moved <= percent))
        continue;
      Labels labels;
      for (std::size_t i = 0; i < comparison.keys.size(); ++i) {
        if (comparison.keys[i] != key::kRun || change.key[i] != Symbol::Integer(1))
          labels.Set(comparison.keys[i], change.key[i]);
      }
      sentences.push_back(fmt::format(
          "{}{} {}{}", change.metric.name.str(),
          labels.empty() ? "" : " (" + SayLabels(labels) + ")",
          moved ? fmt::format("got worse by {:.1f}%", std::abs(moved->ToDouble()))
                : "got worse, from zero",
          change.verdict == Change::Verdict::kTooFew ? ", with too few samples to rule out noise"
                                                     : ""));
    }
  }
  return sentences;
}

}  // namespace batchtime
