#include "aggregate/group_table.h"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <utility>

#include "aggregate/find_streak.h"
#include "number/decimal_sum.h"
#include "query/rates.h"
#include "sample/series_pool.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

/// The sum and count of a column's entries, which also go to the `steps` unless those are null.
template <typename EntryAt>
[[gnu::noinline]] Aggregate AddUp(std::size_t size, const EntryAt entry_at, Track::Step* steps) {
  DecimalSum sum;
  std::int64_t events = 0;
  std::int64_t any_count = 0;
  for (std::size_t i = 0; i < size; ++i) {
    const SampleColumn::Entry& entry = entry_at(i);
    if (steps != nullptr) steps[i] = {entry.ordinal, entry.span, entry.total->ToDouble()};
    sum.Add(*entry.total);
    events += entry.count;
    any_count |= entry.count;
  }
  Aggregate column;
  column.sum = sum.Total();
  column.count = events;
  column.averaged = any_count > 1;
  return column;
}

}  // namespace

void GroupTable::Reposition(Position& position, const Context& context) {
  const bool relabelled = std::exchange(position.labels, context.labels) != context.labels;
  const bool new_epoch = std::exchange(position.epoch, context.epoch) != context.epoch;
  const bool new_batch = std::exchange(position.batch, context.batch) != context.batch;
  if (const Symbol parser = relabelled ? context.labels->Get(key::kParser) : Symbol();
      parser && (position.plan == nullptr || position.plan->parser.schema->parser != parser)) {
    position.plan = &plans_.Of(parser);
    position.follows_batch = position.plan->by_batch || selector_.judges_batch();
    position.has_details =
        position.plan->keep.spread || position.plan->keep.values || position.plan->may_have_rates;
    summary_.AddParser(position.plan->parser);
  }
  if (relabelled || new_epoch || selector_.judges_batch())
    position.verdict = selector_.Judge(context);
  if (relabelled || (new_epoch && position.plan->by_epoch) ||
      (new_batch && position.plan->by_batch))
    position.scope.reset();
}

std::uint32_t GroupTable::AddScope(Position& position) {
  const AggregationPlan& plan = *position.plan;
  Labels labels =
      position.labels->WithKeys([&](Symbol name) { return plan.needs.Groups({}, name); });
  if (plan.by_epoch) labels.Set(key::kEpoch, position.epoch);
  if (plan.by_batch && position.batch) labels.Set(key::kBatch, Symbol::Integer(*position.batch));
  CheckGroupLimit(summary_.scopes.size());
  return *(position.scope = scopes_.Append({std::move(labels)}));
}

[[gnu::noinline]] void GroupTable::Retarget(Target& target, std::uint32_t scope,
                                            std::uint32_t cell) {
  // A cell that has only ever moved on to higher scopes cannot have a group in this one yet.
  if (target.group != nullptr && target.group->scope > scope)
    revisited_below_ = std::max(revisited_below_, target.group->scope + 1);
  if (scope < revisited_below_) {
    for (; indexed_groups_ < summary_.groups.size(); ++indexed_groups_) {
      Summary::Group& group = summary_.groups[indexed_groups_];
      index_[{group.scope, group.cell}].group = &group;
    }
    for (; indexed_batches_ < latest_batches_.size(); ++indexed_batches_) {
      LatestBatch& latest = latest_batches_[indexed_batches_];
      index_[{latest.group->scope, latest.group->cell}].latest = &latest;
    }
    if (const auto found = index_.find({scope, cell}); found != index_.end()) {
      target = found->second;
      return;
    }
  }
  CheckGroupLimit(summary_.groups.size() + 1);
  target = {&summary_.groups.emplace_back(Summary::Group{scope, cell})};
}

[[gnu::always_inline]] inline GroupTable::Target& GroupTable::TargetOf(std::uint32_t scope,
                                                                       std::uint32_t cell) {
  Target& target = targets_[cell];
  if (target.group == nullptr || target.group->scope != scope) Retarget(target, scope, cell);
  return target;
}

[[gnu::always_inline]] inline GroupTable::LatestBatch& GroupTable::LatestBatchOf(Target& target) {
  if (target.latest == nullptr)
    target.latest = &latest_batches_.emplace_back(LatestBatch{target.group});
  return *target.latest;
}

