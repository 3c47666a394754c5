#include "report/insight/findings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "report/compare/statistics.h"
#include "report/insight/phrases.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

constexpr std::size_t kMostFindings = 5;
// docs/guide.md lists these thresholds.
constexpr double kDataShare = 0.25;
constexpr double kWarmUpFactor = 2;
constexpr double kOutlierFactor = 2;
constexpr double kOutlierDeviations = 10;
constexpr double kSlowRankFactor = 1.1;
constexpr double kDriftFactor = 1.1;
constexpr double kDriftP = 0.001;
constexpr double kUnattributedShare = 0.15;

struct Finding {
  double severity;
  std::string sentence;
};
using MaybeFinding = std::optional<Finding>;

std::vector<double> BucketMeans(const Track& track) {
  std::vector<double> means;
  for (const Track::Bucket& bucket : track.buckets) {
    if (bucket.batches > 0) means.push_back(bucket.mean());
  }
  return means;
}

/// The mean per batch of two metrics of a course.
std::optional<std::pair<double, double>> MeansOf(const Course& course, Symbol part, Symbol whole) {
  if (course.Find(part) == nullptr || course.Find(whole) == nullptr) return std::nullopt;
  const std::optional<double> part_mean = MeanPerBatch(*course.Find(part));
  const std::optional<double> whole_mean = MeanPerBatch(*course.Find(whole));
  if (!part_mean || !whole_mean || *whole_mean <= 0) return std::nullopt;
  return std::pair(*part_mean, *whole_mean);
}

MaybeFinding DataWait(const Course& course) {
  const auto means = MeansOf(course, metric::kDataTime, metric::kStepTime);
  const double share = means ? means->first / means->second : 0;
  if (share < kDataShare || share > 1) return std::nullopt;
  return Finding{share,
                 fmt::format("Waiting for data {} {} of the step, {} of {}, the first batch aside",
                             share > 0.5 ? "dominates: it takes" : "takes", SayPercent(share),
                             SayDuration(means->first), SayDuration(means->second))};
}

MaybeFinding WarmUp(const Course& course) {
  const auto main = course.Main();
  if (!main || !main->second->first || main->second->buckets.empty()) return std::nullopt;
  const Track& track = *main->second;
  const std::vector<double> means = BucketMeans(track);
  const double typical = means.empty() ? 0 : Median(means);
  if (typical <= 0 || track.first->sum < kWarmUpFactor * typical) return std::nullopt;
  const double factor = track.first->sum / typical;
  return Finding{
      factor,
      fmt::format("The first batch looks like warm-up: its {} is {}, {:.1f} times the usual {}; "
                  "--skip 1 leaves it out",
                  main->first.str(), SayDuration(track.first->sum), factor, SayDuration(typical))};
}

MaybeFinding Outliers(const Course& course) {
  constexpr std::size_t kFewestBuckets = 8;
  constexpr std::size_t kMostNamed = 3;
  const auto main = course.Main();
  if (!main) return std::nullopt;
  std::vector<Track::Bucket> buckets = main->second->buckets;
  std::erase_if(buckets, [](const Track::Bucket& bucket) { return bucket.batches == 0; });
  if (buckets.size() < kFewestBuckets) return std::nullopt;
  // Peaks are judged against peaks, since a bucket of many batches always holds a slow one.
  std::vector<double> peaks;
  peaks.reserve(buckets.size());
  for (const Track::Bucket& bucket : buckets) peaks.push_back(bucket.peak);
  const double usual_peak = Median(peaks);
  for (double& peak : peaks) peak = std::abs(peak - usual_peak);
  const double typical = Median(BucketMeans(*main->second));
  const double bound =
      std::max(kOutlierFactor * typical, usual_peak + kOutlierDeviations * Median(peaks));
  std::erase_if(buckets, [&](const Track::Bucket& bucket) { return bucket.peak <= bound; });
  if (buckets.empty() || typical <= 0) return std::nullopt;

  std::ranges::stable_sort(buckets, std::greater(), &Track::Bucket::peak);
  std::vector<std::string> named;
  for (std::size_t i = 0; i < std::min(kMostNamed, buckets.size()); ++i) {
    named.push_back(
        fmt::format("{} ({})", SaySpot(buckets[i].peak_at), SayDuration(buckets[i].peak)));
  }
  return Finding{buckets[0].peak / typical,
                 fmt::format("Outliers against a usual {} of {}: {}{}", main->first.str(),
                             SayDuration(typical), fmt::join(named, ", "),
                             buckets.size() > kMostNamed
                                 ? fmt::format(" and at least {} more", buckets.size() - kMostNamed)
                                 : "")};
}

