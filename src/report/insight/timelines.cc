#include "report/insight/timelines.h"

#include <algorithm>

#include "report/insight/phrases.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

void NameDistinctly(std::vector<RunTimelines>& runs, const std::vector<Symbol>& sources) {
  HashSet<Symbol> varying;
  for (const RunTimelines& run : runs) {
    const Labels& first = runs.front().labels;
    for (const Labels* labels : {&first, &run.labels}) {
      for (const auto& [name, value] : *labels) {
        if (first.Get(name) != run.labels.Get(name)) varying.insert(name);
      }
    }
  }
  const std::string folder = CommonFolder(sources);
  for (RunTimelines& run : runs) {
    run.distinct = WithoutFolder(
        run.labels.WithKeys([&](Symbol name) { return varying.contains(name); }), folder);
  }
}

void AddTotals(const Summary& summary, std::vector<RunTimelines>& runs) {
  HashMap<Labels, RunTimelines*> by_labels;
  HashSet<Symbol> keys(key::kPartitions.begin(), key::kPartitions.end());
  HashSet<Symbol> metrics;
  for (RunTimelines& run : runs) {
    by_labels[run.labels] = &run;
    for (const auto& [name, value] : run.labels) keys.insert(name);
    for (const auto& [metric, track] : run.metrics) metrics.insert(metric);
  }
  for (const Summary::Group& group : summary.groups) {
    const Summary::Cell& cell = summary.cells[group.cell];
    if (!metrics.contains(cell.metric)) continue;
    Labels labels = summary.scopes[group.scope].labels;
    labels.SetAll(cell.labels);
    labels.KeepKeys([&](Symbol name) { return keys.contains(name); });
    const auto run = by_labels.find(labels);
    if (run == by_labels.end()) continue;
    RunTimelines::Total& total = run->second->totals[cell.metric];
    total.sum += group.aggregate.sum;
    total.count += group.aggregate.count;
    total.estimated |= group.aggregate.estimated;
  }
}

}  // namespace

const Track* RunTimelines::Find(Symbol metric) const {
  const auto found = metrics.find(metric);
  return found == metrics.end() ? nullptr : found->second;
}

const RunTimelines::Total* RunTimelines::TotalOf(Symbol metric) const {
  const auto found = totals.find(metric);
  return found == totals.end() ? nullptr : &found->second;
}

std::optional<RunTimelines::Named> RunTimelines::Main() const {
  const auto filled = [](const Track* track) {
    return track == nullptr ? 0 : std::ranges::count_if(track->buckets, [](const Track::Bucket& b) {
      return b.batches > 0;
    });
  };
  const Track* steps = Find(metric::kStepTime);
  const Track* layers = Find(metric::kLayerTime);
  // Some logs time every layer, but only one whole step in a hundred.
  if (steps != nullptr && 2 * filled(steps) >= filled(layers))
    return Named{metric::kStepTime, steps};
  if (layers != nullptr) return Named{metric::kLayerTime, layers};
  if (metrics.size() == 1) return Named{metrics.begin()->first, metrics.begin()->second};
  return std::nullopt;
}

Labels RunTimelines::Job() const {
  const bool ranked = static_cast<bool>(labels.Get(key::kRank));
  return labels.WithKeys([&](Symbol name) {
    return name != key::kRank && name != key::kDevice && (name != key::kSource || !ranked);
  });
}

std::vector<RunTimelines> TimelinesByRun(const Summary& summary) {
  std::map<std::vector<Labels::Label>, RunTimelines> by_labels;
  for (const Summary::Timeline& timeline : summary.timelines) {
    if (timeline.track.buckets.empty() && !timeline.track.first) continue;
    const Labels labels = timeline.labels.WithKeys([](Symbol name) { return name != key::kKind; });
    std::vector<Labels::Label> sorted(labels.begin(), labels.end());
    std::ranges::sort(sorted);
    RunTimelines& run = by_labels[sorted];
    run.labels = labels;
    if (const Symbol kind = timeline.labels.Get(key::kKind); !kind) {
      run.metrics[timeline.metric] = &timeline.track;
    } else if (timeline.metric == metric::kLayerTime) {
      run.kinds[kind] = &timeline.track;
    }
  }
  std::vector<RunTimelines> runs;
  runs.reserve(by_labels.size());
  for (auto& [sorted, run] : by_labels) runs.push_back(std::move(run));
  NameDistinctly(runs, summary.sources);
  AddTotals(summary, runs);
  return runs;
}

std::vector<const RunTimelines*> RunsToJudge(const std::vector<RunTimelines>& runs) {
  constexpr std::int64_t kFewestBatches = 5;
  const auto evaluates = [](const RunTimelines& run) {
    return IsEvaluation(run.labels.Get(key::kPhase));
  };
  const bool only_evaluation = std::ranges::all_of(runs, evaluates);
  std::vector<const RunTimelines*> judged;
  for (const RunTimelines& run : runs) {
    const auto main = run.Main();
    if (main && BatchesIn(*main->track) >= kFewestBatches && (only_evaluation || !evaluates(run)))
      judged.push_back(&run);
  }
  return judged;
}

std::int64_t BatchesIn(const Track& track) {
  std::int64_t batches = track.first ? 1 : 0;
  for (const Track::Bucket& bucket : track.buckets) batches += bucket.batches;
  return batches;
}

std::optional<double> MeanPerBatch(const Track& track) {
  Track::Bucket all;
  for (const Track::Bucket& bucket : track.buckets) {
    all.sum += bucket.sum;
    all.batches += bucket.batches;
  }
  return all.batches > 0 ? std::optional(all.mean()) : std::nullopt;
}

}  // namespace batchtime