void GroupTable::AddDetails(const Decimal& total, std::int64_t count, std::uint32_t cell,
                            const AggregationPlan& plan, Aggregate& aggregate) const {
  if ((plan.keep.spread || plan.keep.values) && count > 0)
    aggregate.AddValue(total, count, plan.keep);
  if (plan.may_have_rates && holds_rate_[cell]) aggregate.AddRate(total, count);
}

Aggregate& GroupTable::GroupOf(std::uint32_t scope, const Series& cell) {
  const std::uint32_t index = cells_.Add(cell);
  targets_.resize(summary_.cells.size());
  return TargetOf(scope, index).group->aggregate;
}

void GroupTable::FindRates() {
  while (holds_rate_.size() < summary_.cells.size()) {
    const Series& series = summary_.cells[holds_rate_.size()];
    const auto [entry, added] = is_rate_.try_emplace({series.metric, series.dimension});
    if (added) entry->second = IsRate(series.metric, series.dimension);
    holds_rate_.push_back(entry->second);
  }
}

[[gnu::noinline]] GroupTable::Meter& GroupTable::FindMeter(std::uint32_t cell,
                                                           const AggregationPlan& plan) {
  Series series = summary_.cells[cell];
  series.labels.KeepKeys([&](Symbol name) {
    return plan.has_group_tracks() || plan.IsPartition(name) ||
           (name == key::kKind && plan.keep.kind_timelines);
  });
  Meter*& meter = meter_of_series_[series];
  if (meter == nullptr) meter = &meters_.emplace_back(Meter{ReadySeries(std::move(series))});
  return *(meter_of_cell_[cell] = meter);
}

[[gnu::always_inline]] inline bool GroupTable::CountInBatch(const Sample& sample, Meter& meter,
                                                            BatchTotals& totals) const {
  if (sample.span > 1) {
    totals.totals.Add({&meter.series, sample.total, sample.span});
  } else if (std::exchange(meter.segment, segments_added_) != segments_added_) {
    meter.total = totals.totals.size();
    meter.sum = nullptr;
    totals.totals.Add({&meter.series, sample.total, 1});
  } else {
    if (meter.sum == nullptr) {
      const Decimal*& value = totals.totals.items()[meter.total].value;
      value = meter.sum = totals.sums.Keep(*value);
    }
    *meter.sum += *sample.total;
    return false;
  }
  return true;
}

[[gnu::always_inline]] inline void GroupTable::LatestBatch::Add(const Sample& sample,
                                                                std::int64_t its_ordinal) {
  if (std::exchange(ordinal, its_ordinal) == its_ordinal) {
    sum += *sample.total;
    count += sample.count;
  } else {
    sum = *sample.total;
    count = sample.count;
  }
}

/// Among many groups each sample would wait for memory twice. This lets the waits overlap.
[[gnu::noinline]] const CellFinder::Route* GroupTable::Prefetch(
    std::span<const CellFinder::Route> routes) const {
  constexpr std::size_t kAtOnce = 128;
  routes = routes.first(std::min(kAtOnce, routes.size()));
  const auto target_of = [&](CellFinder::Route route) {
    return &targets_[std::min<std::size_t>(route.cell, targets_.size() - 1)];
  };
  for (const CellFinder::Route route : routes) __builtin_prefetch(target_of(route));
  for (const CellFinder::Route route : routes) {
    const auto* group = reinterpret_cast<const char*>(target_of(route)->group);
    __builtin_prefetch(group);
    if (group != nullptr) __builtin_prefetch(group + sizeof(Summary::Group) - 1);
  }
  return routes.data() + routes.size();
}

[[gnu::always_inline]] inline bool GroupTable::Counts(CellFinder::Route route,
                                                      const Position& position) const {
  return route.cell != CellFinder::kNoCell &&
         (route.undecided == 0 ||
          (cells_.UndecidedFilters(route.undecided) & ~position.verdict.passed) == 0);
}

