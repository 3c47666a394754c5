#include "report/rows/grouping.h"

#include <algorithm>
#include <limits>

#include "query/rates.h"
#include "report/rows/folding.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

constexpr std::uint32_t kNoPool = std::numeric_limits<std::uint32_t>::max();

bool IsDerived(const Metric& metric) { return metric.formula.has_value(); }

Metric MetricAsShown(const Schema& schema, Symbol name, Symbol measured_in) {
  const Metric* declared = schema.FindMetric(name);
  Metric metric = declared != nullptr ? *declared : Metric{name, {}};
  if (metric.formula) return metric;
  metric.dimension = measured_in;
  metric.is_rate = IsRate(name, measured_in);
  if (declared == nullptr) metric.better = GuessBetter(name, measured_in);
  return metric;
}

}  // namespace

Grouping::Grouping(const Summary& summary, const Query& query, const Question& question,
                   const std::vector<std::size_t>* only)
    : summary_(summary), view_(question.view), first_scope_(summary.scopes.size()) {
  frame_.path_keys = query.extra_keys;
  ChooseStats();
  frame_.shows_mean = !query.single_value && frame_.IndexOf(Stat::Kind::kMean) &&
                      *frame_.IndexOf(Stat::Kind::kMean) < frame_.shown_stats;
  const std::vector<Symbol> metrics = MetricsOf(summary, question);
  layout_ = LayOutKeys(summary, query, question, metrics);
  if (only == nullptr && question.averages_repeats)
    sweep_ = FindSweep(summary, question, query.extra_keys);

  for (const Symbol metric : metrics) {
    for (const Schema* schema : question.schemas) {
      Shown& shown = shown_.emplace_back(Shown{schema, metric, schema->InputsOf(metric),
                                               PartitionKeys(*schema, metric, frame_.path_keys)});
      AddAllUnique(shown.grouped, layout_.grouped);
    }
  }
  SelectMembers(only);
  ListMetrics();
  rows_.emplace(OrderMembers());
  for (Shown& shown : shown_) {
    for (const Symbol name : frame_.keys)
      shown.columns.push_back(Contains(shown.grouped, name) ? name : Symbol());
    if (!frame_.IndexOf(Stat::Kind::kPerBatch)) continue;
    const auto alike = [&](const Pooling& pooling) {
      return pooling.schema == shown.schema && pooling.grouped == shown.grouped;
    };
    shown.pooling = std::ranges::find_if(poolings_, alike) - poolings_.begin();
    if (shown.pooling == poolings_.size())
      CountBatches(poolings_.emplace_back(Pooling{shown.schema, shown.grouped}));
  }
}

/// After those that are shown come those that sorting, shares and speed-up are computed from.
void Grouping::ChooseStats() {
  frame_.stats = view_.StatsOrDefault();
  frame_.shown_stats = frame_.stats.size();
  const auto need = [&](const Stat& stat) {
    if (!Contains(Spellings(frame_.stats), stat.spelling)) frame_.stats.push_back(stat);
  };
  if (view_.sort) need(*view_.sort);
  if (view_.AsksForScaling()) need(Stat::Parse("mean"));
  if (view_.ComparesBatches()) need(Stat::Parse("per_batch"));
  if (view_.Asks(Stat::Kind::kShare)) need(Stat::Parse("sum"));
}

void Grouping::SelectMembers(const std::vector<std::size_t>* only) {
  HashMap<std::pair<Symbol, Symbol>, std::vector<Use>> wanted;  // By parser and measured metric.
  for (std::uint32_t index = 0; index < shown_.size(); ++index) {
    const Shown& shown = shown_[index];
    for (std::uint32_t input = 0; input < shown.inputs.size(); ++input)
      wanted[{shown.schema->parser, shown.inputs[input]}].push_back({index, input, {}});
  }
  // By parser, measured metric and dimension: a range of uses_.
  HashMap<std::array<Symbol, 3>, std::pair<std::uint32_t, std::uint32_t>> known;
  const std::size_t count = only != nullptr ? only->size() : summary_.groups.size();
  members_.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    const auto index = static_cast<std::uint32_t>(only != nullptr ? (*only)[i] : i);
    const Summary::Group& group = summary_.groups[index];
    const Summary::Cell& cell = summary_.cells[group.cell];
    const auto accepts = [&](const Filter& filter) {
      return filter.Accepts(LabelOf(summary_, group, filter.key));
    };
    if (!std::ranges::all_of(view_.where, accepts)) continue;
    const auto [entry, added] = known.try_emplace({cell.parser, cell.metric, cell.dimension});
    auto& [first, last] = entry->second;
    if (added) {
      first = static_cast<std::uint32_t>(uses_.size());
      for (const Use& use : wanted[{cell.parser, cell.metric}])
        uses_.push_back({use.shown, use.input, cell.dimension});
      last = static_cast<std::uint32_t>(uses_.size());
    }
    if (first == last) continue;
    for (const auto& [name, value] : cell.labels) AddUnique(keys_of_cells_, name);
    first_scope_ = std::min<std::size_t>(first_scope_, group.scope);
    for (std::uint32_t use = first; use < last; ++use) members_.push_back({index, use});
  }
}

