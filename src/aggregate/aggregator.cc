#include "aggregate/aggregator.h"

#include <algorithm>

#include "sample/series_pool.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

// Enough for a rank test in each group, and for a chart's width in each timeline.
constexpr std::size_t kGroupBuckets = 64;
constexpr std::size_t kTimelineBuckets = 400;

void AddLoose(Aggregate& aggregate, const Decimal& sum, std::int64_t count) {
  aggregate.MakeDetails().loose_sum += sum;
  aggregate.details->loose_count += count;
}

}  // namespace

Aggregator::Aggregator(const Query& query, Keep least, ParserNamed parser_named)
    : query_(query),
      least_(least),
      parser_named_(std::move(parser_named)),
      selector_(query.selection) {}

const Aggregator::Plan& Aggregator::PlanOf(Symbol parser) {
  if (const auto found = plans_.find(parser); found != plans_.end()) return found->second;
  const Summary::UsedParser used = parser_named_(parser);
  summary_.AddParser(used);
  const Schema& schema = *used.schema;
  Plan plan{&schema, query_.NeedsOf(schema), least_, false};
  for (const View& view : query_.ViewsFor(schema)) plan.keep.Include(view);
  // The default report has findings.
  plan.keep.timelines |= query_.uses_sections() && query_.sections.empty();
  plan.keep.batches |= plan.keep.timelines || plan.keep.tracks;
  plan.by_batch = plan.needs.Groups({}, key::kBatch);
  return plans_.emplace(parser, std::move(plan)).first->second;
}

const Aggregator::Route& Aggregator::MakeRoute(const Series& series) {
  if (series.id >= routes_.size()) routes_.resize(series.id + 1);
  Route& route = routes_[series.id];
  route.known = true;
  const Needs& needs = PlanOf(series.parser).needs;
  const auto undecided = needs.Wants(series.metric) ? selector_.Judge(series) : std::nullopt;
  if (!undecided) return route;
  route.cell = cells_.Append(
      {series.parser, series.metric, series.dimension,
       series.labels.WithKeys([&](Symbol name) { return needs.Groups(series.metric, name); })});
  route.undecided = *undecided;
  return route;
}

void Aggregator::MoveTo(Stream& stream, const Context& context) {
  Settle(stream, true);
  const bool relabelled = stream.context.labels != context.labels;
  if (relabelled) {
    stream.context.labels = context.labels;
    stream.epoch = context.labels->Get(key::kEpoch);
    ++stream.labels_serial;
    if (stream.plan == nullptr) stream.plan = &PlanOf(context.labels->Get(key::kParser));
  }
  stream.context.batch = context.batch;
  stream.context.ordinal = context.ordinal;
  if (relabelled || selector_.filters_batch()) stream.verdict = selector_.Judge(context);
  if (relabelled || stream.plan->by_batch) stream.scope = kNone;
}

inline Aggregator::Stream& Aggregator::StreamAt(const Context& context) {
  if (context.stream >= streams_.size()) streams_.resize(context.stream + 1);
  Stream& stream = streams_[context.stream];
  if (stream.context.labels != context.labels || stream.context.batch != context.batch ||
      stream.context.ordinal != context.ordinal) {
    MoveTo(stream, context);
  }
  return stream;
}

std::uint32_t Aggregator::ScopeOf(Stream& stream) {
  if (stream.scope != kNone) return stream.scope;
  Labels labels = stream.context.labels->WithKeys(
      [&](Symbol name) { return stream.plan->needs.Groups({}, name); });
  if (stream.plan->by_batch && stream.context.batch)
    labels.Set(key::kBatch, Symbol::Integer(*stream.context.batch));
  const std::size_t known = summary_.scopes.size();
  CheckGroupLimit(known);
  stream.scope = scopes_.Append({std::move(labels)});
  revisited_.resize(summary_.scopes.size());
  revisited_[stream.scope] = stream.scope < known;
  return stream.scope;
}

Aggregate& Aggregator::GroupOf(std::uint32_t scope, std::uint32_t cell) {
  // Most scopes are one batch or one file, and are never entered again. Their groups need no index.
  if (revisited_[scope]) {
    for (; indexed_groups_ < summary_.groups.size(); ++indexed_groups_) {
      Summary::Group& group = summary_.groups[indexed_groups_];
      groups_[{group.scope, group.cell}] = &group.aggregate;
    }
    if (const auto found = groups_.find({scope, cell}); found != groups_.end())
      return *found->second;
  }
  CheckGroupLimit(summary_.groups.size() + 1);
  return summary_.groups.emplace_back(Summary::Group{scope, cell}).aggregate;
}