[[gnu::always_inline]] inline void GroupTable::AddToGroup(const Decimal& total, std::int64_t count,
                                                          std::uint32_t cell,
                                                          const Position& position,
                                                          Aggregate& aggregate) const {
  aggregate.Add(total, count);
  if (position.has_details) AddDetails(total, count, cell, *position.plan, aggregate);
}

template <bool CountsBatches>
[[gnu::always_inline]] inline bool GroupTable::AddSample(const Sample& sample,
                                                         CellFinder::Route route,
                                                         const SampleBlock::Segment& segment,
                                                         Position& position, BatchTotals& totals) {
  if (!Counts(route, position)) return false;
  const std::uint32_t cell = route.cell;
  const AggregationPlan& plan = *position.plan;
  Target& target = TargetOf(ScopeOf(position), cell);
  Aggregate& aggregate = target.group->aggregate;
  AddToGroup(*sample.total, sample.count, cell, position, aggregate);
  aggregate.estimated |= sample.estimated;
  if constexpr (!CountsBatches) return false;
  const Context& context = segment.context;
  if (!context.batch) {
    aggregate.SetAside(*sample.total, sample.count);
    return false;
  }
  if (segment.end != BatchEnd::kComplete && context.ordered && !plan.by_batch && sample.span == 1)
    LatestBatchOf(target).Add(sample, context.ordinal);
  return CountInBatch(sample, MeterOf(cell, plan), totals);
}

/// The ledger follows a metric batch by batch, so it cannot take two cells of one in turn.
bool GroupTable::HasEachMetricOnce(std::span<const CellFinder::Route> routes,
                                   const Position& position) const {
  boost::container::small_vector<Symbol, 16> metrics;
  for (const CellFinder::Route route : routes) {
    if (!Counts(route, position)) continue;
    const Symbol metric = summary_.cells[route.cell].metric;
    if (Contains(metrics, metric)) return false;
    metrics.push_back(metric);
  }
  return true;
}

template <typename EntryAt>
[[gnu::always_inline]] inline Aggregate& GroupTable::AddColumn(std::uint32_t cell, std::size_t size,
                                                               const EntryAt& entry_at,
                                                               Position& position,
                                                               BatchTotals& totals) {
  const AggregationPlan& plan = *position.plan;
  Aggregate& aggregate = TargetOf(ScopeOf(position), cell).group->aggregate;
  if (plan.keep.batches) {
    totals.columns.Add({&MeterOf(cell, plan).series, size});
    ++totals.strands.back().columns;
  }
  aggregate.Merge(
      AddUp(size, entry_at, plan.keep.batches ? totals.steps.Extend(size).data() : nullptr));
  const bool has_details =
      plan.keep.spread || plan.keep.values || (plan.may_have_rates && holds_rate_[cell]);
  for (std::size_t i = 0; has_details && i < size; ++i)
    AddDetails(*entry_at(i).total, entry_at(i).count, cell, plan, aggregate);
  return aggregate;
}

[[gnu::noinline]] void GroupTable::AddFoundStreak(const SampleBlock::Segment& before, Streak streak,
                                                  const Sample* samples,
                                                  std::span<const CellFinder::Route> routes,
                                                  Position& position, BatchTotals& totals) {
  if (position.plan->keep.batches) {
    const bool ends = before.end == BatchEnd::kComplete && !position.verdict.contradicts;
    totals.strands.Add({before.context, totals.parts.size(), 0, ends ? streak : Streak()});
  }
  for (std::size_t column = 0; column < routes.size(); ++column) {
    if (!Counts(routes[column], position)) continue;
    bool estimated = false;
    const auto entry_at = [&](std::size_t i) {
      const Sample& sample = samples[i * routes.size() + column];
      estimated |= sample.estimated;
      return SampleColumn::Entry{
          sample.total, before.context.ordinal + static_cast<std::int64_t>(i + 1) * streak.stride,
          sample.count, sample.span};
    };
    Aggregate& aggregate =
        AddColumn(routes[column].cell, streak.length, entry_at, position, totals);
    aggregate.estimated |= estimated;
  }
}

