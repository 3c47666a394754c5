#include "report/insight/charts.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "report/insight/phrases.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

// These bound the page's size, whatever the run's.
constexpr std::size_t kMostCourses = 4;
constexpr std::size_t kMostLines = 8;
constexpr std::size_t kMostBars = 24;
constexpr std::int64_t kMostPositions = 400;
constexpr std::int64_t kMostHeatColumns = 96;
constexpr std::size_t kMostHeatRows = 48;

/// Tracks brought to the same buckets.
class CommonAxis {
 public:
  CommonAxis(const std::vector<const Track*>& tracks, std::int64_t most_positions) {
    for (const Track* track : tracks) {
      tracks_.push_back(*track);
      shift_ = std::max(shift_, track->shift);
      has_first_ |= track->first.has_value();
    }
    while (Align() > most_positions) ++shift_;
  }

  /// Numbers the batches as the log does while one bucket is one batch of a single epoch.
  void Label(Chart& chart) const {
    const std::vector<const Track::Bucket*> buckets = Buckets(0);
    const auto* const some =
        *std::ranges::max_element(buckets, {}, [](const auto* b) { return b != nullptr; });
    const bool own_numbers =
        shift_ == 0 && std::ranges::all_of(buckets, [&](const Track::Bucket* bucket) {
          return bucket != nullptr && bucket->peak_at.epoch == some->peak_at.epoch;
        });
    chart.position_axis = own_numbers ? "batch" : "batches since the start of the run";
    if (shift_ > 0)
      chart.position_axis += fmt::format(", {} to a column", std::int64_t{1} << shift_);
    for (std::int64_t i = 0; i < std::ssize(buckets); ++i) {
      const std::int64_t index = low_ + i - (has_first_ ? 1 : 0);
      const std::int64_t ordinal =
          has_first_ && i == 0 ? 0 : std::max<std::int64_t>(1, index << shift_);
      chart.positions.push_back(std::to_string(own_numbers ? buckets[i]->peak_at.batch : ordinal));
    }
  }

  Chart::Series Series(std::size_t track, std::string name, bool peaks) const {
    Chart::Series series{std::move(name), {}};
    for (const Track::Bucket* bucket : Buckets(track)) {
      series.values.push_back(
          bucket == nullptr ? std::nullopt : std::optional(peaks ? bucket->peak : bucket->mean()));
    }
    return series;
  }

  bool merges_batches() const { return shift_ > 0; }

 private:
  std::int64_t Align() {
    low_ = std::numeric_limits<std::int64_t>::max();
    high_ = 0;
    for (Track& track : tracks_) {
      track.CoarsenTo(shift_);
      if (track.buckets.empty()) continue;
      low_ = std::min(low_, track.base);
      high_ = std::max(high_, track.base + std::ssize(track.buckets));
    }
    low_ = std::min(low_, high_);
    return high_ - low_;
  }

  std::vector<const Track::Bucket*> Buckets(std::size_t index) const {
    const Track& track = tracks_[index];
    std::vector<const Track::Bucket*> buckets;
    if (has_first_) buckets.push_back(track.first ? &*track.first : nullptr);
    for (std::int64_t i = low_; i < high_; ++i) buckets.push_back(track.At(i));
    return buckets;
  }

  std::vector<Track> tracks_;
  int shift_ = 0;
  bool has_first_ = false;
  std::int64_t low_ = 0;
  std::int64_t high_ = 0;
};

using NamedTracks = std::vector<std::pair<Symbol, const Track*>>;

/// `whole` gives the positions and, where batches are merged, the spikes.
Chart OverBatches(Chart::Kind kind, std::string title, const Course& course, const Track& whole,
                  const NamedTracks& parts) {
  std::vector<const Track*> tracks = {&whole};
  for (const auto& [name, track] : parts) tracks.push_back(track);
  const CommonAxis axis(tracks, kMostPositions);
  if (!course.distinct.empty()) title += " (" + SayLabels(course.distinct) + ")";
  Chart chart{kind, std::move(title), dimension::kTime, "time per batch", ""};
  axis.Label(chart);
  for (std::size_t i = 0; i < parts.size(); ++i)
    chart.series.push_back(axis.Series(i + 1, parts[i].first.str(), false));
  if (axis.merges_batches()) {
    chart.series.push_back(axis.Series(0, "slowest batch", true));
    chart.series.back().is_outline = true;
  }
  return chart;
}

