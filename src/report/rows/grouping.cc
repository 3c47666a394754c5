#include "report/rows/grouping.h"

#include <algorithm>
#include <limits>

#include "report/rows/folding.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

constexpr std::uint32_t kNoPool = std::numeric_limits<std::uint32_t>::max();

Symbol LabelOf(const Summary::Cell& cell, const Summary::Scope& scope, Symbol name) {
  const Symbol own = cell.labels.Get(name);
  return own ? own : scope.labels.Get(name);
}

bool IsDerived(const Metric& metric) { return metric.formula.has_value(); }

}  // namespace

Grouping::Grouping(const Summary& summary, const Query& query, const Question& question,
                   const std::vector<std::size_t>* only)
    : summary_(summary), view_(question.view), first_scope_(summary.scopes.size()) {
  frame_.path_keys = query.extra_keys;
  frame_.stats = view_.StatsOrDefault();
  frame_.shown_stats = frame_.stats.size();
  if (view_.sort && !Contains(Spellings(frame_.stats), view_.sort->spelling))
    frame_.stats.push_back(*view_.sort);
  const std::vector<Symbol> metrics = MetricsOf(summary, question);
  layout_ = LayOutKeys(summary, query, question, metrics);

  for (const Symbol metric : metrics) {
    for (const Schema* schema : question.schemas) Select(*schema, metric, only);
  }
  rows_.emplace(PlaceMembers());
  for (Subject& subject : subjects_) {
    for (const Symbol name : frame_.keys)
      subject.columns.push_back(Contains(subject.grouped, name) ? name : Symbol());
    if (std::ranges::count(frame_.stats, Stat::Kind::kPerBatch, &Stat::kind) > 0)
      CountBatches(subject);
  }
}

void Grouping::Select(const Schema& schema, Symbol metric, const std::vector<std::size_t>* only) {
  Subject& subject = subjects_.emplace_back(Subject{
      &schema, metric, schema.InputsOf(metric), PartitionKeys(schema, metric, frame_.path_keys)});
  AddAllUnique(subject.grouped, layout_.grouped);
  const std::size_t count = only != nullptr ? only->size() : summary_.groups.size();
  for (std::size_t i = 0; i < count; ++i) {
    const auto index = static_cast<std::uint32_t>(only != nullptr ? (*only)[i] : i);
    const Summary::Group& group = summary_.groups[index];
    const Summary::Cell& cell = summary_.cells[group.cell];
    const auto accepts = [&](const Filter& filter) {
      return filter.Accepts(LabelOf(cell, summary_.scopes[group.scope], filter.key));
    };
    if (cell.parser != schema.parser || !Contains(subject.inputs, cell.metric) ||
        !std::ranges::all_of(view_.where, accepts))
      continue;
    for (const auto& [name, value] : cell.labels) AddUnique(keys_of_cells_, name);
    first_scope_ = std::min<std::size_t>(first_scope_, group.scope);
    members_.push_back({index, RoleOf(cell)});
  }
}

/// For the latest subject, whose roles come last.
std::uint32_t Grouping::RoleOf(const Summary::Cell& cell) {
  const std::size_t latest = subjects_.size() - 1;
  for (std::size_t role = roles_.size(); role-- > 0 && roles_[role].subject == latest;) {
    if (roles_[role].cell_metric == cell.metric && roles_[role].cell_dimension == cell.dimension)
      return static_cast<std::uint32_t>(role);
  }
  Subject& subject = subjects_.back();
  roles_.push_back({latest, cell.metric, cell.dimension, AddUnique(subject.inputs, cell.metric),
                    MetricIndex(subject, cell.dimension)});
  return static_cast<std::uint32_t>(roles_.size() - 1);
}

/// Values in units that do not convert stay in separate rows.
std::uint32_t Grouping::MetricIndex(const Subject& subject, Symbol cell_dimension) {
  const Metric* declared = subject.schema->FindMetric(subject.metric);
  Metric metric = declared != nullptr ? *declared : Metric{subject.metric, {}};
  if (!metric.formula) metric.dimension = cell_dimension;
  if (declared == nullptr && cell_dimension.text().ends_with("/s")) metric.better = Better::kHigher;
  metric.partition = PartitionKeys(*subject.schema, subject.metric, frame_.path_keys);
  const auto same = std::ranges::find_if(frame_.metrics, [&](const Metric& known) {
    return known.name == metric.name && known.dimension == metric.dimension &&
           (known.formula ? known.formula->source() : "") ==
               (metric.formula ? metric.formula->source() : "");
  });
  const auto index = static_cast<std::uint32_t>(same - frame_.metrics.begin());
  if (same == frame_.metrics.end()) frame_.metrics.push_back(std::move(metric));
  return index;
}

