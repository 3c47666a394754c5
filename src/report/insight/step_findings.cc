#include "report/insight/step_findings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "report/compare/statistics.h"
#include "report/insight/phrases.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

constexpr double kDataShare = 0.25;
constexpr double kWarmUpFactor = 2;
constexpr double kOutlierFactor = 2;
constexpr double kOutlierDeviations = 10;
constexpr double kSlowRankFactor = 1.1;
constexpr double kDriftFactor = 1.1;
constexpr double kDriftP = 0.001;
constexpr double kUnattributedShare = 0.15;

using MaybeFinding = std::optional<Finding>;
using RunList = std::vector<const RunTimelines*>;

std::vector<double> BucketMeans(const Track& track) {
  std::vector<double> means;
  for (const Track::Bucket& bucket : track.buckets) {
    if (bucket.batches > 0) means.push_back(bucket.mean());
  }
  return means;
}

/// Zero where too few batches were seen to say what is usual.
double UsualBatch(const Track& track) {
  const std::vector<double> means = BucketMeans(track);
  return means.size() < 3 ? 0 : Median(means);
}

/// The first batch of a later run holds the restart.
bool IsRestart(const RunTimelines& run) { return run.labels.Get(key::kRun).integer() > 1; }

MaybeFinding DataWait(const RunTimelines& run) {
  const RunTimelines::Total* wait = run.TotalOf(metric::kDataTime);
  const RunTimelines::Total* step = run.TotalOf(metric::kStepTime);
  if (wait == nullptr || step == nullptr || step->sum <= Decimal()) return std::nullopt;
  const double lost = wait->sum.ToDouble();
  const double share = lost / step->sum.ToDouble();
  // A wait that lies all in the first batch is warm-up.
  const Track* waits = run.Find(metric::kDataTime);
  const double first = waits != nullptr && waits->first ? waits->first->sum : 0;
  if (share < kDataShare || share > 1 || first > lost / 2) return std::nullopt;
  return Finding{
      lost,
      fmt::format("Waiting for data {} {} of the step; a loader that kept up would save up to {} "
                  "of {}",
                  share > 0.5 ? "dominates: it takes" : "takes", SayShare(wait->sum, step->sum),
                  SayDuration(lost), SayDuration(step->sum.ToDouble())),
      "-m data_time --by batch --sort mean --top 10"};
}

MaybeFinding WarmUp(const RunTimelines& run) {
  const auto [metric, track] = *run.Main();
  const double usual = UsualBatch(*track);
  if (!track->first || IsRestart(run) || usual <= 0 || track->first->sum < kWarmUpFactor * usual)
    return std::nullopt;
  const double first = track->first->sum;
  return Finding{
      first - usual,
      fmt::format("The first batch looks like warm-up: it takes {}, {:.1f} times the usual {}",
                  SayDuration(first), first / usual, SayDuration(usual)),
      "--skip 1"};
}

MaybeFinding Drift(const RunTimelines& run) {
  const Track& track = *run.Main()->track;
  const std::vector<double> means = BucketMeans(track);
  const std::ptrdiff_t third = std::ssize(means) / 3;
  const std::vector<double> early(means.begin(), means.begin() + third);
  const std::vector<double> late(means.end() - third, means.end());
  if (MannWhitney(early, late).value_or(1) > kDriftP) return std::nullopt;
  const double before = Median(early);
  const double after = Median(late);
  if (before <= 0 || after < kDriftFactor * before) return std::nullopt;
  const double lost = (after - before) / 2 * static_cast<double>(BatchesIn(track));
  return Finding{lost,
                 fmt::format("Steps get slower over time, from {} in the first third to {} in "
                             "the last, which costs about {}",
                             SayDuration(before), SayDuration(after), SayDuration(lost))};
}

MaybeFinding Unattributed(const RunTimelines& run) {
  const Track* layers = run.Find(metric::kLayerTime);
  const Track* steps = run.Find(metric::kStepTime);
  // Means, since a log may time the layers of more batches than it times whole.
  const std::optional<double> in_layers = layers != nullptr ? MeanPerBatch(*layers) : std::nullopt;
  const std::optional<double> step = steps != nullptr ? MeanPerBatch(*steps) : std::nullopt;
  if (!in_layers || !step || *in_layers >= (1 - kUnattributedShare) * *step) return std::nullopt;
  const double outside = *step - *in_layers;
  return Finding{outside * static_cast<double>(BatchesIn(*layers)),
                 fmt::format("{} of the step is in no layer: {} per batch after the first",
                             SayPercent(outside / *step), SayDuration(outside))};
}

/// The worst case, with where it is and how many others there are.
MaybeFinding Worst(const RunList& runs, MaybeFinding (*look)(const RunTimelines&)) {
  MaybeFinding worst;
  const RunTimelines* where = nullptr;
  std::int64_t cases = 0;
  for (const RunTimelines* run : runs) {
    MaybeFinding finding = look(*run);
    cases += finding ? 1 : 0;
    if (!finding || (worst && finding->at_stake <= worst->at_stake)) continue;
    worst = std::move(finding);
    where = run;
  }
  if (!worst) return worst;
  const std::string others = cases == 1 ? "" : fmt::format("the worst of {} cases", cases);
  worst->sentence += SayWhere(where->distinct, others);
  return worst;
}

struct SlowBatch {
  const RunTimelines* run;
  BatchId batch_id;
  double time;
  double usual;
  bool restarts = false;

  double excess() const { return time - usual; }
};

