#include "report/layout/query_chart.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "number/numeral.h"
#include "report/insight/phrases.h"
#include "report/rows/ranking.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

// These bound the picture's size, whatever the table's.
constexpr std::size_t kMostChartPositions = 400;
constexpr std::size_t kMostChartBars = 20;
constexpr std::size_t kMostChartSeries = 12;

class ChartMaker {
 public:
  ChartMaker(const Grouping& grouping, const View& view)
      : set_(grouping.ToRows()), sweep_(grouping.sweep()), view_(view) {}

  std::optional<Chart> Make() {
    ChooseStat();
    ChooseRows();
    if (points_.empty()) return std::nullopt;
    ChooseAxes();
    Describe();
    Tabulate();
    if (chart_.kind == Chart::Kind::kScaling) AddIdeal();
    return std::move(chart_);
  }

 private:
  /// A row's labels, with its metric as the last.
  struct Point {
    RowKey labels;
    double value;
  };
  /// The distinct labels in some columns, each with the sum of its points.
  using Totals = std::vector<std::pair<RowKey, double>>;

  void ChooseStat() {
    const auto shown = std::span(set_.stats).first(set_.shown_stats);
    const auto scaling = std::ranges::find_if(shown, [](const Stat& stat) {
      return stat.kind == Stat::Kind::kSpeedup || stat.kind == Stat::Kind::kEfficiency;
    });
    if (scaling != shown.end()) {
      stat_ = scaling - shown.begin();
      return;
    }
    // The runs of a sweep may differ in length, and a line's sum covers all steps since the last.
    const bool sums_mislead = (sweep_ && (sweep_->is_setting || !sweep_->repeats.empty())) ||
                              (Contains(view_.by, key::kBatch) && HasMeansOfSteps());
    if (view_.stats.empty() && sums_mislead) stat_ = *set_.IndexOf(Stat::Kind::kMean);
  }

  bool HasMeansOfSteps() const {
    return std::ranges::any_of(set_.rows, [&](const Row& row) {
      const Metric& metric = set_.metrics[row.metric];
      return !metric.formula && row.inputs[0]->averaged &&
             (metric.name == metric::kStepTime || metric.name == metric::kDataTime);
    });
  }

  void ChooseRows() {
    const Stat& stat = set_.stats[stat_];
    const Metric* first = nullptr;
    for (const Row& row : set_.rows) {
      if (first == nullptr || &set_.metrics[row.metric] < first) first = &set_.metrics[row.metric];
    }
    keys_ = set_.keys;
    keys_.push_back(key::kMetric);
    for (const Row& row : set_.rows) {
      const Metric& metric = set_.metrics[row.metric];
      const Figure figure =
          set_.FigureOf(row, metric.formula && !DimensionOf(stat) ? set_.FirstAmount() : stat_);
      if (!figure || metric.dimension != first->dimension) continue;
      points_.push_back({row.key, figure->ToDouble()});
      points_.back().labels.push_back(metric.name);
      adds_up_ &= !metric.formula && !metric.is_rate;
    }
    if (first == nullptr) return;
    metric_ = *first;
    adds_up_ &= stat.adds_up() || stat.kind == Stat::Kind::kShare;
    chart_.dimension = DimensionOf(stat).value_or(first->dimension);
  }

  bool Varies(std::size_t column) const {
    return std::ranges::any_of(points_, [&](const Point& point) {
      return point.labels[column] != points_.front().labels[column];
    });
  }

  /// Whether the rows that differ in this column are parts of one whole.
  bool Stacks(std::size_t column) const {
    return adds_up_ && keys_[column] != key::kMetric && !Contains(metric_.partition, keys_[column]);
  }

