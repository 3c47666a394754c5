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

inline BatchLedger::StreamState& BatchLedger::MoveTo(const Context& context,
                                                     const AggregationPlan& plan) {
  if (context.stream >= streams_.size()) streams_.resize(context.stream + 1);
  StreamState& stream = streams_[context.stream];
  if (stream.labels != context.labels || stream.epoch != context.epoch)
    Relabel(stream, context, plan);
  return stream;
}

[[gnu::noinline]] void BatchLedger::Relabel(StreamState& stream, const Context& context,
                                            const AggregationPlan& plan) {
  stream.epoch = context.epoch;
  if (std::exchange(stream.labels, context.labels) == context.labels &&
      !plan.IsPartition(key::kEpoch))
    return;
  stream.recent.clear();
  stream.partition =
      context.LabelsWithEpoch().WithKeys([&](Symbol name) { return plan.IsPartition(name); });
  stream.run = runs_.try_emplace(stream.partition, runs_.size()).first->second;
}

Track* BatchLedger::TimelineOf(Symbol metric, const Labels& labels) {
  Track*& track = timelines_[{metric, labels}];
  if (track != nullptr) return track;
  std::deque<Summary::Timeline>& timelines = table_.summary().timelines;
  return track =
             &timelines.emplace_back(Summary::Timeline{metric, labels, {kTimelineBuckets}}).track;
}

BatchLedger::Account& BatchLedger::FindAccount(const StreamState& stream,
                                               const AggregationPlan& plan,
                                               const ReadySeries* series) {
  Account*& account = account_of_[{stream.run, series != nullptr ? series->DigestOf(0) : Digest()}];
  if (account != nullptr) return *account;
  account = &accounts_.emplace_back(
      Account{series != nullptr ? series->Make(0) : Series(), stream.run, &plan});
  if (series == nullptr || !HasTimeline(*series, plan)) return *account;
  Labels labels = stream.partition;
  labels.SetAll(series->labels);
  labels.KeepKeys([&](Symbol name) { return plan.IsPartition(name); });
  account->tracks.push_back(TimelineOf(series->metric, labels));
  if (const Symbol kind = series->labels.Get(key::kKind); kind && plan.keep.kind_timelines) {
    labels.Set(key::kKind, kind);
    account->tracks.push_back(TimelineOf(series->metric, labels));
  }
  return *account;
}

inline BatchLedger::Account& BatchLedger::AccountOf(StreamState& stream,
                                                    const AggregationPlan& plan,
                                                    const ReadySeries* series,
                                                    std::size_t position) {
  if (position >= stream.recent.size()) stream.recent.resize(position + 1);
  auto& [source, account] = stream.recent[position];
  if (account == nullptr || source != series) {
    account = &FindAccount(stream, plan, series);
    source = series;
  }
  return *account;
}

void BatchLedger::EnterScope(Account& account, std::uint32_t scope) {
  const bool had_scope = std::exchange(account.scope, scope).has_value();
  account.counted_in = &table_.summary().scopes[scope];
  account.tally = account.counted_in->TallyIndex(account.series.metric);
  if (!account.series.metric || !account.plan->has_group_tracks()) return;
  std::optional<Track>& track = table_.GroupOf(scope, account.series).MakeDetails().track;
  if (!track) track = Track{kGroupBuckets};
  if (had_scope) account.tracks.pop_back();
  account.tracks.push_back(&*track);
}

[[gnu::always_inline]] inline void BatchLedger::Count(const Entry& entry, std::int64_t ordinal) {
  Account& account = *entry.account;
  if (account.scope != entry.scope) EnterScope(account, entry.scope);
  account.counted_in->tallies[account.tally].Count(ordinal, entry.span);
  for (Track* track : account.tracks) track->Add(ordinal, entry.span, entry.total, entry.batch);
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

void BatchLedger::Defer(const Entry& entry) {
  constexpr std::size_t kWorthSorting = 100'000;
  unordered_.push_back(entry);
  if (unordered_.size() > kWorthSorting + 2 * sorted_) SortUnordered();
}

[[gnu::always_inline]] inline void BatchLedger::Post(const Entry& entry, const Context& context) {
  context.ordered ? Count(entry, context.ordinal) : Defer(entry);
}

void BatchLedger::Settle(StreamState& stream, bool complete) {
  for (Entry& entry : stream.entries.items()) {
    entry.account->open = false;
    entry.total = entry.account->total.ToDouble();
    if (complete) Post(entry, stream.context);
  }
  stream.entries.Clear();
}

inline void BatchLedger::AddPart(const BatchTotals::Part& part,
                                 std::span<const BatchTotals::Total> totals) {
  const Context& context = part.context;
  GroupTable::Position& position = table_.MoveTo(context);
  const AggregationPlan& plan = *position.plan;
  StreamState& stream = MoveTo(context, plan);
  const auto entry_of = [&, scope = table_.ScopeOf(position)](
                            const ReadySeries* series, std::size_t place, std::int64_t span) {
    return Entry{
        &AccountOf(stream, plan, series, place), scope, {context.epoch, *context.batch}, span, 0};
  };
  const auto leave_other_batch = [&] {
    if (!stream.entries.empty() && stream.context != context) Settle(stream, true);
  };
  // Most batches come in one part, and need no adding up.
  const bool is_whole =
      part.end == BatchEnd::kComplete && stream.entries.empty() &&
      std::ranges::all_of(totals, [](const auto& total) { return total.span == 1; });
  std::size_t place = 0;
  for (const auto& [series, value, span] : totals) {
    Entry entry = entry_of(series, ++place, span);
    if (span > 1 || is_whole) {
      entry.total = value->ToDouble();
      Post(entry, context);
      continue;
    }
    leave_other_batch();
    stream.context = context;
    if (std::exchange(entry.account->open, true)) {
      entry.account->total += *value;
    } else {
      entry.account->total = *value;
      stream.entries.Add(entry);
    }
  }
  if (part.end == BatchEnd::kNone) return;
  leave_other_batch();
  if (!stream.entries.empty()) Settle(stream, part.end == BatchEnd::kComplete);
  part.end == BatchEnd::kComplete ? Post(entry_of(nullptr, 0, 1), context)
                                  : table_.SetAside(cut_.emplace_back(context));
}

void BatchLedger::Add(const BatchTotals& totals) {
  std::size_t first = 0;
  for (const BatchTotals::Part& part : totals.parts.items()) {
    if (part.totals_end > first || part.end != BatchEnd::kNone)
      AddPart(part, totals.totals.items().subspan(first, part.totals_end - first));
    first = part.totals_end;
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
