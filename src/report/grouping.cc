#include "report/grouping.h"

#include <algorithm>
#include <deque>
#include <limits>

#include "report/folding.h"
#include "report/ordering.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

constexpr std::uint32_t kUnset = std::numeric_limits<std::uint32_t>::max();

/// One metric of one parser.
struct Subject {
  const Schema* schema;
  Symbol metric;
  std::vector<Symbol> inputs;
  std::vector<Symbol> grouped;
  std::vector<std::pair<Symbol, std::uint32_t>> metric_by_dimension = {};
  std::vector<std::uint32_t> pool_of_scope = {};  // In RowSet::batches.
};

/// A group of the summary, as an input of one row.
struct Member {
  std::uint32_t group;
  std::uint32_t subject;
  std::uint32_t input;
  std::uint32_t metric;
};

/// Sorts the summary's groups by the view's keys, and makes one row of those that are equal.
class Grouper {
 public:
  Grouper(const Summary& summary, const View& view, RowSet& set)
      : summary_(summary), view_(view), set_(set) {}

  void Select(const Schema& schema, Symbol metric, const std::vector<Symbol>& grouped,
              const std::vector<std::size_t>* only) {
    Subject& subject = subjects_.emplace_back(Subject{
        &schema, metric, schema.InputsOf(metric), PartitionKeys(schema, metric, set_.path_keys)});
    AddAllUnique(subject.grouped, grouped);
    const std::size_t count = only != nullptr ? only->size() : summary_.groups.size();
    for (std::size_t i = 0; i < count; ++i) {
      const auto index = static_cast<std::uint32_t>(only != nullptr ? (*only)[i] : i);
      const Summary::Group& group = summary_.groups[index];
      const Summary::Cell& cell = summary_.cells[group.cell];
      const auto input = std::ranges::find(subject.inputs, cell.metric);
      if (cell.parser != schema.parser || input == subject.inputs.end() || !IsSelected(group))
        continue;
      for (const auto& [name, value] : cell.labels) AddUnique(keys_of_cells_, name);
      first_scope_ = std::min<std::size_t>(first_scope_, group.scope);
      members_.push_back({index, static_cast<std::uint32_t>(subjects_.size() - 1),
                          static_cast<std::uint32_t>(input - subject.inputs.begin()),
                          MetricIndex(subject, cell.dimension)});
    }
  }

  /// Those of the `optional` keys that no group has get no column.
  void MakeRows(const std::vector<Symbol>& keys, const std::vector<Symbol>& optional) {
    const Places row_of = PlaceMembers(keys, optional);
    if (std::ranges::count(set_.stats, Stat::Kind::kPerBatch, &Stat::kind) > 0) {
      for (Subject& subject : subjects_) CountBatches(subject);
    }
    // In the order of the members, so that only the rows are reached at random.
    set_.rows.resize(row_of.count);
    for (std::size_t i = 0; i < members_.size(); ++i) {
      constexpr std::size_t kAhead = 8;
      const Row& soon = set_.rows[row_of.of_item[std::min(i + kAhead, members_.size() - 1)]];
      __builtin_prefetch(&soon);
      __builtin_prefetch(&soon.metric);
      __builtin_prefetch(&soon.scopes);
      AddToRow(members_[i], set_.rows[row_of.of_item[i]]);
    }
  }

 private:
  bool IsSelected(const Summary::Group& group) const {
    return std::ranges::all_of(view_.where, [&](const Filter& filter) {
      const Symbol own = summary_.cells[group.cell].labels.Get(filter.key);
      return filter.Accepts(own ? own : summary_.scopes[group.scope].labels.Get(filter.key));
    });
  }

  Places PlaceMembers(const std::vector<Symbol>& keys, const std::vector<Symbol>& optional) {
    Ordering ordering(members_.size());
    for (const Symbol name : keys) {
      const bool tells = OrderBy(name, ordering) && name != key::kParser;
      if (tells || !Contains(optional, name)) set_.keys.push_back(name);
    }
    ordering.ThenBy(static_cast<std::uint32_t>(set_.metrics.size()),
                    [&](std::size_t i) { return members_[i].metric; });
    return ordering.ToPlaces();
  }

  /// False if nothing has that label.
  bool OrderBy(Symbol name, Ordering& ordering) const {
    const std::size_t cells = Contains(keys_of_cells_, name) ? summary_.cells.size() : 0;
    std::vector<Symbol> labels;
    labels.reserve(cells + summary_.scopes.size() - first_scope_);
    for (std::size_t cell = 0; cell < cells; ++cell)
      labels.push_back(summary_.cells[cell].labels.Get(name));
    for (std::size_t scope = first_scope_; scope < summary_.scopes.size(); ++scope)
      labels.push_back(summary_.scopes[scope].labels.Get(name));
    const Places places = PlacesOf(labels);
    std::vector<char> groups_by_it;
    for (const Subject& subject : subjects_)
      groups_by_it.push_back(Contains(subject.grouped, name) ? 1 : 0);
    const bool constant =
        places.count == 2 && !Contains(labels, Symbol()) && !Contains(groups_by_it, 0);
    ordering.ThenBy(constant ? 1 : places.count, [&](std::size_t i) -> std::uint32_t {
      if (groups_by_it[members_[i].subject] == 0) return 0;
      const Summary::Group& group = summary_.groups[members_[i].group];
      const std::uint32_t own = cells > 0 ? places.of_item[group.cell] : 0;
      return own != 0 ? own : places.of_item[cells + group.scope - first_scope_];
    });
    return places.count > 1;
  }

