#include "aggregate/batch_ledger.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "sample/batch_numbering.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

// Enough for a test of noise in each group, and for a chart's width in each timeline.
constexpr std::size_t kGroupBuckets = 64;
constexpr std::size_t kTimelineBuckets = 400;

/// Findings look at the step, its wait and its layers, or at all there is in a simple format.
bool HasTimeline(const Series& series, const AggregationPlan& plan) {
  const Schema& schema = *plan.parser.schema;
  const Metric* metric = schema.FindMetric(series.metric);
  if (!plan.keep.timelines || series.dimension != dimension::kTime ||
      (metric != nullptr && !metric->partition.empty()))
    return false;
  return plan.keep.kind_timelines || schema.metrics.size() <= 2 ||
         Contains(std::array{metric::kStepTime, metric::kDataTime, metric::kLayerTime},
                  series.metric);
}

}  // namespace

BatchLedger::StreamState& BatchLedger::MoveTo(const Context& context) {
  if (context.stream >= streams_.size()) streams_.resize(context.stream + 1);
  StreamState& stream = streams_[context.stream];
  if (stream.labels == context.labels) return stream;
  const AggregationPlan& plan = *table_.MoveTo(context).plan;
  stream.labels = context.labels;
  stream.recent.clear();
  stream.epoch = context.labels->Get(key::kEpoch);
  Labels run = context.labels->WithKeys([&](Symbol name) { return plan.IsPartition(name); });
  stream.run = runs_.try_emplace(std::move(run), runs_.size()).first->second;
  return stream;
}

Track* BatchLedger::TimelineOf(Symbol metric, const Labels& labels) {
  Track*& track = timelines_[{metric, labels}];
  if (track != nullptr) return track;
  std::deque<Summary::Timeline>& timelines = table_.summary().timelines;
  return track =
             &timelines.emplace_back(Summary::Timeline{metric, labels, {kTimelineBuckets}}).track;
}

BatchLedger::Account& BatchLedger::FindAccount(const StreamState& stream,
                                               const AggregationPlan& plan, const Sample* total) {
  Account*& account = account_of_[{stream.run, total != nullptr ? total->digest() : Digest()}];
  if (account != nullptr) return *account;
  account = &accounts_.emplace_back(
      Account{total != nullptr ? total->MakeSeries() : Series(), stream.run, &plan});
  const Series& series = account->series;
  if (!HasTimeline(series, plan)) return *account;
  Labels labels = *stream.labels;
  labels.SetAll(series.labels);
  labels.KeepKeys([&](Symbol name) { return plan.IsPartition(name); });
  account->timeline = TimelineOf(series.metric, labels);
  if (const Symbol kind = series.labels.Get(key::kKind); kind && plan.keep.kind_timelines) {
    labels.Set(key::kKind, kind);
    account->kind_timeline = TimelineOf(series.metric, labels);
  }
  return *account;
}

inline BatchLedger::Account& BatchLedger::AccountOf(StreamState& stream,
                                                    const AggregationPlan& plan,
                                                    const Sample* total, std::size_t position) {
  if (position >= stream.recent.size()) stream.recent.resize(position + 1);
  auto& [source, account] = stream.recent[position];
  const SeriesSource* wanted = total != nullptr ? total->source : nullptr;
  if (account == nullptr || source != wanted) account = &FindAccount(stream, plan, total);
  source = wanted;
  return *account;
}

void BatchLedger::Count(const Entry& entry, std::int64_t ordinal) {
  Account& account = *entry.account;
  Summary::Scope& scope = table_.summary().scopes[entry.scope];
  if (account.scope != entry.scope) {
    account.scope = entry.scope;
    account.tally = scope.TallyIndex(account.series.metric);
    if (account.series.metric && account.plan->has_group_tracks())
      account.group = &table_.GroupOf(entry.scope, account.series);
  }
  scope.tallies[account.tally].Count(ordinal, entry.span);
  for (Track* timeline : {account.timeline, account.kind_timeline}) {
    if (timeline != nullptr) timeline->Add(ordinal, entry.span, entry.total, entry.batch);
  }
  if (account.group == nullptr) return;
  std::optional<Track>& track = account.group->MakeDetails().track;
  if (!track) track = Track{kGroupBuckets};
  track->Add(ordinal, entry.span, entry.total, entry.batch);
}