Places Grouping::PlaceMembers() {
  Ordering ordering(members_.size());
  for (const Symbol name : layout_.keys) {
    const bool tells = OrderBy(name, ordering) && name != key::kParser;
    if (tells || !Contains(layout_.optional, name)) frame_.keys.push_back(name);
  }
  ordering.ThenBy(static_cast<std::uint32_t>(frame_.metrics.size()),
                  [&](std::size_t i) { return roles_[members_[i].role].metric; });
  return ordering.ToPlaces();
}

bool Grouping::OrderBy(Symbol name, Ordering& ordering) const {
  const std::size_t cells = Contains(keys_of_cells_, name) ? summary_.cells.size() : 0;
  std::vector<Symbol> labels;
  labels.reserve(cells + summary_.scopes.size() - first_scope_);
  for (std::size_t cell = 0; cell < cells; ++cell)
    labels.push_back(summary_.cells[cell].labels.Get(name));
  for (std::size_t scope = first_scope_; scope < summary_.scopes.size(); ++scope)
    labels.push_back(summary_.scopes[scope].labels.Get(name));
  const Places places = PlacesOf(labels);

  std::vector<bool> grouped_by_it;
  grouped_by_it.reserve(roles_.size());
  for (const Role& role : roles_)
    grouped_by_it.push_back(Contains(subjects_[role.subject].grouped, name));
  if (places.count == 2 && !Contains(labels, Symbol()) && !Contains(grouped_by_it, false))
    return true;  // All have the same.
  bool any = false;
  ordering.ThenBy(places.count, [&](std::size_t i) -> std::uint32_t {
    if (!grouped_by_it[members_[i].role]) return 0;
    const Summary::Group& group = summary_.groups[members_[i].group];
    const std::uint32_t own = cells > 0 ? places.of_item[group.cell] : 0;
    const std::uint32_t place = own != 0 ? own : places.of_item[cells + group.scope - first_scope_];
    any |= place != 0;
    return place;
  });
  return any;
}

/// A row's batches are those of all scopes that fall into its group, with or without samples.
void Grouping::CountBatches(Subject& subject) {
  const Metric* metric = subject.schema->FindMetric(subject.metric);
  const bool sampled = metric != nullptr && metric->sampled;
  HashMap<Labels, std::uint32_t> pools;
  for (const Summary::Scope& scope : summary_.scopes) {
    const bool selected = scope.labels.Get(key::kParser) == subject.schema->parser &&
                          std::ranges::all_of(view_.where, [&](const Filter& filter) {
                            const Symbol value = scope.labels.Get(filter.key);
                            return !value || filter.Accepts(value);
                          });
    std::uint32_t& pool = subject.pool_of_scope.emplace_back(kNoPool);
    if (!selected) continue;
    const auto grouped = [&](Symbol name) { return Contains(subject.grouped, name); };
    const auto next = static_cast<std::uint32_t>(frame_.batches.size());
    pool = pools.try_emplace(scope.labels.WithKeys(grouped), next).first->second;
    if (pool == next) frame_.batches.push_back(0);
    frame_.batches[pool] +=
        std::max(scope.BatchesOf(subject.metric), sampled ? 0 : scope.BatchesOf({}));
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
    const Role& role = roles_[members_[member].role];
    const Subject& subject = subjects_[role.subject];
    const Summary::Group& group = summary_.groups[members_[member].group];
    const Summary::Scope& scope = summary_.scopes[group.scope];
    if (row.inputs.empty()) {
      const Summary::Cell& cell = summary_.cells[group.cell];
      for (const Symbol name : subject.columns) row.key.push_back(LabelOf(cell, scope, name));
      row.metric = role.metric;
      row.inputs.resize(subject.inputs.size());
    }
    row.inputs[role.input].Add(group.aggregate);
    row.cut |= scope.cut && Contains(subject.grouped, key::kBatch);
    const std::vector<std::uint32_t>& pools = subject.pool_of_scope;
    if (!pools.empty() && pools[group.scope] != kNoPool && row.scopes.empty())
      row.scopes.push_back(pools[group.scope]);
  }
  return row;
}

bool Grouping::RowsStandAlone() const {
  return !view_.RelatesRows() && std::ranges::none_of(frame_.metrics, IsDerived);
}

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
  DropUnusedKeys(set, layout_.optional);
  set.SumPartitions();
  return set;
}

}  // namespace batchtime
