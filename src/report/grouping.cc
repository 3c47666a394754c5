#include "report/grouping.h"

#include <algorithm>
#include <limits>

#include "report/folding.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

constexpr std::uint32_t kUnset = std::numeric_limits<std::uint32_t>::max();

/// Numbers the distinct keys that it is given.
class KeyTable {
 public:
  std::uint32_t IdOf(const RowKey& key) {
    const auto [entry, added] = ids_.try_emplace(key, static_cast<std::uint32_t>(ids_.size()));
    return entry->second;
  }

 private:
  HashMap<RowKey, std::uint32_t> ids_;
};

/// Makes the rows of one metric of one parser.
class Grouper {
 public:
  Grouper(const Summary& summary, const View& view, const Schema& schema, Symbol metric,
          const std::vector<Symbol>& grouped, RowSet& set)
      : summary_(summary),
        view_(view),
        schema_(schema),
        metric_(metric),
        inputs_(schema.InputsOf(metric)),
        grouped_(grouped),
        set_(set),
        first_row_(set.rows.size()),
        counts_batches_(std::ranges::count(set.stats, Stat::Kind::kPerBatch, &Stat::kind) > 0) {
    input_of_cell_.reserve(summary.cells.size());
    for (const Summary::Cell& cell : summary.cells) {
      const auto input = std::ranges::find(inputs_, cell.metric);
      const bool wanted = cell.parser == schema.parser && input != inputs_.end();
      input_of_cell_.push_back(wanted ? static_cast<std::uint32_t>(input - inputs_.begin())
                                      : kUnset);
    }
    if (counts_batches_) CountBatches();
  }

  void Add(const Summary::Group& group) {
    const std::uint32_t input = input_of_cell_[group.cell];
    if (input == kUnset) return;
    const Summary::Cell& cell = summary_.cells[group.cell];
    const Summary::Scope& scope = summary_.scopes[group.scope];
    const auto label = [&](Symbol name) {
      const Symbol own = cell.labels.Get(name);
      return own ? own : scope.labels.Get(name);
    };
    if (!std::ranges::all_of(
            view_.where, [&](const Filter& filter) { return filter.Accepts(label(filter.key)); }))
      return;

    if (group.scope != keyed_scope_) scope_key_ = KeyOf(scope.labels);
    keyed_scope_ = group.scope;
    RowKey key = scope_key_;
    Fill(cell.labels, key);
    const std::uint32_t metric = MetricIndex(cell.dimension);
    key.push_back(Symbol::Integer(metric));
    const std::size_t index = first_row_ + row_ids_.IdOf(key);
    if (index == set_.rows.size()) {
      key.pop_back();
      set_.rows.push_back({std::move(key), metric});
      set_.rows.back().inputs.resize(inputs_.size());
    }
    Row& row = set_.rows[index];
    if (row.inputs[input] == nullptr) {
      row.inputs[input] = &group.aggregate;
    } else {
      set_.Accumulate(row.inputs[input], group.aggregate);
    }
    row.cut |= scope.cut && Contains(grouped_, key::kBatch);
    if (counts_batches_ && pool_of_scope_[group.scope] != kUnset && row.scopes.empty()) {
      row.scopes.push_back(pool_of_scope_[group.scope]);
    }
  }

 private:
  void Fill(const Labels& labels, RowKey& key) const {
    for (const auto& [name, value] : labels) {
      if (Contains(grouped_, name)) key[*set_.IndexOf(name)] = value;
    }
  }

  RowKey KeyOf(const Labels& labels) const {
    RowKey key(set_.keys.size());
    Fill(labels, key);
    return key;
  }

  /// A row's batches are those of all scopes that fall into its group, with or without samples.
  void CountBatches() {
    const Metric* metric = schema_.FindMetric(metric_);
    const bool sampled = metric != nullptr && metric->sampled;
    const std::size_t first_pool = set_.batches.size();
    KeyTable pools;
    for (const Summary::Scope& scope : summary_.scopes) {
      const bool selected = scope.labels.Get(key::kParser) == schema_.parser &&
                            std::ranges::all_of(view_.where, [&](const Filter& filter) {
                              const Symbol value = scope.labels.Get(filter.key);
                              return !value || filter.Accepts(value);
                            });
      pool_of_scope_.push_back(selected ? static_cast<std::uint32_t>(first_pool) +
                                              pools.IdOf(KeyOf(scope.labels))
                                        : kUnset);
      if (!selected) continue;
      set_.batches.resize(std::max<std::size_t>(set_.batches.size(), pool_of_scope_.back() + 1));
      set_.batches[pool_of_scope_.back()] +=
          std::max(scope.BatchesOf(metric_), sampled ? 0 : scope.BatchesOf({}));
    }
  }

  /// Values in units that do not convert stay in separate rows.
  std::uint32_t MetricIndex(Symbol cell_dimension) {
    if (metric_index_ != kUnset && cell_dimension == indexed_dimension_) return metric_index_;
    const Metric* declared = schema_.FindMetric(metric_);
    Metric metric = declared != nullptr ? *declared : Metric{metric_, {}};
    if (!metric.formula) metric.dimension = cell_dimension;
    if (declared == nullptr && cell_dimension.text().ends_with("/s"))
      metric.better = Better::kHigher;
    metric.partition = PartitionKeys(schema_, metric_, set_.path_keys);
    const auto same = std::ranges::find_if(set_.metrics, [&](const Metric& known) {
      return known.name == metric.name && known.dimension == metric.dimension &&
             (known.formula ? known.formula->source() : "") ==
                 (metric.formula ? metric.formula->source() : "");
    });
    metric_index_ = static_cast<std::uint32_t>(same - set_.metrics.begin());
    indexed_dimension_ = cell_dimension;
    if (same == set_.metrics.end()) set_.metrics.push_back(std::move(metric));
    return metric_index_;
  }

  const Summary& summary_;
  const View& view_;
  const Schema& schema_;
  Symbol metric_;
  std::vector<Symbol> inputs_;
  const std::vector<Symbol>& grouped_;
  RowSet& set_;
  std::size_t first_row_;
  bool counts_batches_;
  std::vector<std::uint32_t> input_of_cell_;
  std::vector<std::uint32_t> pool_of_scope_;
  KeyTable row_ids_;
  std::uint32_t keyed_scope_ = kUnset;
  RowKey scope_key_;
  std::uint32_t metric_index_ = kUnset;
  Symbol indexed_dimension_;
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
  set.keys = layout.keys;

  for (const Symbol metric : metrics) {
    for (const Schema* schema : question.schemas) {
      std::vector<Symbol> grouped = PartitionKeys(*schema, metric, set.path_keys);
      AddAllUnique(grouped, layout.grouped);
      Grouper grouper(summary, view, *schema, metric, grouped, set);
      if (only == nullptr) {
        for (const Summary::Group& group : summary.groups) grouper.Add(group);
      } else {
        for (const std::size_t index : *only) grouper.Add(summary.groups[index]);
      }
    }
  }
  std::erase_if(set.rows, [&](const Row& row) {
    return set.metrics[row.metric].formula && !set.Compute(row, set.stats.front());
  });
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