std::vector<SlowBatch> SlowBatchesOf(const RunTimelines& run) {
  constexpr std::size_t kFewestBuckets = 8;
  const Track& track = *run.Main()->track;
  const double usual = UsualBatch(track);
  std::vector<SlowBatch> slow;
  if (usual <= 0) return slow;
  if (IsRestart(run) && track.first && track.first->sum >= kWarmUpFactor * usual)
    slow.push_back({&run, track.first->peak_at, track.first->sum, usual, true});

  // Peaks are judged against peaks, since a bucket of many batches always holds a slow one.
  std::vector<double> peaks;
  for (const Track::Bucket& bucket : track.buckets) {
    if (bucket.batches > 0) peaks.push_back(bucket.peak);
  }
  if (peaks.size() < kFewestBuckets) return slow;
  const double usual_peak = Median(peaks);
  for (double& peak : peaks) peak = std::abs(peak - usual_peak);
  const double bound =
      std::max(kOutlierFactor * usual, usual_peak + kOutlierDeviations * Median(peaks));
  for (const Track::Bucket& bucket : track.buckets) {
    if (bucket.batches > 0 && bucket.peak > bound)
      slow.push_back({&run, bucket.peak_at, bucket.peak, usual});
  }
  return slow;
}

/// The slowest first. A batch that held up several ranks is listed once.
std::vector<SlowBatch> SlowBatchesOf(const RunList& runs) {
  std::vector<SlowBatch> slow;
  for (const RunTimelines* run : runs) std::ranges::copy(SlowBatchesOf(*run), back_inserter(slow));
  std::ranges::stable_sort(slow, std::greater(), &SlowBatch::excess);
  HashSet<Labels> seen;
  std::erase_if(slow, [&](const SlowBatch& batch) {
    Labels identity = batch.run->Job();
    identity.SetAll({{key::kEpoch, batch.batch_id.epoch},
                     {key::kBatch, Symbol::Integer(batch.batch_id.batch)}});
    return !seen.insert(std::move(identity)).second;
  });
  return slow;
}

MaybeFinding Outliers(const RunList& runs) {
  constexpr std::size_t kMostNamed = 3;
  std::vector<SlowBatch> slow = SlowBatchesOf(runs);
  if (slow.empty()) return std::nullopt;
  double lost = 0;
  for (const SlowBatch& batch : slow) lost += batch.excess();

  // Each run's worst batch is named before any run's second.
  HashSet<Labels> jobs;
  std::vector<SlowBatch> in_turn;
  std::vector<SlowBatch> later;
  for (const SlowBatch& batch : slow)
    (jobs.insert(batch.run->Job()).second ? in_turn : later).push_back(batch);
  in_turn.insert(in_turn.end(), later.begin(), later.end());
  std::vector<std::string> named;
  for (const SlowBatch& batch : std::span(in_turn).first(std::min(kMostNamed, slow.size()))) {
    const std::string where = SayLabels(batch.run->distinct);
    named.push_back(fmt::format("{} ({}{}{}{})", SayBatch(batch.batch_id), SayDuration(batch.time),
                                where.empty() ? "" : ", ", where,
                                batch.restarts ? ", after a restart" : ""));
  }
  return Finding{
      lost,
      fmt::format(
          "Slow batches cost {}{} beyond the usual {} each: {}{}",
          slow.size() > 1 ? "at least " : "", SayDuration(lost), SayDuration(slow[0].usual),
          fmt::join(named, ", "),
          slow.size() > kMostNamed ? fmt::format(" and {} more", slow.size() - kMostNamed) : ""),
      fmt::format("-m {} --by batch --sort mean --top 10", slow[0].run->Main()->metric.str())};
}

MaybeFinding SlowRank(const RunList& runs) {
  struct RankPace {
    double mean;
    const RunTimelines* run;
  };
  HashMap<Labels, std::size_t> job_ids;
  std::vector<std::vector<RankPace>> jobs;
  for (const RunTimelines* run : runs) {
    const auto [metric, track] = *run->Main();
    const RunTimelines::Total* total = run->TotalOf(metric);
    if (total == nullptr || !run->labels.Get(key::kRank)) continue;
    Labels job = run->Job();
    job.Set(key::kMetric, metric);
    const std::size_t id = job_ids.try_emplace(job, jobs.size()).first->second;
    jobs.resize(std::max(jobs.size(), id + 1));
    jobs[id].push_back({total->sum.ToDouble() / static_cast<double>(BatchesIn(*track)), run});
  }
  MaybeFinding worst;
  for (std::vector<RankPace>& ranks : jobs) {
    std::ranges::stable_sort(ranks, {}, &RankPace::mean);
    const auto [slowest, run] = ranks.back();
    const auto [metric, track] = *run->Main();
    const double usual = ranks[(ranks.size() - 1) / 2].mean;
    const double lost = (slowest - usual) * static_cast<double>(BatchesIn(*track));
    const Symbol rank = run->labels.Get(key::kRank);
    if (usual <= 0 || slowest < kSlowRankFactor * usual ||
        rank == ranks[0].run->labels.Get(key::kRank) || (worst && lost <= worst->at_stake)) {
      continue;
    }
    worst = Finding{lost,
                    fmt::format("Rank {} is slowest: {} per batch, {} above the median rank, which "
                                "costs {}",
                                rank.str(), SayDuration(slowest), SayPercent(slowest / usual - 1),
                                SayDuration(lost)),
                    fmt::format("-m {} --by rank --stats sum,per_batch", metric.str())};
  }
  return worst;
}

}  // namespace

std::vector<Finding> StepFindings(const std::vector<RunTimelines>& runs) {
  const RunList judged = RunsToJudge(runs);
  std::vector<Finding> findings;
  for (const MaybeFinding& finding :
       {Worst(judged, DataWait), Worst(judged, WarmUp), Outliers(judged), SlowRank(judged),
        Worst(judged, Drift), Worst(judged, Unattributed)}) {
    if (finding) findings.push_back(*finding);
  }
  return findings;
}

}  // namespace batchtime