[[gnu::noinline]] void GroupTable::AddGivenStreak(const StreakList::Item& streak,
                                                  std::span<const SampleColumn> columns,
                                                  BatchTotals& totals) {
  Position& position = MoveTo(streak.before);
  if (position.plan->keep.batches) {
    totals.strands.Add({streak.before, totals.parts.size(), 0,
                        position.verdict.contradicts ? Streak() : streak.batches});
  }
  for (const SampleColumn& column : columns) {
    const std::span entries = column.entries.items();
    if (entries.empty()) continue;
    const CellFinder::Route route =
        cells_.Find({.source = column.source, .total = entries[0].total, .index = column.index});
    if (!Counts(route, position)) continue;
    FitCells(*position.plan);
    const auto entry_at = [entries](std::size_t i) -> const SampleColumn::Entry& {
      return entries[i];
    };
    AddColumn(route.cell, entries.size(), entry_at, position, totals).estimated |= column.estimated;
  }
}

template <bool CountsBatches>
[[gnu::noinline]] const SampleBlock::Segment* GroupTable::AddStrand(
    const SampleBlock& block, std::span<const SampleBlock::Segment> segments, Position& position,
    std::span<const CellFinder::Route> routes, BatchTotals& totals) {
  const SampleBlock::Segment* segment = segments.data();
  const Context& shared = segment->context;
  const SampleBlock::Segment* const last = &segments.back();
  const std::size_t parts_before = totals.parts.size();
  const Sample* const samples = block.samples().data();
  const Sample* const last_end = std::to_address(block.SamplesOf(*last).end());
  const Sample* sample = samples + segment->first;
  const CellFinder::Route* route = routes.data() + segment->first;
  for (const SampleBlock::Segment* next_search = segment;; ++segment) {
    const Sample* const end = segment == last ? last_end : samples + segment[1].first;
    if (sample != end) position.open = end[-1].span == 1;
    position.open &= segment->end == BatchEnd::kNone;
    std::uint32_t its_totals = 0;
    ++segments_added_;
    for (; sample != end; ++sample, ++route) {
      if (route == prefetch_at_) [[unlikely]]
        prefetch_at_ = Prefetch(routes.subspan(route - routes.data()));
      its_totals += AddSample<CountsBatches>(*sample, *route, *segment, position, totals) ? 1 : 0;
    }
    const Context& context = segment->context;
    const BatchEnd batch_end = position.verdict.contradicts ? BatchEnd::kNone : segment->end;
    const bool is_for_ledger = its_totals > 0 || batch_end == BatchEnd::kCutShort ||
                               (CountsBatches && batch_end == BatchEnd::kComplete);
    if (context.batch && is_for_ledger)
      totals.parts.Add({*context.batch, context.ordinal, its_totals, batch_end});
    if (segment == last || position.follows_batch || !segment[1].context.SharesAllButBatch(shared))
      break;
    if (segment < next_search) continue;
    const std::span own(routes.data() + segment->first, route);
    const Streak streak = StreakAfter({segment, last + 1}, block.samples(), routes);
    if (streak.length == 0) continue;
    if (CountsBatches && !HasEachMetricOnce(own, position)) {
      next_search = segment + streak.length;
      continue;
    }
    AddFoundStreak(*segment, streak, sample, own, position, totals);
    segment += streak.length;
    sample += streak.length * own.size();
    route += streak.length * own.size();
    if (prefetch_at_ != nullptr) prefetch_at_ = route;
  }
  if (totals.parts.size() > parts_before) totals.strands.Add({shared, totals.parts.size()});
  return segment + 1;
}

inline void GroupTable::FitCells(const AggregationPlan& plan) {
  const std::size_t cells = summary_.cells.size();
  if (targets_.size() < cells) targets_.resize(cells);
  if (plan.may_have_rates && holds_rate_.size() < cells) FindRates();
  if (plan.keep.batches && meter_of_cell_.size() < cells) meter_of_cell_.resize(cells);
}

