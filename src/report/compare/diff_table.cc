#include "report/compare/diff_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "base/text.h"
#include "report/compare/pairing.h"
#include "report/insight/phrases.h"
#include "report/layout/columns.h"
#include "report/layout/layout.h"
#include "report/rows/ranking.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

using Changes = std::span<const Change>;

const Symbol kGeomeanLabel("(geomean)");

/// The first of `changes` with no figures, and with `label` where their keys differ.
Change Covering(const std::vector<const Change*>& changes, Symbol label) {
  Change all = *changes.front();
  for (const Change* change : changes) {
    for (std::size_t i = 0; i < all.key.size(); ++i) {
      if (change->key[i] != changes.front()->key[i]) all.key[i] = label;
    }
    all.estimated |= change->estimated;
  }
  all.before = all.after = all.count_before = all.count_after = std::nullopt;
  all.p.reset();
  return all;
}

/// The rows past the top, with figures only where they can be added.
Change RestOf(const std::vector<const Change*>& changes, const std::vector<Symbol>& keys) {
  Change rest = Covering(changes, kRestLabel);
  bool adds_up = Contains(Split("sum count per_batch per_run share", " "), rest.stat.text());
  for (std::size_t i = 0; i < keys.size(); ++i)
    adds_up &= rest.key[i] != kRestLabel || !Contains(rest.metric.partition, keys[i]);
  const auto add = [&](Figure& sum, const Figure& more) {
    if (more && adds_up && !rest.metric.is_rate) sum = sum.value_or(Decimal()) + *more;
  };
  for (const Change* change : changes) {
    add(rest.before, change->before);
    add(rest.after, change->after);
    add(rest.count_before, change->count_before);
    add(rest.count_after, change->count_after);
  }
  return rest;
}

/// Over the rows that all runs have, so that the runs' means can be held against each other.
std::vector<Change> GeometricMeans(Changes changes, std::size_t runs) {
  const auto is_positive = [&](const Change& change) {
    return change.before > Decimal() && change.after > Decimal() &&
           change.metric.dimension == changes.front().metric.dimension;
  };
  std::vector<std::vector<const Change*>> by_run(runs);
  for (Changes rest = changes; !rest.empty(); rest = rest.subspan(runs)) {
    if (!std::ranges::all_of(rest.first(runs), is_positive)) continue;
    for (const Change& change : rest.first(runs)) by_run[change.run].push_back(&change);
  }
  std::vector<Change> means;
  if (by_run.front().size() < 2) return means;
  for (const std::vector<const Change*>& rows : by_run) {
    const auto mean_of = [&](Figure Change::*figure) {
      double logs = 0;
      for (const Change* row : rows) logs += std::log((row->*figure)->ToDouble());
      return Decimal::Approximate(std::exp(logs / static_cast<double>(rows.size())));
    };
    Change& mean = means.emplace_back(Covering(rows, kGeomeanLabel));
    mean.before = mean_of(&Change::before);
    mean.after = mean_of(&Change::after);
  }
  return means;
}

class DiffGrid {
 public:
  DiffGrid(const Comparison& comparison, const ChangeTable& table, Audience audience)
      : names_(comparison.new_runs), table_(table), audience_(audience) {}

  Grid Make() {
    AddColumns();
    for (Changes rest = table_.changes; !rest.empty();) {
      const auto other = std::ranges::find_if(rest, [&](const Change& change) {
        return change.metric.name != rest.front().metric.name;
      });
      AddMetric({rest.begin(), other});
      rest = {other, rest.end()};
    }
    if (shows_chance_) {
      grid_.notes.emplace_back(
          "Among so many rows, a few batches can lie apart by chance. Such a row fails no gate "
          "unless it stands out from the scatter of the others.");
    }
    return std::move(grid_);
  }

