#include "report/rows/sweep.h"

#include <algorithm>
#include <array>

#include "batchtime/error.h"
#include "number/numeral.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

/// These number the parts of a run, and nobody varies them.
bool IsPosition(Symbol name) {
  return key::IsPartition(name) || name == key::kBatch || name == key::kEpoch ||
         name == key::kThread;
}

bool HasSeveralValues(const Summary& summary, Symbol name) {
  const auto label = [&](const Summary::Group& group) { return LabelOf(summary, group, name); };
  return std::ranges::adjacent_find(summary.groups, std::not_equal_to(), label) !=
         summary.groups.end();
}

bool IsNumeric(const Summary& summary, Symbol name) {
  bool any = false;
  for (const Summary::Group& group : summary.groups) {
    const Symbol value = LabelOf(summary, group, name);
    if (value && !value.is_number()) return false;
    any |= value.is_number();
  }
  return any;
}

/// Whether there are several values, and each run has but one.
bool IsSetting(const Summary& summary, Symbol name, std::vector<Symbol> run_keys) {
  AddAllUnique(run_keys, std::array{key::kSource, key::kRun});
  HashMap<RowKey, Symbol> value_of_run;
  HashSet<Symbol> values;
  for (const Summary::Group& group : summary.groups) {
    const Symbol value = LabelOf(summary, group, name);
    if (!value) continue;
    RowKey run;
    for (const Symbol run_key : run_keys) run.push_back(LabelOf(summary, group, run_key));
    if (value_of_run.try_emplace(std::move(run), value).first->second != value) return false;
    values.insert(value);
  }
  return values.size() > 1;
}

}  // namespace

std::optional<Sweep> FindSweep(const Summary& summary, const Question& question,
                               const std::vector<Symbol>& path_keys) {
  const View& view = question.view;
  const auto swept = std::find_if(view.by.rbegin(), view.by.rend(), [&](Symbol name) {
    const bool folded = std::ranges::count(view.across, name, &Fold::key) > 0;
    return !IsPosition(name) && !folded && IsNumeric(summary, name);
  });
  if (swept == view.by.rend()) {
    if (!view.AsksForScaling() || summary.groups.empty()) return std::nullopt;
    throw Error("speedup and efficiency need --by KEY with a numeric label, such as threads");
  }
  Sweep sweep{*swept, IsSetting(summary, *swept, path_keys)};
  if (sweep.is_setting) {
    sweep.repeats = {key::kSource, key::kRank, key::kRun, key::kDevice};
  } else if (std::ranges::all_of(question.schemas, &Schema::open)) {
    sweep.repeats = {key::kRun};  // A table that repeats the whole sweep.
  }
  std::erase_if(sweep.repeats, [&](Symbol name) {
    return Contains(view.by, name) || name == view.pivot ||
           std::ranges::count(view.across, name, &Fold::key) > 0 ||
           !HasSeveralValues(summary, name);
  });
  return sweep;
}

void AddScaling(RowSet& set, Symbol key) {
  const std::optional<std::size_t> column = set.IndexOf(key);
  const std::optional<std::size_t> mean = set.IndexOf(Stat::Kind::kMean);
  if (!column || !mean) return;
  const auto curve_of = [&](const Row& row) {
    std::pair curve(row.key, row.metric);
    curve.first[*column] = {};
    return curve;
  };
  const auto level_of = [&](const Row& row) {
    return set.FigureOf(row, set.metrics[row.metric].formula ? set.FirstAmount() : *mean);
  };
  // Rows are sorted, so the first of a curve has its lowest value of the key.
  HashMap<std::pair<RowKey, std::uint32_t>, std::pair<Decimal, Decimal>> starts;
  for (Row& row : set.rows) {
    const Figure level = level_of(row);
    const Figure size = ParseDecimal(row.key[*column].str());
    if (!level || !size) continue;
    const auto& [first_size, first_level] =
        starts.try_emplace(curve_of(row), *size, *level).first->second;
    const Figure speedup = set.metrics[row.metric].better == Better::kHigher
                               ? Quotient(*level, first_level)
                               : Quotient(first_level, *level);
    row.fixed = set.FiguresOf(row);
    for (std::size_t stat = 0; speedup && stat < set.stats.size(); ++stat) {
      if (set.stats[stat].kind == Stat::Kind::kSpeedup) row.fixed[stat] = speedup;
      if (set.stats[stat].kind == Stat::Kind::kEfficiency)
        row.fixed[stat] = Quotient(*speedup * first_size, *size);
    }
  }
}

}  // namespace batchtime