  void ChooseAxes() {
    std::vector<std::size_t> varying;
    for (std::size_t column = 0; column < keys_.size(); ++column) {
      if (Varies(column)) varying.push_back(column);
    }
    const auto take = [&](std::vector<std::size_t>& into, Symbol name) {
      const std::size_t column = std::ranges::find(keys_, name) - keys_.begin();
      if (std::erase(varying, column) > 0) into.push_back(column);
      return !into.empty();
    };
    if (Contains(view_.by, key::kBatch) || Contains(view_.by, key::kEpoch)) {
      take(positions_, key::kEpoch);
      take(positions_, key::kBatch);
    }
    if (!positions_.empty()) {
      const bool stacks = !varying.empty() &&
                          std::ranges::all_of(varying, [&](std::size_t c) { return Stacks(c); });
      chart_.kind = stacks ? Chart::Kind::kStacked : Chart::Kind::kLines;
      series_ = varying;
    } else if (sweep_ && sweep_->key != key::kLayer && take(positions_, sweep_->key)) {
      chart_.kind = Chart::Kind::kScaling;
      series_ = varying;
    } else {
      if (varying.size() > 1 && !take(series_, view_.pivot)) take(series_, key::kPass);
      const bool stacks = series_.empty() || Stacks(series_.front());
      chart_.kind = stacks ? Chart::Kind::kBars : Chart::Kind::kGroupedBars;
      positions_ = varying;
    }
  }

  bool has_bars() const {
    return chart_.kind == Chart::Kind::kBars || chart_.kind == Chart::Kind::kGroupedBars;
  }

  void Describe() {
    std::vector<Symbol> metrics;
    for (const auto& [metric, total] : TotalsBy({keys_.size() - 1}, true))
      metrics.push_back(metric[0]);
    constexpr std::size_t kMostNamed = 3;
    const std::string what = metrics.size() > kMostNamed
                                 ? "Metrics"
                                 : fmt::format("{}", fmt::join(ToStrings(metrics), ", "));
    const Stat& stat = set_.stats[stat_];
    chart_.value_axis =
        (metric_.formula || metric_.is_rate) && !DimensionOf(stat) && metrics.size() == 1
            ? what
            : stat.spelling;
    std::vector<std::string> names;
    for (const auto* columns : {&positions_, &series_}) {
      for (const std::size_t column : *columns) {
        if (keys_[column] != key::kMetric) names.push_back(keys_[column].str());
      }
    }
    chart_.title = view_.title;
    if (chart_.title.empty()) {
      chart_.title =
          fmt::format("{}{}{}", what, names.empty() ? "" : " by ", fmt::join(names, " and "));
    }
    if (!has_bars())
      chart_.position_axis =
          fmt::format("{}", fmt::join(std::span(names).first(positions_.size()), ":"));
    std::vector<Symbol> sources;
    if (const auto column = set_.IndexOf(key::kSource)) {
      for (const Point& point : points_) sources.push_back(point.labels[*column]);
    }
    folder_ = CommonFolder(sources);
  }

  static RowKey Pick(const Point& point, const std::vector<std::size_t>& columns) {
    RowKey labels;
    for (const std::size_t column : columns) labels.push_back(point.labels[column]);
    return labels;
  }

  Totals TotalsBy(const std::vector<std::size_t>& columns, bool largest_first) const {
    HashMap<RowKey, double> sums;
    for (const Point& point : points_) sums[Pick(point, columns)] += point.value;
    Totals totals(sums.begin(), sums.end());
    std::ranges::sort(totals);
    if (largest_first)
      std::ranges::stable_sort(totals, std::greater(), &Totals::value_type::second);
    return totals;
  }

  std::string NameOf(const RowKey& labels, const std::vector<std::size_t>& columns,
                     bool on_axis) const {
    std::vector<std::string> words;
    for (std::size_t i = 0; i < labels.size(); ++i) {
      const Symbol name = keys_[columns[i]];
      std::string value = SayValue(name.text(), labels[i]);
      if (name == key::kSource && value.starts_with(folder_)) value.erase(0, folder_.size());
      if (labels[i])
        words.push_back(labels[i].is_number() && !on_axis ? name.str() + " " + value : value);
    }
    if (words.empty() && !columns.empty()) return "(none)";
    return fmt::format("{}", fmt::join(words, on_axis ? ":" : " "));
  }