 private:
  void AddColumns() {
    using Style = Grid::FigureColumn::Style;
    grid_.name = table_.view.name;
    grid_.title = table_.view.title;
    grid_.label_columns = KeyColumns(table_.keys, table_.view);
    grid_.label_columns.push_back({"metric", table_.changes.size() > 1});
    grid_.label_columns.push_back({"stat", true});
    if (names_.size() > 1) grid_.label_columns.push_back({"new"});
    grid_.figure_columns = {
        {"before", {}, Style::kPlain, "value"},  {"after", {}, Style::kPlain, "value"},
        {"change", {}, Style::kChange, "value"}, {"percent", Symbol(), Style::kPercentChange},
        {"count_before", dimension::kCount},     {"count_after", dimension::kCount}};
    if (audience_ == Audience::kPrograms) grid_.figure_columns.push_back({"p", Symbol()});
    grid_.remark_columns = {"verdict", "basis"};
  }

  void AddMetric(Changes changes) {
    const std::size_t runs = names_.size();
    const std::size_t top = TopFor(table_.view, audience_);
    const std::size_t shown =
        top > 0 && changes.size() > (top + 1) * runs ? top * runs : changes.size();
    for (const Change& change : changes.first(shown)) {
      if (change.before || change.after) AddLine(change, VerdictOf(change));
      shows_chance_ |= change.verdict == Change::Verdict::kApartByChance;
    }
    for (std::size_t run = 0; run < runs && shown < changes.size(); ++run) {
      std::vector<const Change*> rest;
      for (std::size_t i = shown + run; i < changes.size(); i += runs) rest.push_back(&changes[i]);
      AddLine(RestOf(rest, table_.keys), {});
    }
    // Scripts that read a diff of two runs expect one row for each group.
    if (runs > 1 ? !table_.has_parts : table_.has_benchmarks && audience_ != Audience::kPrograms) {
      for (const Change& mean : GeometricMeans(changes, runs)) AddLine(mean, {});
    }
  }

  /// Without a verdict, the line stands for several rows.
  void AddLine(const Change& change, Symbol verdict) {
    const bool known = change.before || change.after;
    Grid::Line& line = grid_.lines.emplace_back(Grid::Line{
        change.key,
        change.metric.dimension,
        {change.before, change.after, known ? Figure(change.difference()) : Figure(),
         PercentChange(change.before, change.after), change.count_before, change.count_after},
        {verdict, BasisOf(change.estimated)},
        !verdict});
    line.labels.push_back(change.metric.name);
    line.labels.push_back(change.stat);
    if (names_.size() > 1) line.labels.emplace_back(names_[change.run]);
    if (audience_ == Audience::kPrograms) line.figures.push_back(FigureOfP(change));
  }

  const std::vector<std::string>& names_;
  const ChangeTable& table_;
  Audience audience_;
  Grid grid_;
  bool shows_chance_ = false;
};

/// The runs side by side, for the largest changes in the unit of the first row.
std::optional<Chart> ChartOf(const Comparison& comparison, const ChangeTable& table) {
  constexpr std::size_t kMostBars = 36;
  if (table.changes.empty()) return std::nullopt;
  const std::size_t runs = comparison.new_runs.size();
  const std::size_t top = table.view.top > 0 ? table.view.top : kMostBars / (runs + 1) + 1;
  const Change& first = table.changes.front();
  std::vector<const Change*> rows;
  for (std::size_t i = 0; i < table.changes.size() && rows.size() < top; i += runs) {
    if (table.changes[i].metric.dimension == first.metric.dimension)
      rows.push_back(&table.changes[i]);
  }
  const bool one_metric = std::ranges::all_of(
      rows, [&](const Change* row) { return row->metric.name == first.metric.name; });
  Chart chart{Chart::Kind::kGroupedBars, table.view.title, first.metric.dimension,
              (one_metric ? first.metric.name.str() + ", " : "") + first.stat.str(), ""};
  if (chart.title.empty()) chart.title = "Before and after";
  chart.series.push_back({comparison.base, {}});
  for (const std::string& name : comparison.new_runs) chart.series.push_back({name, {}});
  const auto number = [](const Figure& figure) {
    return figure ? std::optional(figure->ToDouble()) : std::nullopt;
  };
  const Change common = Covering(rows, kRestLabel);
  for (const Change* row : rows) {
    std::string name = one_metric && rows.size() > 1 ? "" : row->metric.name.str();
    for (std::size_t i = 0; i < row->key.size(); ++i) {
      if (row->key[i] && common.key[i] == kRestLabel)
        name += (name.empty() ? "" : " ") + row->key[i].str();
    }
    chart.positions.push_back(std::move(name));
    chart.series[0].values.push_back(number(row->before));
    for (std::size_t run = 0; run < runs; ++run)
      chart.series[run + 1].values.push_back(number(row[run].after));
  }
  return chart;
}

