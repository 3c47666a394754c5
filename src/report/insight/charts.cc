#include "report/insight/charts.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "report/insight/phrases.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

// These bound the page's size, whatever the run's.
constexpr std::size_t kMostRunsDrawn = 4;
constexpr std::size_t kMostLines = 3;
constexpr std::int64_t kMostPositions = 400;
// The difference of two rounded running means is off by up to a tenth, in turns too high and too
// low. Wide columns cancel that, and a peak counts only where it is well above it.
constexpr std::int64_t kMostEstimatedPositions = 40;
constexpr double kEstimatedPeakFactor = 1.5;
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

/// The slowest batch of each column; nothing if the columns are single batches or all are even.
std::optional<Chart::Series> Peaks(const CommonAxis& axis, bool estimated) {
  Chart::Series peaks = axis.Series(0, "slowest batch", true);
  peaks.is_outline = true;
  const std::vector<std::optional<double>> means = axis.Series(0, "", false).values;
  for (std::size_t i = 0; estimated && i < means.size(); ++i) {
    if (means[i] && peaks.values[i] < kEstimatedPeakFactor * *means[i]) peaks.values[i] = means[i];
  }
  return axis.merges_batches() && peaks.values != means ? std::optional(peaks) : std::nullopt;
}

/// `whole` is the metric that gives the positions and the peaks.
Chart OverBatches(Chart::Kind kind, const std::string& title, const RunTimelines& run, Symbol whole,
                  const NamedTracks& parts) {
  std::vector<const Track*> tracks = {run.Find(whole)};
  for (const auto& [name, track] : parts) tracks.push_back(track);
  const bool estimated = run.TotalOf(whole) != nullptr && run.TotalOf(whole)->estimated;
  const CommonAxis axis(tracks, estimated ? kMostEstimatedPositions : kMostPositions);
  Chart chart{kind, title + SayWhere(run.distinct), dimension::kTime, "time per batch", ""};
  axis.Label(chart);
  for (std::size_t i = 0; i < parts.size(); ++i)
    chart.series.push_back(axis.Series(i + 1, parts[i].first.str(), false));
  if (auto peaks = Peaks(axis, estimated)) chart.series.push_back(*std::move(peaks));
  return chart;
}

NamedTracks LargestFirst(const std::map<Symbol, const Track*>& tracks) {
  NamedTracks sorted(tracks.begin(), tracks.end());
  std::ranges::stable_sort(sorted, std::greater(),
                           [](const auto& named) { return MeanPerBatch(*named.second); });
  return sorted;
}

void AddRunCharts(const RunTimelines& run, std::vector<Chart>& charts) {
  const Track* steps = run.Find(metric::kStepTime);
  const Track* data = run.Find(metric::kDataTime);
  if (run.Find(metric::kLayerTime) != nullptr && !run.kinds.empty()) {
    charts.push_back(OverBatches(Chart::Kind::kStacked, "Time per batch by kind", run,
                                 metric::kLayerTime, LargestFirst(run.kinds)));
  }
  if (steps != nullptr && data != nullptr) {
    charts.push_back(OverBatches(Chart::Kind::kLines, "Step time and the wait for data", run,
                                 metric::kStepTime,
                                 {{metric::kStepTime, steps}, {metric::kDataTime, data}}));
  } else if (run.kinds.empty() && !run.metrics.empty()) {
    // Many metrics are mostly parts of each other, so then the whole stands for them.
    NamedTracks metrics = LargestFirst(run.metrics);
    const Symbol whole = run.Main() ? run.Main()->metric : metrics.front().first;
    if (metrics.size() > kMostLines) metrics = {{whole, run.Find(whole)}};
    charts.push_back(OverBatches(Chart::Kind::kLines, "Time per batch", run, whole, metrics));
  }
}

/// The whole steps of each rank or, where there are no ranks, of each file; and their metric.
std::pair<Symbol, NamedTracks> StepsByRank(const std::vector<RunTimelines>& runs) {
  const bool ranked = std::ranges::any_of(
      runs, [](const RunTimelines& run) { return !!run.labels.Get(key::kRank); });
  std::map<Symbol, const Track*> tracks;
  Symbol metric;
  for (const bool only_training : {true, false}) {
    for (const RunTimelines& run : runs) {
      const auto main = run.Main();
      const Symbol name = run.distinct.Get(ranked ? key::kRank : key::kSource);
      if (!main || !name || (only_training && IsEvaluation(run.labels.Get(key::kPhase)))) continue;
      if (!metric) metric = main->metric;
      if (main->metric == metric) tracks.emplace(name, main->track);
    }
  }
  NamedTracks named(tracks.begin(), tracks.end());
  for (auto& [name, track] : named) name = ranked ? Symbol("rank " + name.str()) : name;
  return {metric, named};
}

/// Where there are too many ranks, a row shows the slowest of several.
std::optional<Chart> HeatMap(const std::vector<RunTimelines>& runs) {
  const auto [metric, ranks] = StepsByRank(runs);
  if (ranks.size() < 2) return std::nullopt;
  std::vector<const Track*> tracks;
  for (const auto& [rank, track] : ranks) tracks.push_back(track);
  const CommonAxis axis(tracks, kMostHeatColumns);
  Chart chart{Chart::Kind::kHeat, "Batches side by side", dimension::kTime, metric.str(), ""};
  axis.Label(chart);
  const std::size_t per_row = (ranks.size() + kMostHeatRows - 1) / kMostHeatRows;
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    Chart::Series series = axis.Series(i, ranks[i].first.str(), true);
    if (i % per_row == 0) {
      if (per_row > 1) series.name += fmt::format(" +{}", std::min(per_row, ranks.size() - i) - 1);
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

std::vector<Chart> TimelineCharts(const std::vector<RunTimelines>& runs) {
  std::vector<Chart> charts;
  std::optional<Chart> heat = HeatMap(runs);
  HashSet<Labels> drawn;
  for (const RunTimelines& run : runs) {
    // The heat map shows how ranks and files differ, so one of them stands for all here.
    Labels job = run.Job();
    if (heat) job.Set(key::kSource, {});
    if (drawn.size() == kMostRunsDrawn || drawn.contains(job)) continue;
    const std::size_t before = charts.size();
    AddRunCharts(run, charts);
    std::erase_if(charts, [](const Chart& chart) { return chart.positions.size() < 2; });
    if (charts.size() > before) drawn.insert(std::move(job));
  }
  if (heat) charts.push_back(*std::move(heat));
  return charts;
}

}  // namespace batchtime