/// In the view's order. Values in units that do not convert stay in separate rows.
void Grouping::ListMetrics() {
  std::vector<Use*> in_order;
  in_order.reserve(uses_.size());
  for (Use& use : uses_) in_order.push_back(&use);
  std::ranges::sort(in_order, {},
                    [](const Use* use) { return std::pair(use->shown, use->dimension); });
  HashMap<std::tuple<Symbol, Symbol, std::string>, std::uint32_t> listed;
  for (Use* use : in_order) {
    const Shown& shown = shown_[use->shown];
    Metric metric = MetricAsShown(*shown.schema, shown.metric, use->dimension);
    metric.partition = PartitionKeys(*shown.schema, shown.metric, frame_.path_keys);
    if (sweep_ && (sweep_->is_setting || !sweep_->repeats.empty()))
      AddUnique(metric.partition, sweep_->key);
    const auto [entry, added] = listed.try_emplace(
        {metric.name, metric.dimension, metric.formula ? metric.formula->source() : ""},
        static_cast<std::uint32_t>(frame_.metrics.size()));
    if (added) frame_.metrics.push_back(std::move(metric));
    use->metric = entry->second;
  }
}

SortCodes Grouping::OrderMembers() {
  Ordering ordering(members_.size());
  for (const Symbol name : layout_.keys) {
    const bool tells = OrderBy(name, ordering) && name != key::kParser;
    if (tells || !Contains(layout_.optional, name)) frame_.keys.push_back(name);
  }
  ordering.ThenBy(static_cast<std::uint32_t>(frame_.metrics.size()),
                  [&](std::size_t i) { return uses_[members_[i].use].metric; });
  return ordering.ToSortCodes();
}

bool Grouping::OrderBy(Symbol name, Ordering& ordering) {
  const std::size_t cells = Contains(keys_of_cells_, name) ? summary_.cells.size() : 0;
  const SortCodes codes =
      SortCodesOf(cells + summary_.scopes.size() - first_scope_, [&](std::size_t i) {
        return (i < cells ? summary_.cells[i].labels
                          : summary_.scopes[first_scope_ + i - cells].labels)
            .Get(name);
      });
  value_counts_[name] = codes.count;
  if (codes.count == 1) return false;

  std::vector<bool> grouped_by_it;
  grouped_by_it.reserve(uses_.size());
  for (const Use& use : uses_) grouped_by_it.push_back(Contains(shown_[use.shown].grouped, name));
  if (codes.count == 2 && !Contains(codes.of_item, 0U) && !Contains(grouped_by_it, false))
    return true;  // All have the same.
  bool any = false;
  ordering.ThenBy(codes.count, [&](std::size_t i) -> std::uint32_t {
    if (!grouped_by_it[members_[i].use]) return 0;
    const Summary::Group& group = summary_.groups[members_[i].group];
    const std::uint32_t own = cells > 0 ? codes.of_item[group.cell] : 0;
    const std::uint32_t code = own != 0 ? own : codes.of_item[cells + group.scope - first_scope_];
    any |= code != 0;
    return code;
  });
  return any;
}