/// "step_time got worse by 20.0%, from 10 ms to 12 ms"
std::string SayChange(const Change& change, const std::vector<Symbol>& keys) {
  const Figure percent = PercentChange(change.before, change.after);
  std::string text = fmt::format("{} got {}", SayRow(change.metric.name, keys, change.key),
                                 change.is_worse() ? "worse" : "better");
  if (percent) text += fmt::format(" by {:.1f}%", std::abs(percent->ToDouble()));
  if (change.metric.dimension == dimension::kTime) {
    text += fmt::format(", from {} to {}", SayDuration(change.before->ToDouble()),
                        SayDuration(change.after->ToDouble()));
  }
  return text;
}

/// The first row that changed beyond the noise, which is a total if one did, and how many others.
std::string SayOutcome(const Comparison& comparison, std::size_t run) {
  std::string first;
  std::array<std::int64_t, 2> better_and_worse{};
  bool tested = false;
  bool untested = false;
  for (const ChangeTable& table : comparison.tables) {
    for (const Change& change : table.changes) {
      if (change.run != run || change.metric.better == Better::kNeither) continue;
      tested |= change.p.has_value();
      untested |= change.verdict == Change::Verdict::kTooFew;
      if (change.verdict != Change::Verdict::kReal) continue;
      if (first.empty()) first = SayChange(change, table.keys);
      ++better_and_worse[change.is_worse() ? 1 : 0];
    }
  }
  if (first.empty()) {
    return untested && !tested ? "There are too few samples to tell a change from noise."
                               : "No row is known to have changed beyond the noise.";
  }
  const auto [better, worse] = better_and_worse;
  if (better + worse == 1) return first + ".";
  return fmt::format("{}. In all, {} worse and {} better.", first,
                     SayCount(worse, "row is", "rows are"), better);
}

}  // namespace

Document MakeDiff(const Comparison& comparison, Audience audience) {
  Document document;
  document.heading = fmt::format("{} → {}", comparison.base, fmt::join(comparison.new_runs, ", "));
  document.has_sections = comparison.tables.size() > 1;
  const std::vector<std::string>& runs = comparison.new_runs;
  for (std::size_t run = 0; run < runs.size() && audience != Audience::kPrograms; ++run)
    document.opening.push_back(
        {(runs.size() > 1 ? runs[run] + ": " : "") + SayOutcome(comparison, run)});
  for (const ChangeTable& table : comparison.tables) {
    document.grids.push_back(DiffGrid(comparison, table, audience).Make());
    if (audience != Audience::kPage) continue;
    if (auto chart = ChartOf(comparison, table)) document.charts.push_back(*std::move(chart));
  }
  // One pair of bars says little, so it does not come first.
  std::stable_partition(document.charts.begin(), document.charts.end(),
                        [](const Chart& chart) { return chart.positions.size() > 1; });
  return document;
}

std::vector<std::string> Regressions(const Comparison& comparison, const Decimal& percent) {
  std::vector<std::string> sentences = comparison.unpaired;
  for (const ChangeTable& table : comparison.tables) {
    for (const Change& change : table.changes) {
      const std::string& run = comparison.new_runs[change.run];
      if (Fails(change, percent))
        sentences.push_back(
            SayFailure(change, table.keys, comparison.new_runs.size() > 1 ? run : ""));
    }
  }
  return sentences;
}

}  // namespace batchtime
