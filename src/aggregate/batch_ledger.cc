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

/// Whether the first part's `totals` are of the same batches, which get no more. The second part,
/// whose totals begin at `next`, may show that too, as among printed means that were held back.
bool IsWhole(std::span<const BatchTotals::Part> parts, std::span<const BatchTotals::Total> totals,
             const BatchTotals::Total* next) {
  for (std::size_t i = 1; i < totals.size(); ++i) {
    if (totals[i].span != totals[0].span) return false;
  }
  if (parts[0].end != BatchEnd::kNone) return parts[0].end == BatchEnd::kComplete;
  return parts.size() > 1 && parts[1].batch != parts[0].batch &&
         (parts[1].totals == 0 || next->span == 1);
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
  if (position >= stream.recent.size()) [[unlikely]]
    stream.recent.resize(position + 1);
  auto& [source, account] = stream.recent[position];
  if (account == nullptr || source != series) [[unlikely]] {
    account = &FindAccount(stream, plan, series);
    source = series;
  }
  return *account;
}

void BatchLedger::EnterScope(Account& account, std::uint32_t scope) {
  const bool had_scope = account.counted_in != nullptr;
  account.scope = scope;
  account.counted_in = &table_.summary().scopes[scope];
  account.tally_index = account.counted_in->TallyIndex(account.series.metric);
  if (!account.series.metric || !account.plan->has_group_tracks()) return;
  std::optional<Track>& track = table_.GroupOf(scope, account.series).MakeDetails().track;
  if (!track) track = Track{kGroupBuckets};
  if (had_scope) account.tracks.pop_back();
  account.tracks.push_back(&*track);
}

[[gnu::always_inline]] inline void BatchLedger::Count(const Entry& entry, std::int64_t ordinal) {
  Account& account = *entry.account;
  if (account.scope != entry.scope) [[unlikely]]
    EnterScope(account, entry.scope);
  account.tally().Count(ordinal, entry.span);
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

inline void BatchLedger::Post(const Entry& entry, const Context& context) {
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

void BatchLedger::AddToOpenBatch(StreamState& stream, const Context& context, Entry entry,
                                 const Decimal& value) {
  if (!stream.entries.empty() && stream.context != context) Settle(stream, true);
  stream.context = context;
  if (std::exchange(entry.account->open, true)) {
    entry.account->total += value;
  } else {
    entry.account->total = value;
    stream.entries.Add(entry);
  }
}

[[gnu::noinline]] void BatchLedger::AddPiece(StreamState& stream, const Context& context,
                                             BatchEnd end,
                                             std::span<const BatchTotals::Total> totals) {
  GroupTable::Position& position = table_.MoveTo(context);
  const auto entry = [&](const ReadySeries* series, std::size_t place, std::int64_t span,
                         double total) {
    return Entry{&AccountOf(stream, *position.plan, series, place),
                 table_.ScopeOf(position),
                 {context.epoch, *context.batch},
                 span,
                 total};
  };
  std::size_t place = 0;
  for (const auto& [series, value, span] : totals) {
    span > 1 ? Post(entry(series, ++place, span, value->ToDouble()), context)
             : AddToOpenBatch(stream, context, entry(series, ++place, 1, 0), *value);
  }
  if (end == BatchEnd::kNone) return;
  Settle(stream, end == BatchEnd::kComplete || stream.context != context);
  end == BatchEnd::kComplete ? Post(entry(nullptr, 0, 1, 0), context)
                             : table_.SetAside(cut_.emplace_back(context));
}

[[gnu::noinline]] void BatchLedger::AddStreak(const BatchTotals::Strand& strand,
                                              std::span<const BatchTotals::Column> columns,
                                              const Track::Step*& next) {
  const Context& before = strand.context;
  GroupTable::Position& position = table_.MoveTo(before);
  StreamState& stream = MoveTo(before, *position.plan);
  const std::uint32_t scope = table_.ScopeOf(position);
  const auto account_of = [&](const ReadySeries* series, std::size_t place) -> Account& {
    Account& account = AccountOf(stream, *position.plan, series, place);
    if (account.scope != scope) EnterScope(account, scope);
    return account;
  };
  if (strand.ended.length > 0 || next->span == 1 || next->ordinal > stream.context.ordinal)
    Settle(stream, true);
  std::size_t place = 0;
  for (const auto& [series, count] : columns) {
    const std::span steps(std::exchange(next, next + count), count);
    const Account& account = account_of(series, ++place);
    account.tally().CountEach(steps);
    for (Track* track : account.tracks)
      track->AddEach(steps, {before.epoch, *before.batch - before.ordinal});
  }
  if (strand.ended.length > 0)
    account_of(nullptr, 0).tally().CountEach(before.ordinal, strand.ended);
}

inline void BatchLedger::AddStrand(const Context& shared, std::span<const BatchTotals::Part> parts,
                                   const BatchTotals::Total*& next) {
  GroupTable::Position& position = table_.MoveTo(shared);
  const AggregationPlan& plan = *position.plan;
  StreamState& stream = MoveTo(shared, plan);
  const std::uint32_t scope = table_.ScopeOf(position);
  Account& of_batches = AccountOf(stream, plan, nullptr, 0);
  for (; !parts.empty(); parts = parts.subspan(1)) {
    const BatchTotals::Part& part = parts.front();
    const std::span totals(std::exchange(next, next + part.totals), part.totals);
    const auto context = [&] { return shared.AtBatch(part.batch, part.ordinal); };
    // Most batches come in one part, and need no adding up.
    const bool is_whole = shared.ordered && IsWhole(parts, totals, next);
    if (!stream.entries.empty() && !totals.empty() && stream.context != context() &&
        (totals[0].span == 1 || part.ordinal > stream.context.ordinal))
      Settle(stream, true);
    if (!is_whole || !stream.entries.empty()) {
      AddPiece(stream, context(), part.end, totals);
    } else {
      const BatchId batch{shared.epoch, part.batch};
      std::size_t place = 0;
      for (const BatchTotals::Total& total : totals) {
        Count({&AccountOf(stream, plan, total.series, ++place), scope, batch, total.span,
               total.value->ToDouble()},
              part.ordinal);
      }
      if (part.end == BatchEnd::kComplete) Count({&of_batches, scope, batch, 1, 0}, part.ordinal);
    }
  }
}

void BatchLedger::Add(const BatchTotals& totals) {
  const BatchTotals::Total* total = totals.totals.items().data();
  const BatchTotals::Column* column = totals.columns.items().data();
  const Track::Step* step = totals.steps.items().data();
  std::size_t first = 0;
  for (const BatchTotals::Strand& strand : totals.strands.items()) {
    const std::span parts = totals.parts.items()
                                .first(strand.parts_end)
                                .subspan(std::exchange(first, strand.parts_end));
    if (!parts.empty()) AddStrand(strand.context, parts, total);
    if (strand.columns > 0 || strand.ended.length > 0)
      AddStreak(strand, {std::exchange(column, column + strand.columns), strand.columns}, step);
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