void AddCourseCharts(const Course& course, std::vector<Chart>& charts) {
  const Track* layers = course.Find(metric::kLayerTime);
  const Track* steps = course.Find(metric::kStepTime);
  const Track* data = course.Find(metric::kDataTime);
  if (layers != nullptr && !course.kinds.empty()) {
    NamedTracks kinds(course.kinds.begin(), course.kinds.end());
    std::ranges::stable_sort(kinds, std::greater(),
                             [](const auto& kind) { return MeanPerBatch(*kind.second); });
    charts.push_back(
        OverBatches(Chart::Kind::kStacked, "Time per batch by kind", course, *layers, kinds));
  }
  if (steps != nullptr && data != nullptr) {
    charts.push_back(OverBatches(Chart::Kind::kLines, "Data wait against step time", course, *steps,
                                 {{metric::kStepTime, steps}, {metric::kDataTime, data}}));
  } else if (course.kinds.empty() && !course.metrics.empty()) {
    NamedTracks metrics(course.metrics.begin(), course.metrics.end());
    metrics.resize(std::min(metrics.size(), kMostLines));
    charts.push_back(OverBatches(Chart::Kind::kLines, "Time per batch", course,
                                 *course.Main().value_or(metrics.front()).second, metrics));
  }
}

/// Where there are too many ranks, a row shows the slowest of several.
std::optional<Chart> HeatMap(const std::vector<Course>& courses) {
  std::map<Symbol, const Track*> by_rank;
  Symbol shown;
  for (const bool only_training : {true, false}) {
    for (const Course& course : courses) {
      const auto main = course.Main();
      const Symbol phase = course.labels.Get(key::kPhase);
      if (!main || !course.labels.Get(key::kRank) || (only_training && IsEvaluation(phase)))
        continue;
      if (!shown) shown = main->first;
      if (main->first == shown) by_rank.emplace(course.labels.Get(key::kRank), main->second);
    }
  }
  if (by_rank.size() < 2) return std::nullopt;
  const NamedTracks ranks(by_rank.begin(), by_rank.end());
  std::vector<const Track*> tracks;
  for (const auto& [rank, track] : ranks) tracks.push_back(track);
  const CommonAxis axis(tracks, kMostHeatColumns);
  Chart chart{Chart::Kind::kHeat, "Rank by batch", dimension::kTime, shown.str(), ""};
  axis.Label(chart);
  const std::size_t per_row = (ranks.size() + kMostHeatRows - 1) / kMostHeatRows;
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    Chart::Series series = axis.Series(i, "rank " + ranks[i].first.str(), true);
    if (i % per_row == 0) {
      if (per_row > 1)
        series.name += "-" + ranks[std::min(i + per_row, ranks.size()) - 1].first.str();
      chart.series.push_back(std::move(series));
      continue;
    }
    auto& row = chart.series.back().values;
    std::ranges::transform(row, series.values, row.begin(),
                           [](auto a, auto b) { return std::max(a, b); });
  }
  return chart;
}

}  // namespace

std::vector<Chart> TimelineCharts(const std::vector<Course>& courses) {
  std::vector<Chart> charts;
  std::size_t drawn = 0;
  for (const Course& course : courses) {
    const std::size_t before = charts.size();
    if (drawn < kMostCourses) AddCourseCharts(course, charts);
    std::erase_if(charts, [](const Chart& chart) { return chart.positions.size() < 2; });
    drawn += charts.size() > before ? 1 : 0;
  }
  if (std::optional<Chart> heat = HeatMap(courses)) charts.push_back(*std::move(heat));
  return charts;
}

std::optional<Chart> BarChart(const Grid& grid, std::size_t first, std::size_t last,
                              Chart::Kind kind) {
  std::vector<const Grid::Line*> lines;
  for (const Grid::Line& line : grid.lines) {
    if (!line.is_total && lines.size() < kMostBars && line.dimension == grid.lines[0].dimension)
      lines.push_back(&line);
  }
  if (lines.size() < 2 || first >= last) return std::nullopt;
  Chart chart{kind, grid.title, lines[0]->dimension, "", ""};
  for (const Grid::Line* line : lines) {
    std::string name;
    for (std::size_t i = 0; i < line->labels.size(); ++i) {
      const bool varies = std::ranges::any_of(
          lines, [&](const Grid::Line* other) { return other->labels[i] != line->labels[i]; });
      if (varies && line->labels[i]) name += (name.empty() ? "" : " ") + line->labels[i].str();
    }
    chart.positions.push_back(name);
  }
  for (std::size_t column = first; column < last; ++column) {
    Chart::Series& series =
        chart.series.emplace_back(Chart::Series{grid.figure_columns[column].name, {}});
    for (const Grid::Line* line : lines) {
      const Figure& figure = line->figures[column];
      series.values.push_back(figure ? std::optional(figure->ToDouble()) : std::nullopt);
    }
  }
  return chart;
}

}  // namespace batchtime
