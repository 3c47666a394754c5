#include "report/compare/warm_up.h"

#include <algorithm>
#include <limits>

#include "query/rates.h"
#include "report/compare/statistics.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

constexpr double kStillSlow = 1.5;        // Times the usual batch.
constexpr double kStillFading = 1.25;     // Times the batch before. A later jump is a stall.
constexpr std::size_t kLongestShare = 4;  // Warm-up is at most a quarter of a run.
constexpr std::int64_t kWholeRun = std::numeric_limits<std::int64_t>::max();

std::int64_t EndOfBucket(const Track& track, std::int64_t index) {
  return (track.base + index + 1) << track.shift;
}

/// The batches before `ordinal`, as far as whole buckets hold them.
Track::Bucket PartBefore(const Track& track, std::int64_t ordinal) {
  Track::Bucket part = ordinal > 0 ? track.first.value_or(Track::Bucket()) : Track::Bucket();
  for (std::int64_t i = 0; i < std::ssize(track.buckets) && EndOfBucket(track, i) <= ordinal; ++i) {
    part.sum += track.buckets[i].sum;
    part.batches += track.buckets[i].batches;
  }
  return part;
}

/// The ordinal of the first batch after the warm-up. If a printed mean covers the first batch, all
/// of its batches count as warm-up.
std::int64_t EndOfWarmUp(const Track& track, bool is_rate, bool only_if_slow) {
  std::vector<double> means;
  std::vector<std::int64_t> ends;
  if (track.first) {
    means.push_back(track.first->mean());
    ends.push_back(1);
  }
  for (std::int64_t i = 0; i < std::ssize(track.buckets); ++i) {
    if (track.buckets[i].batches == 0) continue;
    means.push_back(track.buckets[i].mean());
    ends.push_back(EndOfBucket(track, i));
  }
  if (means.size() < 2 || (!track.first && track.base > 0)) return 0;
  for (std::size_t i = 0; is_rate && i < means.size(); ++i)
    means[i] = means[i] > 0 ? 1 / means[i] : std::numeric_limits<double>::max();
  const double slow = kStillSlow * Median({means.begin() + std::ssize(means) / 2, means.end()});
  if (only_if_slow && means.front() <= slow) return 0;
  std::size_t length = 1;
  while (length < means.size() / kLongestShare && means[length - 1] > slow &&
         means[length] > slow && means[length] <= kStillFading * means[length - 1])
    ++length;
  return ends[length - 1];
}

Track* TrackOf(Summary::Group& group) {
  const auto& details = group.aggregate.details;
  return details && details->track ? &*details->track : nullptr;
}

template <typename Key>
void MergeInto(HashMap<Key, Track>& tracks, const Key& key, const Track& more) {
  const auto [entry, added] = tracks.try_emplace(key, more);
  if (!added) entry->second.Merge(more);
}

/// A double holds 15 digits, so this gives back the decimal that went into a track.
Decimal DecimalOf(double sum) {
  constexpr int kDigitsKept = 14;
  return Decimal::Approximate(sum).WithSignificantDigits(kDigitsKept);
}

void CutBefore(Aggregate& aggregate, std::int64_t ordinal, bool shows_mean) {
  Track& track = *aggregate.details->track;
  const Track::Bucket cut = PartBefore(track, ordinal);
  if (cut.batches == 0) return;
  const std::int64_t batches = PartBefore(track, kWholeRun).batches;
  const std::int64_t events = aggregate.count - aggregate.details->unbatched_count;
  // A track does not count events, so each batch is taken to have as many as any other.
  aggregate.count -= events / batches * cut.batches + events % batches * cut.batches / batches;
  aggregate.estimated |= shows_mean && events % batches != 0;
  aggregate.sum += -DecimalOf(cut.sum);
  const auto drop = [&](Track::Bucket& bucket) {
    if (Aggregate::Details& kept = *aggregate.details;
        kept.reciprocal_count > 0 && bucket.sum > 0) {
      const std::int64_t dropped = events / batches * bucket.batches;
      kept.reciprocals += -(Decimal(dropped) * Decimal(dropped)).DividedBy(DecimalOf(bucket.sum));
      kept.reciprocal_count -= dropped;
    }
    bucket = {};
  };
  if (track.first) drop(*track.first);
  track.first.reset();
  for (std::int64_t i = 0; i < std::ssize(track.buckets) && EndOfBucket(track, i) <= ordinal; ++i)
    drop(track.buckets[i]);
}

bool ChoosesBatches(const Query& query) {
  const Selection& selection = query.selection;
  return selection.skip > 0 || selection.batches ||
         std::ranges::count(selection.where, key::kBatch, &Filter::key) > 0;
}