void Aggregator::AttachTimelines(Batched& slot, const Stream& stream, const Summary::Cell& cell) {
  slot.labels_serial = stream.labels_serial;
  const Metric* metric = stream.plan->schema->FindMetric(cell.metric);
  if (cell.dimension != dimension::kTime || (metric != nullptr && !metric->partition.empty()))
    return;
  const bool in_findings = stream.plan->schema->metrics.size() <= 2 ||
                           cell.metric == metric::kStepTime || cell.metric == metric::kDataTime ||
                           cell.metric == metric::kLayerTime;
  if (!stream.plan->keep.kind_timelines && !in_findings) return;
  Labels labels = *stream.context.labels;
  labels.SetAll(cell.labels);
  labels.KeepKeys([&](Symbol name) {
    return key::IsPartition(name) || Contains(query_.extra_keys, name) ||
           Contains(stream.plan->schema->partition, name);
  });
  const auto timeline = [&] {
    Track*& track = timelines_[{cell.metric, labels}];
    if (track == nullptr) {
      track = &summary_.timelines
                   .emplace_back(Summary::Timeline{cell.metric, labels, {kTimelineBuckets}})
                   .track;
    }
    return track;
  };
  slot.timeline = timeline();
  if (const Symbol kind = cell.labels.Get(key::kKind); kind && stream.plan->keep.kind_timelines) {
    labels.Set(key::kKind, kind);
    slot.kind_timeline = timeline();
  }
}

void Aggregator::Attach(Stream& stream, std::uint32_t cell) {
  const std::uint32_t scope = ScopeOf(stream);
  Slot& slot = stream.slots[cell];
  if (slot.scope != scope) slot = {&GroupOf(scope, cell), scope};
  const Keep& keep = stream.plan->keep;
  if (!keep.batches) return;
  stream.batched.resize(stream.slots.size());
  Batched& batched = stream.batched[cell];
  batched.tally =
      static_cast<std::uint32_t>(summary_.scopes[scope].TallyIndex(summary_.cells[cell].metric));
  if (keep.timelines && batched.labels_serial != stream.labels_serial)
    AttachTimelines(batched, stream, summary_.cells[cell]);
}

inline const Aggregator::Route& Aggregator::RouteOf(const Series& series) {
  return series.id < routes_.size() && routes_[series.id].known ? routes_[series.id]
                                                                : MakeRoute(series);
}

inline Aggregate* Aggregator::TargetOf(Stream& stream, const Route& route) {
  if ((route.undecided & ~stream.verdict.passed) != 0) return nullptr;
  if (route.cell >= stream.slots.size()) stream.slots.resize(route.cell + 1);
  const Slot& slot = stream.slots[route.cell];
  if (slot.scope != stream.scope || stream.scope == kNone) Attach(stream, route.cell);
  return slot.aggregate;
}

inline void Aggregator::HoldInBatch(Stream& stream, std::uint32_t cell, const Decimal& total,
                                    std::int64_t count) {
  Batched& open = stream.batched[cell];
  if (open.count == 0) {
    stream.touched.push_back(cell);
    open.sum = total;
  } else {
    open.sum += total;
  }
  open.count += count;
}

void Aggregator::AddSelected(const Context& context, const Route& route, const Measure& measure) {
  Stream& stream = StreamAt(context);
  Aggregate* aggregate = TargetOf(stream, route);
  if (aggregate == nullptr) return;
  aggregate->Add(measure.total, measure.count, stream.plan->keep);
  aggregate->estimated |= measure.estimated;
  stream.open = measure.span == 1;

  if (!stream.plan->keep.batches) return;
  if (!context.batch) {
    AddLoose(*aggregate, measure.total, measure.count);
  } else if (measure.span > 1) {
    CountInBatches(stream, route.cell, measure.total, measure.span);
  } else {
    HoldInBatch(stream, route.cell, measure.total, measure.count);
  }
}