  void Fill(const Subject& subject, const Labels& labels, RowKey& key) const {
    for (const auto& [name, value] : labels) {
      const std::optional<std::size_t> column = set_.IndexOf(name);
      if (column && Contains(subject.grouped, name)) key[*column] = value;
    }
  }

  RowKey KeyOf(const Subject& subject, const Summary::Scope& scope) const {
    RowKey key(set_.keys.size());
    Fill(subject, scope.labels, key);
    return key;
  }

  void AddToRow(const Member& member, Row& row) {
    const Subject& subject = subjects_[member.subject];
    const Summary::Group& group = summary_.groups[member.group];
    const Summary::Scope& scope = summary_.scopes[group.scope];
    if (row.inputs.empty()) {
      if (const std::pair keyed(member.subject, group.scope); keyed != keyed_) {
        scope_key_ = KeyOf(subject, scope);
        keyed_ = keyed;
      }
      Fill(subject, summary_.cells[group.cell].labels, row.key = scope_key_);
      row.metric = member.metric;
      row.inputs.resize(subject.inputs.size());
    }
    row.inputs[member.input].Add(group.aggregate);
    row.cut |= scope.cut && Contains(subject.grouped, key::kBatch);
    const std::vector<std::uint32_t>& pools = subject.pool_of_scope;
    if (!pools.empty() && pools[group.scope] != kUnset && row.scopes.empty())
      row.scopes.push_back(pools[group.scope]);
  }

  /// A row's batches are those of all scopes that fall into its group, with or without samples.
  void CountBatches(Subject& subject) {
    const Metric* metric = subject.schema->FindMetric(subject.metric);
    const bool sampled = metric != nullptr && metric->sampled;
    HashMap<RowKey, std::uint32_t> pools;
    for (const Summary::Scope& scope : summary_.scopes) {
      const bool selected = scope.labels.Get(key::kParser) == subject.schema->parser &&
                            std::ranges::all_of(view_.where, [&](const Filter& filter) {
                              const Symbol value = scope.labels.Get(filter.key);
                              return !value || filter.Accepts(value);
                            });
      std::uint32_t& pool = subject.pool_of_scope.emplace_back(kUnset);
      if (!selected) continue;
      const auto next = static_cast<std::uint32_t>(set_.batches.size());
      pool = pools.try_emplace(KeyOf(subject, scope), next).first->second;
      if (pool == next) set_.batches.push_back(0);
      set_.batches[pool] +=
          std::max(scope.BatchesOf(subject.metric), sampled ? 0 : scope.BatchesOf({}));
    }
  }

  /// Values in units that do not convert stay in separate rows.
  std::uint32_t MetricIndex(Subject& subject, Symbol cell_dimension) {
    for (const auto& [dimension, index] : subject.metric_by_dimension) {
      if (dimension == cell_dimension) return index;
    }
    const Metric* declared = subject.schema->FindMetric(subject.metric);
    Metric metric = declared != nullptr ? *declared : Metric{subject.metric, {}};
    if (!metric.formula) metric.dimension = cell_dimension;
    if (declared == nullptr && cell_dimension.text().ends_with("/s"))
      metric.better = Better::kHigher;
    metric.partition = PartitionKeys(*subject.schema, subject.metric, set_.path_keys);
    const auto same = std::ranges::find_if(set_.metrics, [&](const Metric& known) {
      return known.name == metric.name && known.dimension == metric.dimension &&
             (known.formula ? known.formula->source() : "") ==
                 (metric.formula ? metric.formula->source() : "");
    });
    const auto index = static_cast<std::uint32_t>(same - set_.metrics.begin());
    if (same == set_.metrics.end()) set_.metrics.push_back(std::move(metric));
    subject.metric_by_dimension.emplace_back(cell_dimension, index);
    return index;
  }

  const Summary& summary_;
  const View& view_;
  RowSet& set_;
  std::vector<Subject> subjects_;
  std::deque<Member> members_;
  std::vector<Symbol> keys_of_cells_;
  std::size_t first_scope_ = summary_.scopes.size();  // A followed log asks only for its latest.
  std::pair<std::uint32_t, std::uint32_t> keyed_{kUnset, kUnset};
  RowKey scope_key_;
};

}  // namespace

RowSet MakeRows(const Summary& summary, const Query& query, const Question& question,
                const std::vector<std::size_t>* only) {
  const View& view = question.view;
  RowSet set;
  set.path_keys = query.extra_keys;
  set.stats = view.StatsOrDefault();
  set.shown_stats = set.stats.size();
  if (view.sort && !Contains(Spellings(set.stats), view.sort->spelling))
    set.stats.push_back(*view.sort);
  const std::vector<Symbol> metrics = MetricsOf(summary, question);
  const KeyLayout layout = LayOutKeys(summary, query, question, metrics);

  Grouper grouper(summary, view, set);
  for (const Symbol metric : metrics) {
    for (const Schema* schema : question.schemas)
      grouper.Select(*schema, metric, layout.grouped, only);
  }
  grouper.MakeRows(layout.keys, layout.optional);
  if (std::ranges::any_of(set.metrics,
                          [](const Metric& metric) { return metric.formula.has_value(); })) {
    std::erase_if(set.rows, [&](const Row& row) {
      return set.metrics[row.metric].formula && !set.Compute(row, set.stats.front());
    });
  }
  for (const Fold& fold : view.across) {
    std::vector<Symbol> keys = {fold.key};
    if (fold.key == key::kBatch && layout.epoch_follows_batch) keys.push_back(key::kEpoch);
    FoldRows(set, keys, fold.kind);
  }
  DropUnusedKeys(set, layout.optional);
  set.SumPartitions();
  return set;
}

}  // namespace batchtime
