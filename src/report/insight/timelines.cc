#include "report/insight/timelines.h"

#include <algorithm>

#include "sample/vocabulary.h"

namespace batchtime {

const Track* Course::Find(Symbol metric) const {
  const auto found = metrics.find(metric);
  return found == metrics.end() ? nullptr : found->second;
}

std::optional<std::pair<Symbol, const Track*>> Course::Main() const {
  const auto filled = [](const Track* track) {
    return track == nullptr ? 0 : std::ranges::count_if(track->buckets, [](const Track::Bucket& b) {
      return b.batches > 0;
    });
  };
  const Track* steps = Find(metric::kStepTime);
  const Track* layers = Find(metric::kLayerTime);
  // Some logs time every layer, but only one whole step in a hundred.
  if (steps != nullptr && 2 * filled(steps) >= filled(layers))
    return std::pair(metric::kStepTime, steps);
  if (layers != nullptr) return std::pair(metric::kLayerTime, layers);
  if (metrics.size() == 1) return *metrics.begin();
  return std::nullopt;
}

std::vector<Course> CoursesOf(const Summary& summary) {
  std::map<std::vector<Labels::Label>, Course> by_labels;
  for (const Summary::Timeline& timeline : summary.timelines) {
    if (timeline.track.buckets.empty() && !timeline.track.first) continue;
    const Labels labels = timeline.labels.WithKeys([](Symbol name) { return name != key::kKind; });
    std::vector<Labels::Label> sorted(labels.begin(), labels.end());
    std::ranges::sort(sorted);
    Course& course = by_labels[sorted];
    course.labels = labels;
    if (const Symbol kind = timeline.labels.Get(key::kKind); !kind) {
      course.metrics[timeline.metric] = &timeline.track;
    } else if (timeline.metric == metric::kLayerTime) {
      course.kinds[kind] = &timeline.track;
    }
  }
  std::vector<Course> courses;
  HashSet<Symbol> varying;
  for (auto& [sorted, course] : by_labels) {
    const Labels& own = courses.emplace_back(std::move(course)).labels;
    const Labels& first = courses.front().labels;
    for (const Labels* labels : {&first, &own}) {
      for (const auto& [name, value] : *labels) {
        if (first.Get(name) != own.Get(name)) varying.insert(name);
      }
    }
  }
  for (Course& course : courses)
    course.distinct = course.labels.WithKeys([&](Symbol name) { return varying.contains(name); });
  return courses;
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