/// Also joins the entries of one account and batch, so that memory follows batches and not rows.
void BatchLedger::SortUnordered() {
  const auto place = [](const Entry& entry) {
    return std::tuple(entry.account->run, entry.batch.epoch, entry.batch.batch, -entry.span,
                      entry.account, entry.scope);
  };
  std::ranges::sort(unordered_, {}, place);
  sorted_ = 0;
  for (const Entry& entry : unordered_) {
    if (sorted_ > 0 && place(unordered_[sorted_ - 1]) == place(entry)) {
      unordered_[sorted_ - 1].total += entry.total;
    } else {
      unordered_[sorted_++] = entry;
    }
  }
  unordered_.resize(sorted_);
}

void BatchLedger::Post(const Entry& entry, const Context& context) {
  constexpr std::size_t kWorthSorting = 100'000;
  if (context.ordered) return Count(entry, context.ordinal);
  unordered_.push_back(entry);
  if (unordered_.size() > kWorthSorting + 2 * sorted_) SortUnordered();
}

void BatchLedger::Settle(StreamState& stream, bool complete) {
  for (Entry& entry : stream.entries) {
    entry.account->open = false;
    entry.total = entry.account->timeline != nullptr || entry.account->plan->keep.tracks
                      ? entry.account->total.ToDouble()
                      : 0;
    if (complete) Post(entry, stream.context);
  }
  stream.entries.clear();
}

void BatchLedger::Add(const SampleBlock& totals) {
  for (const SampleBlock::Segment& segment : totals.segments()) {
    const Context& context = segment.context;
    StreamState& stream = MoveTo(context);
    GroupTable::Position& position = table_.MoveTo(context);
    std::size_t next = 1;
    const auto entry_of = [&](const Sample* total) {
      return Entry{&AccountOf(stream, *position.plan, total, total != nullptr ? next++ : 0),
                   table_.ScopeOf(position),
                   {stream.epoch, *context.batch},
                   total != nullptr ? total->span : 1,
                   0};
    };
    const auto open = [&] {
      if (stream.context == context) return;
      Settle(stream, true);
      if (stream.context.labels != context.labels) stream.context = context;
      stream.context.batch = context.batch;
      stream.context.ordinal = context.ordinal;
    };
    for (const Sample& total : totals.SamplesOf(segment)) {
      Entry entry = entry_of(&total);
      if (total.span > 1) {
        entry.total = total.total->ToDouble();
        Post(entry, context);
        continue;
      }
      open();
      if (std::exchange(entry.account->open, true)) {
        entry.account->total += *total.total;
      } else {
        entry.account->total = *total.total;
        stream.entries.push_back(entry);
      }
    }
    if (segment.end == BatchEnd::kNone) continue;
    open();
    Settle(stream, segment.end == BatchEnd::kComplete);
    segment.end == BatchEnd::kComplete ? Post(entry_of(nullptr), context)
                                       : table_.SetAside(cut_.emplace_back(context));
  }
}

std::vector<Context> BatchLedger::EndSource() {
  for (StreamState& stream : streams_) Settle(stream, true);
  SortUnordered();
  std::vector<BatchNumbering> numberings(runs_.size());
  for (const Entry& entry : unordered_) {
    Count(entry,
          numberings[entry.account->run].Next(entry.batch.epoch, entry.batch.batch, entry.span));
  }
  unordered_ = {};
  sorted_ = 0;
  streams_.clear();
  runs_.clear();
  accounts_.clear();
  account_of_.clear();
  timelines_.clear();
  return std::exchange(cut_, {});
}

}  // namespace batchtime