MaybeFinding Drift(const Course& course) {
  const auto main = course.Main();
  const std::vector<double> means = main ? BucketMeans(*main->second) : std::vector<double>();
  const std::ptrdiff_t third = std::ssize(means) / 3;
  const std::vector<double> early(means.begin(), means.begin() + third);
  const std::vector<double> late(means.end() - third, means.end());
  if (MannWhitney(early, late).value_or(1) > kDriftP || Median(early) <= 0) return std::nullopt;
  const double factor = Median(late) / Median(early);
  if (factor < kDriftFactor) return std::nullopt;
  return Finding{
      factor,
      fmt::format(
          "Steps get slower over time: {} rises {} from {} in the first third to {} in the last",
          main->first.str(), SayPercent(factor - 1), SayDuration(Median(early)),
          SayDuration(Median(late)))};
}

MaybeFinding Unattributed(const Course& course) {
  const auto means = MeansOf(course, metric::kLayerTime, metric::kStepTime);
  const double share = means ? 1 - means->first / means->second : 0;
  if (share < kUnattributedShare) return std::nullopt;
  return Finding{
      share, fmt::format("{} of the step is in no layer: {} of {}", SayPercent(share),
                         SayDuration(means->second - means->first), SayDuration(means->second))};
}

/// The worst case among the courses, with the labels that say where it is.
MaybeFinding Worst(const std::vector<Course>& courses, MaybeFinding (*look)(const Course&)) {
  MaybeFinding worst;
  for (const Course& course : courses) {
    if (courses.size() > 1 && IsEvaluation(course.labels.Get(key::kPhase))) continue;
    MaybeFinding finding = look(course);
    if (!finding || (worst && finding->severity <= worst->severity)) continue;
    if (!course.distinct.empty()) finding->sentence += " (" + SayLabels(course.distinct) + ")";
    worst = std::move(finding);
  }
  return worst;
}

MaybeFinding SlowRank(const std::vector<Course>& courses) {
  HashMap<Labels, std::size_t> job_ids;
  std::vector<std::vector<std::pair<double, const Course*>>> jobs;
  for (const Course& course : courses) {
    const auto main = course.Main();
    const std::optional<double> mean = main ? MeanPerBatch(*main->second) : std::nullopt;
    if (!mean || !course.labels.Get(key::kRank)) continue;
    Labels job = course.labels.WithKeys([](Symbol name) {
      return name != key::kRank && name != key::kSource && name != key::kDevice;
    });
    job.Set(key::kMetric, main->first);
    const std::size_t id = job_ids.try_emplace(job, jobs.size()).first->second;
    jobs.resize(std::max(jobs.size(), id + 1));
    jobs[id].emplace_back(*mean, &course);
  }
  MaybeFinding worst;
  for (auto& ranks : jobs) {
    std::ranges::stable_sort(ranks, {}, [](const auto& rank) { return rank.first; });
    const auto [slowest, course] = ranks.back();
    const double usual = ranks[(ranks.size() - 1) / 2].first;
    const Symbol rank = course->labels.Get(key::kRank);
    if (usual <= 0 || slowest < kSlowRankFactor * usual ||
        rank == ranks[0].second->labels.Get(key::kRank) ||
        (worst && slowest / usual <= worst->severity)) {
      continue;
    }
    worst = Finding{
        slowest / usual,
        fmt::format("Rank {} is slowest: its {} is {} per batch, {} above the median rank's {}",
                    rank.str(), course->Main()->first.str(), SayDuration(slowest),
                    SayPercent(slowest / usual - 1), SayDuration(usual))};
  }
  return worst;
}

}  // namespace

std::vector<std::string> Findings(const std::vector<Course>& courses) {
  std::vector<std::string> sentences;
  for (const MaybeFinding& finding :
       {Worst(courses, DataWait), Worst(courses, WarmUp), Worst(courses, Outliers),
        SlowRank(courses), Worst(courses, Drift), Worst(courses, Unattributed)}) {
    if (finding && sentences.size() < kMostFindings) sentences.push_back(finding->sentence + ".");
  }
  return sentences;
}

}  // namespace batchtime