// Inlined, since GCC drops a call that does nothing but prefetch.
[[gnu::always_inline]] inline void Aggregator::Prefetch(
    const Stream& stream, std::span<const PlainSample> samples) const {
  const auto slot_of = [&](const PlainSample& sample) {
    const std::uint32_t id = sample.series->id;
    const std::uint32_t cell = id < routes_.size() ? routes_[id].cell : kNone;
    return &stream.slots[std::min<std::size_t>(cell, stream.slots.size() - 1)];
  };
  for (const PlainSample& sample : samples) __builtin_prefetch(slot_of(sample));
  for (const PlainSample& sample : samples) __builtin_prefetch(slot_of(sample)->aggregate);
}

void Aggregator::AddPlain(const Context& context, std::span<const PlainSample> samples) {
  constexpr std::size_t kCellsInCache = 10'000;
  if (selector_.clips() && !selector_.Clip(context, Measure())) return;
  Stream& stream = StreamAt(context);
  const Keep keep = stream.plan->keep;
  stream.open = true;
  if (stream.slots.size() > kCellsInCache) Prefetch(stream, samples);
  for (const PlainSample& sample : samples) {
    const Route& route = RouteOf(*sample.series);
    Aggregate* aggregate = route.cell == kNone ? nullptr : TargetOf(stream, route);
    if (aggregate == nullptr) continue;
    aggregate->Add(*sample.value, 1, keep);
    if (!keep.batches) continue;
    context.batch ? HoldInBatch(stream, route.cell, *sample.value, 1)
                  : AddLoose(*aggregate, *sample.value, 1);
  }
}

void Aggregator::Add(const Context& context, const Series& series, const Measure& measure) {
  const Route& route = RouteOf(series);
  if (route.cell == kNone) return;
  if (!selector_.clips()) return AddSelected(context, route, measure);
  if (const auto clipped = selector_.Clip(context, measure)) {
    AddSelected(clipped->context ? *clipped->context : context, route, clipped->measure);
  }
}

void Aggregator::CountInBatches(const Stream& stream, std::uint32_t cell, const Decimal& total,
                                std::int64_t span) {
  const Context& context = stream.context;
  const Slot& slot = stream.slots[cell];
  const Batched& batched = stream.batched[cell];
  summary_.scopes[slot.scope].tallies[batched.tally].Count(context.ordinal, span);
  const bool tracks = stream.plan->keep.tracks && !stream.plan->by_batch;
  if (!tracks && batched.timeline == nullptr) return;
  const double value = total.ToDouble();
  const Spot spot{stream.epoch, *context.batch};
  for (Track* timeline : {batched.timeline, batched.kind_timeline}) {
    if (timeline != nullptr) timeline->Add(context.ordinal, span, value, spot);
  }
  if (!tracks) return;
  std::optional<Track>& track = slot.aggregate->MakeDetails().track;
  if (!track) track = Track{kGroupBuckets};
  track->Add(context.ordinal, span, value, spot);
}

void Aggregator::Settle(Stream& stream, bool complete) {
  for (const std::uint32_t cell : stream.touched) {
    Batched& open = stream.batched[cell];
    complete ? CountInBatches(stream, cell, open.sum, 1)
             : AddLoose(*stream.slots[cell].aggregate, open.sum, open.count);
    open.count = 0;
  }
  stream.touched.clear();
}

void Aggregator::EndBatch(const Context& context, bool complete) {
  if (context.stream < streams_.size()) streams_[context.stream].open = false;
  if (selector_.clips() && !selector_.Clip(context, Measure())) return;
  Stream& stream = StreamAt(context);
  Settle(stream, complete);
  if (stream.verdict.contradicts) return;
  if (!complete && stream.plan->by_batch) summary_.scopes[ScopeOf(stream)].cut = true;
  if (!complete || !stream.plan->keep.batches) return;
  Summary::Scope& scope = summary_.scopes[ScopeOf(stream)];
  scope.tallies[scope.TallyIndex({})].Count(context.ordinal, 1);
}

void Aggregator::Pause() {
  if (on_pause) on_pause();
}

bool Aggregator::IsOpen(std::uint32_t scope) const {
  return std::ranges::any_of(
      streams_, [&](const Stream& stream) { return stream.open && stream.scope == scope; });
}

void Aggregator::EndSource() {
  for (Stream& stream : streams_) Settle(stream, true);
  summary_.offered.Merge(selector_.offered());
  streams_.clear();
  scopes_.Forget();
  groups_.clear();
  indexed_groups_ = summary_.groups.size();
  timelines_.clear();
}

}  // namespace batchtime