  /// Neighbouring batches share a position if there are too many. Of bars, the largest are kept.
  HashMap<RowKey, std::size_t> ListPositions(std::size_t& per_position) {
    const Totals all = TotalsBy(positions_, has_bars());
    const std::size_t most_bars =
        chart_.kind == Chart::Kind::kBars ? kMostChartBars : kMostChartBars / 2;
    const std::size_t shown =
        has_bars() ? std::min({all.size(), most_bars, view_.top > 0 ? view_.top : all.size()})
                   : all.size();
    per_position = (shown + kMostChartPositions - 1) / kMostChartPositions;
    if (per_position > 1) chart_.position_axis += fmt::format(", {} to a column", per_position);
    if (shown < all.size())
      chart_.title += fmt::format(" (the largest {} of {})", shown, all.size());
    HashMap<RowKey, std::size_t> places;
    for (std::size_t i = 0; i < shown; ++i) {
      places[all[i].first] = i;
      if (i % per_position == 0)
        chart_.positions.push_back(NameOf(all[i].first, positions_, !has_bars()));
    }
    if (positions_.empty()) chart_.positions = {metric_.name.str()};
    return places;
  }

  /// Past the limit, parts of a stack go into one series, and lines are left out.
  HashMap<RowKey, std::size_t> ListSeries() {
    const bool stacks = chart_.kind == Chart::Kind::kStacked || chart_.kind == Chart::Kind::kBars;
    Totals all = TotalsBy(series_, true);
    const std::size_t shown = std::min(all.size(), kMostChartSeries);
    if (!stacks) std::sort(all.begin(), all.begin() + static_cast<std::ptrdiff_t>(shown));
    HashMap<RowKey, std::size_t> places;
    for (std::size_t i = 0; i < (stacks ? all.size() : shown); ++i) {
      places[all[i].first] = std::min(i, shown);
      if (i > shown) continue;
      chart_.series.push_back({i == shown ? kRestLabel.str() : NameOf(all[i].first, series_, false),
                               std::vector<std::optional<double>>(chart_.positions.size())});
    }
    if (!stacks && shown < all.size())
      chart_.title += fmt::format(" (the highest {} of {} lines)", shown, all.size());
    return places;
  }

  void Tabulate() {
    std::size_t per_position = 1;
    const HashMap<RowKey, std::size_t> positions = ListPositions(per_position);
    const HashMap<RowKey, std::size_t> series = ListSeries();
    HashMap<std::pair<std::size_t, std::size_t>, double> counts;
    for (const Point& point : points_) {
      const auto position = positions.find(Pick(point, positions_));
      const auto index = series.find(Pick(point, series_));
      if (position == positions.end() || index == series.end()) continue;
      const std::size_t column = position->second / per_position;
      std::optional<double>& value = chart_.series[index->second].values[column];
      value = value.value_or(0) + point.value;
      counts[{index->second, column}] += 1;
    }
    for (const auto& [place, count] : counts) {
      const auto [index, column] = place;
      const std::size_t merged = std::min(per_position, positions.size() - column * per_position);
      const bool stacks = chart_.kind == Chart::Kind::kStacked || chart_.kind == Chart::Kind::kBars;
      *chart_.series[index].values[column] /= stacks ? static_cast<double>(merged) : count;
    }
  }

  void AddIdeal() {
    const Stat::Kind kind = set_.stats[stat_].kind;
    const Figure first = ParseDecimal(chart_.positions.front());
    if ((kind != Stat::Kind::kSpeedup && kind != Stat::Kind::kEfficiency) || !(first > Decimal()))
      return;
    double highest = 1;
    for (const Point& point : points_) highest = std::max(highest, point.value);
    Chart::Series ideal{"ideal", {}, true};
    for (const std::string& position : chart_.positions) {
      const Figure size = ParseDecimal(position);
      const double value =
          kind == Stat::Kind::kEfficiency || !size ? 1 : size->ToDouble() / first->ToDouble();
      // The ideal line stops before its height would squash the measured one.
      ideal.values.push_back(value <= 3 * highest ? std::optional(value) : std::nullopt);
    }
    chart_.series.push_back(std::move(ideal));
  }

  RowSet set_;
  const std::optional<Sweep>& sweep_;
  const View& view_;
  std::size_t stat_ = 0;
  Metric metric_;
  bool adds_up_ = true;
  std::vector<Symbol> keys_;
  std::vector<Point> points_;
  std::vector<std::size_t> positions_;  // Columns, like the next.
  std::vector<std::size_t> series_;
  std::string folder_;
  Chart chart_{};
};

}  // namespace

std::optional<Chart> QueryChart(const Grouping& grouping, const View& view) {
  return ChartMaker(grouping, view).Make();
}

}  // namespace batchtime