void GroupTable::Add(const SampleBlock& block, BatchTotals& totals) {
  constexpr std::size_t kCellsInCache = 1 << 14;
  const std::span routes = cells_.Find(block.samples());
  prefetch_at_ = summary_.cells.size() > kCellsInCache ? routes.data() : nullptr;
  const SampleBlock::Segment* next = block.segments().data();
  const auto add_segments = [&](std::size_t count) {
    for (const SampleBlock::Segment* end = block.segments().data() + count; next != end;) {
      Position& position = MoveTo(next->context);
      FitCells(*position.plan);
      next = position.plan->keep.batches
                 ? AddStrand<true>(block, {next, end}, position, routes, totals)
                 : AddStrand<false>(block, {next, end}, position, routes, totals);
    }
  };
  for (const StreakList::Item& streak : block.streaks().items()) {
    add_segments(streak.segments_before);
    AddGivenStreak(streak, block.streaks().ColumnsOf(streak), totals);
  }
  add_segments(block.segments().size());
}

void GroupTable::SetAside(const Context& context) {
  Position& position = MoveTo(context);
  const std::uint32_t scope = ScopeOf(position);
  summary_.scopes[scope].cut = position.plan->by_batch;
  if (position.plan->keep.batches) cut_batches_[scope] = context.ordinal;
}

void GroupTable::SettleCutBatches() {
  if (cut_batches_.empty()) return;
  for (const LatestBatch& latest : latest_batches_) {
    const auto cut = cut_batches_.find(latest.group->scope);
    if (cut != cut_batches_.end() && cut->second == latest.ordinal)
      latest.group->aggregate.SetAside(latest.sum, latest.count);
  }
  for (std::size_t i = first_group_; i < summary_.groups.size(); ++i) {
    Summary::Group& group = summary_.groups[i];
    if (summary_.scopes[group.scope].cut)
      group.aggregate.SetAside(group.aggregate.sum, group.aggregate.count);
  }
  cut_batches_.clear();
}

void GroupTable::Absorb(GroupTable& other) {
  SettleCutBatches();
  other.SettleCutBatches();
  Summary& part = other.summary_;
  for (const Summary::UsedParser& parser : part.parsers) summary_.AddParser(parser);
  summary_.seen_values.Merge(other.selector_.seen_values());
  for (; !part.groups.empty(); part.groups.pop_front()) {
    const Summary::Group& group = part.groups.front();
    GroupOf(scopes_.Append({part.scopes[group.scope].labels}), part.cells[group.cell])
        .Merge(group.aggregate);
  }
}

void GroupTable::ForgetIndex() {
  latest_batches_.clear();
  index_.clear();
  indexed_batches_ = 0;
  indexed_groups_ = first_group_ = summary_.groups.size();
  scopes_.Forget();
}

void GroupTable::EndSource() {
  SettleCutBatches();
  summary_.seen_values.Merge(selector_.seen_values());
  positions_.clear();
  ForgetIndex();  // The targets may stay: the next source has scopes of its own, all higher.
}

bool GroupTable::IsOpen(std::uint32_t scope) const {
  return std::ranges::any_of(positions_, [&](const Position& position) {
    return position.open && position.scope == scope;
  });
}

bool GroupTable::Forget(const std::function<bool(std::uint32_t scope)>& keep) {
  // The ledger holds on to scopes and groups.
  const auto counts_batches = [](const Position& position) {
    return position.plan != nullptr && position.plan->keep.batches;
  };
  if (std::ranges::any_of(positions_, counts_batches)) return false;
  std::vector<bool> kept(summary_.scopes.size());
  for (std::uint32_t scope = 0; scope < kept.size(); ++scope) kept[scope] = keep(scope);

  std::deque<Summary::Scope> scopes = std::exchange(summary_.scopes, {});
  std::deque<Summary::Group> groups = std::exchange(summary_.groups, {});
  ForgetIndex();
  std::ranges::fill(targets_, Target());
  std::vector<std::optional<std::uint32_t>> renumbered(scopes.size());
  for (std::uint32_t scope = 0; scope < scopes.size(); ++scope) {
    if (kept[scope]) renumbered[scope] = scopes_.Append(std::move(scopes[scope]));
  }
  for (Summary::Group& group : groups) {
    if (const auto scope = renumbered[group.scope])
      summary_.groups.push_back({*scope, group.cell, std::move(group.aggregate)});
  }
  for (Position& position : positions_) {
    if (position.scope) position.scope = renumbered[*position.scope];
  }

  revisited_below_ = static_cast<std::uint32_t>(summary_.scopes.size());
  return true;
}

}  // namespace batchtime