/// A stream is one phase of one rank in one run. Its batches may be spread over several scopes.
class WarmUpRemover {
 public:
  WarmUpRemover(Summary& summary, const Query& query) : summary_(summary) {
    HashMap<Labels, std::uint32_t> streams;
    for (const Summary::Scope& scope : summary.scopes) {
      const Labels labels = scope.labels.WithKeys(
          [&](Symbol name) { return key::IsPartition(name) || Contains(query.extra_keys, name); });
      stream_of_scope_.push_back(
          streams.try_emplace(labels, static_cast<std::uint32_t>(streams.size())).first->second);
    }
    ends_.resize(streams.size());
    FindEnds();
  }

  std::int64_t Remove(bool shows_mean) {
    std::vector<std::int64_t> lost_by_scope(summary_.scopes.size());
    for (const auto& [place, track] : by_scope_) {
      const auto [scope, metric] = place;
      const std::int64_t lost = PartBefore(track, EndFor(scope, metric)).batches;
      Uncount(scope, metric, lost);
      lost_by_scope[scope] = std::max(lost_by_scope[scope], lost);
    }
    for (std::uint32_t scope = 0; scope < lost_by_scope.size(); ++scope)
      Uncount(scope, {}, lost_by_scope[scope]);

    std::erase_if(summary_.groups, [&](Summary::Group& group) {
      if (TrackOf(group) == nullptr || group.aggregate.count == 0) return false;
      CutBefore(group.aggregate, EndFor(group.scope, summary_.cells[group.cell].metric),
                shows_mean);
      return group.aggregate.count == 0;
    });
    return lost_by_scope.empty() ? 0 : std::ranges::max(lost_by_scope);
  }

 private:
  using Place = std::pair<std::uint32_t, Symbol>;  // A scope or stream, and a metric.

  /// The stream's largest time decides for all of its metrics, so that their ratios stay right.
  void FindEnds() {
    HashMap<Symbol, Symbol> dimensions;  // By metric.
    for (Summary::Group& group : summary_.groups) {
      const Summary::Cell& cell = summary_.cells[group.cell];
      dimensions.emplace(cell.metric, cell.dimension);
      if (const Track* track = TrackOf(group))
        MergeInto(by_scope_, Place(group.scope, cell.metric), *track);
    }
    for (const auto& [place, track] : by_scope_)
      MergeInto(by_stream_, Place(stream_of_scope_[place.first], place.second), track);

    // A benchmark warms up before it measures, and has few repetitions to spare.
    const bool of_benchmarks = std::ranges::all_of(summary_.Formats(), &Schema::compares_means);
    std::vector<std::tuple<bool, double, Symbol>> largest(ends_.size(), {false, -1, {}});
    for (const auto& [place, track] : by_stream_) {
      const auto [stream, metric] = place;
      const Symbol unit = dimensions.at(metric);
      const std::int64_t end = EndOfWarmUp(track, IsRate(metric, unit), of_benchmarks);
      const std::tuple size(unit == dimension::kTime, PartBefore(track, kWholeRun).sum, metric);
      if (end == 0 || size < largest[stream]) continue;
      largest[stream] = size;
      ends_[stream] = end;
    }
  }

  /// Where a metric's warm-up ends. Zero if it has no samples after that, as the time to compile.
  std::int64_t EndFor(std::uint32_t scope, Symbol metric) const {
    const std::uint32_t stream = stream_of_scope_[scope];
    const Track& track = by_stream_.at({stream, metric});
    const bool goes_on =
        !track.buckets.empty() && EndOfBucket(track, std::ssize(track.buckets) - 1) > ends_[stream];
    return goes_on ? ends_[stream] : 0;
  }

  void Uncount(std::uint32_t scope, Symbol metric, std::int64_t batches) {
    if (batches == 0) return;
    Summary::Scope& counted = summary_.scopes[scope];
    Summary::Tally& tally = counted.tallies[counted.TallyIndex(metric)];
    tally.batches = std::max<std::int64_t>(0, tally.batches - batches);
  }

  Summary& summary_;
  std::vector<std::uint32_t> stream_of_scope_;
  std::vector<std::int64_t> ends_;  // By stream.
  HashMap<Place, Track> by_scope_;
  HashMap<Place, Track> by_stream_;
};

}  // namespace

std::int64_t LeaveOutWarmUp(Summary& summary, const Query& query) {
  const Stat::Kind stat =
      query.view.stats.empty() ? Stat::Kind::kPerBatch : query.view.stats.front().kind;
  const bool is_average =
      stat == Stat::Kind::kPerBatch || stat == Stat::Kind::kMean || stat == Stat::Kind::kShare;
  if (ChoosesBatches(query) || !is_average) return 0;
  return WarmUpRemover(summary, query).Remove(stat == Stat::Kind::kMean);
}

}  // namespace batchtime
