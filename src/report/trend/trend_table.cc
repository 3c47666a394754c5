#include "report/trend/trend_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "report/compare/diff_table.h"
#include "report/compare/pairing.h"
#include "report/insight/phrases.h"
#include "report/layout/columns.h"

namespace batchtime {
namespace {

using FigureStyle = Grid::FigureColumn::Style;

constexpr std::size_t kMostRunsListed = 30;
constexpr std::size_t kMostTrendCharts = 6;

double NumberOf(const Figure& figure) { return figure ? figure->ToDouble() : 0; }

double HighestOf(const History& history) { return NumberOf(std::ranges::max(history.levels)); }

/// The latest runs in one character each. The lowest bar is the lowest level, but the range is at
/// least a fifth of the highest, so that noise looks small.
std::string Sparkline(const History& history) {
  constexpr std::array<std::string_view, 8> kBars = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const std::span shown =
      std::span(history.levels).last(std::min(history.levels.size(), kMostRunsListed));
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
  for (const Figure& level : shown) {
    if (!level) continue;
    lowest = std::min(lowest, level->ToDouble());
    highest = std::max(highest, level->ToDouble());
  }
  const double range = std::max(highest - lowest, std::abs(highest) / 5);
  std::string line;
  for (const Figure& level : shown) {
    const double height = level && range > 0 ? (level->ToDouble() - lowest) / range : 0;
    line += level ? kBars[static_cast<std::size_t>(std::lround(height * 7))] : "·";
  }
  return line;
}

std::string SayCauses(const Step& step) {
  std::vector<std::string> causes;
  causes.reserve(step.causes.size());
  for (const auto& [name, change] : step.causes) {
    causes.push_back(fmt::format("{} {}{}", name, change.is_negative() ? "-" : "+",
                                 SayDuration(std::abs(change.ToDouble()))));
  }
  return fmt::format("{}", fmt::join(causes, ", "));
}

std::string SayStepSize(const Step& step) {
  const Figure percent = PercentChange(step.before, step.after);
  return percent ? fmt::format("{:+.1f}%", percent->ToDouble()) : "from zero";
}

std::string NameOf(const Histories& histories, const History& history) {
  return SayRow(history.newest.metric.name, histories.keys, history.newest.key);
}

Grid EmptyGrid(const Histories& histories, std::string name, std::string title) {
  Grid grid;
  grid.name = std::move(name);
  grid.title = std::move(title);
  grid.label_columns = KeyColumns(histories.keys, {});
  grid.label_columns.push_back({"metric", true});
  grid.label_columns.push_back({"stat", true});
  grid.label_columns.push_back({"run", grid.name == "newest"});
  return grid;
}

Grid::Line& AddLine(Grid& grid, const History& history, const std::string& run) {
  const Change& row = history.newest;
  Grid::Line& line = grid.lines.emplace_back(Grid::Line{row.key, row.metric.dimension});
  line.labels.insert(line.labels.end(), {row.metric.name, row.stat, Symbol(run)});
  return line;
}

const std::vector<Grid::FigureColumn> kChangeColumns = {
    {"before", {}, FigureStyle::kPlain, "value"},
    {"after", {}, FigureStyle::kPlain, "value"},
    {"change", {}, FigureStyle::kChange, "value"},
    {"percent", Symbol(), FigureStyle::kPercentChange}};

std::vector<Figure> ChangeFigures(const Figure& before, const Figure& after) {
  return {before, after, before && after ? Figure(*after - *before) : Figure(),
          PercentChange(before, after)};
}

/// Programs get every row. People get the latest runs of the main one, with a bar each.
Grid LevelGrid(const Histories& histories, Audience audience) {
  constexpr double kLongestBar = 30;
  Grid grid = EmptyGrid(histories, "levels", "Each run");
  grid.figure_columns = {{"level"}};
  grid.remark_columns = {"basis"};
  const bool people = audience != Audience::kPrograms;
  if (people) grid.remark_columns = {"", "step"};
  const std::size_t count = histories.runs.size();
  const std::size_t first = people ? count - std::min(count, kMostRunsListed) : 0;
  for (const History& history :
       std::span(histories.rows).first(people ? 1 : histories.rows.size())) {
    const double highest = HighestOf(history);
    for (std::size_t run = first; run < count; ++run) {
      Grid::Line& line = AddLine(grid, history, histories.runs[run]);
      line.figures = {history.levels[run]};
      line.remarks = {BasisOf(history.newest.estimated)};
      if (!people) continue;
      std::string bar;
      const double length = highest > 0 ? kLongestBar * NumberOf(history.levels[run]) / highest : 0;
      for (long i = 0; i < std::lround(length); ++i) bar += "█";
      const auto step = std::ranges::find(history.steps, run, &Step::run);
      line.remarks = {Symbol(bar), Symbol(step != history.steps.end() ? SayStepSize(*step) : "")};
    }
  }
  if (first > 0)
    grid.notes.push_back(
        fmt::format("The latest {} runs. CSV and JSON have all.", kMostRunsListed));
  return grid;
}

Grid StepGrid(const Histories& histories) {
  Grid grid = EmptyGrid(histories, "steps", "Where the level changed");
  grid.figure_columns = kChangeColumns;
  grid.remark_columns = {"causes"};
  for (const History& history : histories.rows) {
    for (const Step& step : history.steps) {
      Grid::Line& line = AddLine(grid, history, histories.runs[step.run]);
      line.figures = ChangeFigures(step.before, step.after);
      line.remarks = {Symbol(SayCauses(step))};
    }
  }
  return grid;
}

/// Of the first row that has a step.
std::string SayLatestStep(const Histories& histories) {
  const auto stepped = std::ranges::find_if(
      histories.rows, [](const History& history) { return !history.steps.empty(); });
  if (stepped == histories.rows.end())
    return fmt::format("No level changed beyond the noise in these {} runs.",
                       histories.runs.size());
  const Step& step = stepped->steps.back();
  return fmt::format("{} last changed at {}: {}{}{}.", NameOf(histories, *stepped),
                     histories.runs[step.run], SayStepSize(step),
                     step.causes.empty() ? "" : ", through ", SayCauses(step));
}

Chart ChartOf(const Histories& histories, const History& history) {
  const Change& row = history.newest;
  Chart chart{Chart::Kind::kTrend,
              NameOf(histories, history) + " by run",
              row.metric.dimension,
              row.metric.formula ? row.metric.name.str() : row.stat.str(),
              "run",
              histories.runs};
  for (const auto* figures : {&history.levels, &history.steady}) {
    const bool steady = figures == &history.steady;
    chart.series.push_back({steady ? "steady level" : row.metric.name.str(), {}, steady});
    for (const Figure& figure : *figures)
      chart.series.back().values.push_back(figure ? std::optional(figure->ToDouble())
                                                  : std::nullopt);
  }
  for (const Step& step : history.steps)
    chart.marks.emplace_back(
        step.run, SayStepSize(step) + (step.causes.empty() ? "" : ": " + step.causes.front().name));
  return chart;
}

}  // namespace

Grid NewestRunGrid(const Histories& histories, Audience audience) {
  Grid grid = EmptyGrid(histories, "newest", "The newest run against the steady stretch before it");
  grid.figure_columns = kChangeColumns;
  grid.remark_columns = {"verdict", "basis"};
  const bool people = audience != Audience::kPrograms;
  people ? void(grid.remark_columns.emplace_back("runs"))
         : grid.figure_columns.push_back({"p", Symbol()});
  for (const History& history : histories.rows) {
    const Change& change = history.newest;
    Grid::Line& line = AddLine(grid, history, histories.runs.back());
    line.figures = ChangeFigures(change.before, change.after);
    line.remarks = {VerdictOf(change), BasisOf(change.estimated)};
    people ? void(line.remarks.emplace_back(Sparkline(history)))
           : line.figures.push_back(FigureOfP(change));
  }
  return grid;
}

Document MakeTrend(const Histories& histories, Audience audience) {
  Document document;
  document.heading = fmt::format("{} runs, {} to {}", histories.runs.size(), histories.runs.front(),
                                 histories.runs.back());
  document.has_sections = true;
  const std::string answer = SayLatestStep(histories);
  audience == Audience::kPrograms ? document.findings.push_back(answer)
                                  : document.opening.push_back({answer});
  document.grids = {LevelGrid(histories, audience), StepGrid(histories),
                    NewestRunGrid(histories, audience)};
  if (audience != Audience::kPage) return document;
  for (const History& history : histories.rows) {
    if (document.charts.empty() ||
        (!history.steps.empty() && document.charts.size() < kMostTrendCharts))
      document.charts.push_back(ChartOf(histories, history));
  }
  return document;
}

std::vector<std::string> Regressions(const Histories& histories, const Decimal& percent) {
  std::vector<std::string> sentences = histories.unpaired;
  for (const History& history : histories.rows) {
    if (!Fails(history.newest, percent)) continue;
    const bool stepped =
        !history.steps.empty() && history.steps.back().run + 1 == histories.runs.size();
    const std::string causes = stepped ? SayCauses(history.steps.back()) : "";
    sentences.push_back(SayFailure(history.newest, histories.keys, histories.runs.back()) +
                        (causes.empty() ? "" : ", through " + causes));
  }
  return sentences;
}

}  // namespace batchtime