void Grouping::CountBatches(Pooling& pooling) {
  BatchCounts& counts = frame_.batches;
  HashMap<Labels, std::uint32_t> pools;
  for (const Summary::Scope& scope : summary_.scopes) {
    const bool selected = scope.labels.Get(key::kParser) == pooling.schema->parser &&
                          std::ranges::all_of(view_.where, [&](const Filter& filter) {
                            const Symbol value = scope.labels.Get(filter.key);
                            return !value || filter.Accepts(value);
                          });
    std::uint32_t& pool = pooling.pool_of_scope.emplace_back(kNoPool);
    if (!selected) continue;
    const auto grouped = [&](Symbol name) { return Contains(pooling.grouped, name); };
    const auto next = static_cast<std::uint32_t>(counts.of_pool.size());
    pool = pools.try_emplace(scope.labels.WithKeys(grouped), next).first->second;
    if (pool == next) counts.of_pool.push_back(0);
    counts.of_pool[pool] += scope.BatchesOf({});
  }
  for (std::size_t index = 0; index < summary_.scopes.size(); ++index) {
    const std::uint32_t pool = pooling.pool_of_scope[index];
    if (pool == kNoPool) continue;
    const std::int64_t all = summary_.scopes[index].BatchesOf({});
    for (const Summary::Tally& tally : summary_.scopes[index].tallies) {
      const Metric* metric = pooling.schema->FindMetric(tally.metric);
      if (metric != nullptr && metric->sampled) {
        counts.of_metric[{pool, tally.metric}] += tally.batches;
      } else if (tally.batches > all) {
        counts.of_metric.try_emplace({pool, tally.metric}, counts.of_pool[pool]).first->second +=
            tally.batches - all;
      }
    }
  }
}

// Sorted groups lie all over memory, so each step towards their labels is started well ahead.
// Inlined, since GCC drops a call that does nothing but prefetch.
[[gnu::always_inline]] inline void Grouping::PrefetchAfter(std::size_t position) const {
  constexpr std::size_t kStep = 2;
  if (position + 5 * kStep >= members_.size()) return;
  const auto member = [&](std::size_t steps) {
    return &members_[rows_->items[position + steps * kStep]];
  };
  const auto group = [&](std::size_t steps) { return &summary_.groups[member(steps)->group]; };
  const auto labels = [&](std::size_t steps) { return &summary_.cells[group(steps)->cell].labels; };
  __builtin_prefetch(member(5));
  __builtin_prefetch(group(4));
  __builtin_prefetch(labels(3));
  __builtin_prefetch(std::to_address(labels(2)->begin()));
  for (const auto& [name, value] : *labels(1)) value.Prefetch();
}

Row Grouping::RowAt(std::size_t index) const {
  PrefetchAfter(rows_->starts[index]);
  Row row;
  for (const std::uint32_t member : (*rows_)[index]) {
    const Use& use = uses_[members_[member].use];
    const Shown& shown = shown_[use.shown];
    const Summary::Group& group = summary_.groups[members_[member].group];
    if (row.inputs.empty()) {
      for (const Symbol name : shown.columns) row.key.push_back(LabelOf(summary_, group, name));
      row.metric = use.metric;
      row.inputs.resize(shown.inputs.size());
    }
    row.inputs[use.input].Add(group.aggregate);
    row.cut |= summary_.scopes[group.scope].cut && Contains(shown.grouped, key::kBatch);
    if (poolings_.empty() || !row.pools.empty()) continue;
    const std::uint32_t pool = poolings_[shown.pooling].pool_of_scope[group.scope];
    if (pool != kNoPool) row.pools.push_back(pool);
  }
  return row;
}

bool Grouping::FoldsNothing() const {
  return view_.across.empty() && !view_.AsksForScaling() &&
         std::ranges::none_of(frame_.metrics, IsDerived) && (!sweep_ || sweep_->repeats.empty());
}

bool Grouping::RowsStandAlone() const { return !view_.RelatesRows() && FoldsNothing(); }

RowSet Grouping::ToRows() const {
  RowSet set = frame_;
  set.rows.reserve(size());
  for (std::size_t index = 0; index < size(); ++index) {
    Row row = RowAt(index);
    if (!IsDerived(set.metrics[row.metric]) || set.Compute(row, set.stats.front()))
      set.rows.push_back(std::move(row));
  }
  for (const Fold& fold : view_.across) {
    std::vector<Symbol> keys = {fold.key};
    if (fold.key == key::kBatch && layout_.epoch_follows_batch) keys.push_back(key::kEpoch);
    FoldRows(set, keys, fold.kind);
  }
  if (sweep_ && !sweep_->repeats.empty()) FoldRows(set, sweep_->repeats, Fold::Kind::kMean);
  if (sweep_ && view_.AsksForScaling()) AddScaling(set, sweep_->key);
  DropUnusedKeys(set, layout_.optional);
  set.SumPartitions();
  return set;
}

}  // namespace batchtime
