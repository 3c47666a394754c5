#include "report/compare/pairing.h"

#include <algorithm>
#include <map>

#include "report/insight/phrases.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

/// Each rank of a job has a device of its own, so devices count within a rank.
bool HasOneValue(const Levels& run, Symbol name) {
  HashMap<std::pair<Labels, std::uint32_t>, Symbol> values;
  return std::ranges::all_of(run.rows, [&](const Level& level) {
    const Labels owner = level.labels.WithKeys([&](Symbol other) {
      return name == key::kDevice && other != name &&
             (key::IsPartition(other) || Contains(run.settings, other));
    });
    const Symbol value = level.labels.Get(name);
    const std::uint32_t metric = name == key::kDevice ? level.metric : 0;
    return values.try_emplace({owner, metric}, value).first->second == value;
  });
}

bool IsIgnored(std::span<const Levels* const> runs, const View& view, Symbol name, bool by_path) {
  if (Contains(view.by, name) || (name == key::kSource && by_path)) return false;
  const bool is_setting =
      std::ranges::any_of(runs, [&](const Levels* run) { return Contains(run->settings, name); });
  if (name == key::kRun && !is_setting) return true;
  return (is_setting || Contains(std::array{key::kSource, key::kRank, key::kDevice}, name)) &&
         std::ranges::all_of(runs, [&](const Levels* run) { return HasOneValue(*run, name); });
}

/// Per batch where all runs have batches, so that a longer run is no regression.
std::size_t ChooseFigure(const PairedRow& row, const Levels& run) {
  if (row.metric.formula) return 0;
  if (run.stats.size() > Levels::kMean + 1) return Levels::kMean + 1;
  if (row.metric.is_rate) return Levels::kMean;
  std::vector<const Level*> present = row.levels;
  std::erase(present, nullptr);
  const auto per_batch = [](const Level* level) { return level->figures[Levels::kPerBatch]; };
  if (std::ranges::all_of(present,
                          [&](const Level* level) { return per_batch(level).has_value(); }))
    return Levels::kPerBatch;
  const bool counts_differ =
      std::ranges::adjacent_find(present, std::not_equal_to(), &Level::count) != present.end();
  const bool repeats = run.are_repeats || row.metric.name == metric::kStepTime ||
                       row.metric.name == metric::kDataTime ||
                       row.metric.dimension == dimension::kFraction;
  return run.compares_means || (repeats && counts_differ) ? Levels::kMean : Levels::kSum;
}

}  // namespace

Pairing PairRows(std::span<const Levels* const> runs, const View& view, bool by_path) {
  Pairing pairing;
  for (const Levels* run : runs) AddAllUnique(pairing.keys, run->keys);
  std::vector<Symbol> ignored = pairing.keys;
  std::erase_if(ignored, [&](Symbol name) { return !IsIgnored(runs, view, name, by_path); });
  std::erase_if(pairing.keys, [&](Symbol name) {
    const auto has_it = [&](const Levels* run) { return Contains(run->keys, name); };
    if (name == key::kParser) return !std::ranges::all_of(runs, has_it);
    return name == key::kSource && Contains(ignored, name) &&
           std::ranges::none_of(runs, &Levels::is_folder);
  });

  HashMap<Symbol, std::size_t> metric_order;
  using Identity = std::tuple<std::size_t, Symbol, RowKey>;
  HashMap<Identity, std::size_t> known;
  std::vector<PairedRow> rows;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    for (const Metric& metric : runs[index]->metrics)
      metric_order.try_emplace(metric.name, metric_order.size());
    for (const Level& level : runs[index]->rows) {
      const Metric& metric = runs[index]->metrics[level.metric];
      RowKey identity;
      for (const Symbol name : pairing.keys)
        identity.push_back(Contains(ignored, name) ? Symbol() : level.labels.Get(name));
      const auto [entry, added] = known.try_emplace(
          {metric_order[metric.name], metric.dimension, std::move(identity)}, rows.size());
      PairedRow& row = added ? rows.emplace_back() : rows[entry->second];
      if (added) {
        for (const Symbol name : pairing.keys) row.key.push_back(level.labels.Get(name));
        row.metric = metric;
        row.levels.resize(runs.size());
      }
      row.levels[index] = &level;
    }
  }
  for (const auto& [identity, index] : std::map(known.begin(), known.end())) {
    PairedRow& row = rows[index];
    row.figure = ChooseFigure(row, *runs.front());
    row.stat = runs.front()->stats[row.figure];
    const auto of_runs = [](const Level* level) {
      return level != nullptr && level->runs_are_batches;
    };
    if (row.figure == Levels::kPerBatch && std::ranges::any_of(row.levels, of_runs))
      row.stat.spelling = "per_run";
    row.metric.dimension = DimensionOf(row.stat).value_or(row.metric.dimension);
    if (row.stat.kind == Stat::Kind::kSpeedup || row.stat.kind == Stat::Kind::kEfficiency)
      row.metric.better = Better::kHigher;
    pairing.rows.push_back(std::move(row));
  }
  return pairing;
}

std::string SayRow(Symbol metric, const std::vector<Symbol>& keys, const RowKey& key) {
  Labels labels;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (keys[i] != key::kRun || key[i] != Symbol::Integer(1)) labels.Set(keys[i], key[i]);
  }
  return metric.str() + (labels.empty() ? "" : " (" + SayLabels(labels) + ")");
}

}  // namespace batchtime
