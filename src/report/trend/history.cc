#include "report/trend/history.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "batchtime/error.h"
#include "report/compare/pairing.h"
#include "report/compare/partners.h"
#include "report/compare/statistics.h"
#include "report/insight/phrases.h"
#include "report/trend/change_points.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

constexpr double kFalseAlarmRate = 0.02;  // For the newest run, over all rows.

/// Without -m, --by or --section, a trend chooses its own rows.
bool ChoosesRows(const Query& query) { return query.uses_sections() && query.sections.empty(); }

/// Exact, and missing if no run in the stretch has the row.
Figure MedianLevel(const PairedRow& row, Stretch runs) {
  std::vector<Decimal> known;
  for (std::size_t run = runs.first; run < runs.end; ++run) {
    if (const Figure figure = row.FigureIn(run)) known.push_back(*figure);
  }
  if (known.empty()) return std::nullopt;
  std::ranges::sort(known);
  return (known[(known.size() - 1) / 2] + known[known.size() / 2]) * Decimal(5, -1);
}

/// The runs that have a row, on a scale where a difference is a relative change.
struct ScaledLevels {
  std::vector<std::size_t> runs;
  std::vector<double> values;
  double least_noise = 0;

  explicit ScaledLevels(const PairedRow& row) {
    std::vector<double> errors;
    double largest = 0;
    for (std::size_t run = 0; run < row.levels.size(); ++run) {
      const Figure figure = row.FigureIn(run);
      if (!figure) continue;
      runs.push_back(run);
      largest = std::max(largest, std::abs(values.emplace_back(figure->ToDouble())));
      errors.push_back(row.levels[run]->batches.RelativeError().value_or(0));
    }
    if (largest == 0) return;
    least_noise = Median(errors);
    const bool positive = std::ranges::min(values) > 0;
    for (double& value : values) value = positive ? std::log(value) : value / largest;
  }

  Stretch InAllRuns(Stretch stretch) const {
    return {runs[stretch.first], runs[stretch.end - 1] + 1};
  }
};

/// Finds the layers and timers that moved when a row did.
class CauseFinder {
 public:
  CauseFinder(std::span<const RunLevels> runs, const Query& query) {
    std::vector<const Levels*> levels;
    for (const RunLevels& run : runs) levels.push_back(&run.parts);
    View view = query.view;
    AddAllUnique(view.by, kPartKeys);
    parts_ = PairRows(levels, view, false);
  }

  std::vector<Step::Cause> Of(const std::vector<Symbol>& keys, const PairedRow& whole, bool is_main,
                              const Step& step, Stretch before, Stretch after) const {
    constexpr std::size_t kMostCauses = 3;
    const bool is_time = whole.metric.dimension == dimension::kTime;
    if (!is_time && whole.metric.better != Better::kHigher) return {};
    const Decimal sign((step.after > step.before) == is_time ? 1 : -1);
    std::vector<Step::Cause> causes;
    for (const PairedRow* part : PartsOf(keys, whole, is_main)) {
      const Decimal was = MedianLevel(*part, before).value_or(Decimal());
      const Decimal change = MedianLevel(*part, after).value_or(Decimal()) - was;
      const std::string name = NameOf(*part, keys);
      // Another measurement of the whole explains nothing.
      if (name.empty() && (part->metric.name == metric::kStepTime ||
                           (is_time && was >= step.before * Decimal(9, -1))))
        continue;
      if (change * sign > Decimal())
        causes.push_back({name.empty() ? part->metric.name.str() : name, change});
    }
    const auto size = [&](const Step::Cause& cause) { return cause.change * sign; };
    std::ranges::stable_sort(causes, std::greater(), size);
    Decimal explained;
    for (const Step::Cause& cause : causes) explained += size(cause);
    // Timers that cover less than half of the step did not cause it.
    if (causes.empty() || (is_time && explained * Decimal(2) < (step.after - step.before) * sign))
      return {};
    // A change that is spread over many layers is shown by the largest of them.
    Decimal least = size(causes.front()) * Decimal(5, -1);
    if (is_time) least = std::min(least, (step.after - step.before) * sign * Decimal(1, -1));
    std::vector<std::string> named;
    std::erase_if(causes, [&](const Step::Cause& cause) {
      const std::size_t before_it = named.size();
      return size(cause) < least || before_it == kMostCauses ||
             AddUnique(named, cause.name) < before_it;
    });
    return causes;
  }

 private:
  /// The whole's own metric, where that is broken down further. Otherwise all other times, but only
  /// for the main metric or a rate: one timer is no part of another.
  std::vector<const PairedRow*> PartsOf(const std::vector<Symbol>& keys, const PairedRow& whole,
                                        bool is_main) const {
    std::vector<const PairedRow*> own;
    std::vector<const PairedRow*> others;
    for (const PairedRow& part : parts_.rows) {
      bool belongs = whole.metric.dimension == dimension::kTime ? part.figure == whole.figure
                                                                : part.figure == Levels::kPerBatch;
      for (std::size_t i = 0; i < parts_.keys.size(); ++i) {
        const auto column = std::ranges::find(keys, parts_.keys[i]);
        belongs &= column == keys.end() || !whole.key[column - keys.begin()] ||
                   whole.key[column - keys.begin()] == part.key[i];
      }
      if (!belongs) continue;
      if (part.metric.name != whole.metric.name) {
        others.push_back(&part);
      } else if (!NameOf(part, keys).empty()) {
        own.push_back(&part);
      }
    }
    return own.empty() && (is_main || whole.metric.dimension != dimension::kTime) ? others : own;
  }

  /// Empty if it has no label that the whole lacks.
  std::string NameOf(const PairedRow& part, const std::vector<Symbol>& keys_of_whole) const {
    for (const Symbol name : kPartKeys) {
      const auto column = std::ranges::find(parts_.keys, name);
      if (column == parts_.keys.end() || Contains(keys_of_whole, name)) continue;
      if (const Symbol label = part.key[column - parts_.keys.begin()]) return SayName(label);
    }
    return "";
  }

  Pairing parts_;
};

class HistoryFinder {
 public:
  HistoryFinder(std::span<const RunLevels> runs, const Query& query)
      : runs_(runs), query_(query), causes_(runs, query) {}

  Histories Find(Symbol run_key) {
    for (const RunLevels& run : runs_) result_.runs.push_back(run.name);
    const std::span last_two = std::span(result_.runs).last(2);
    Partners partners({last_two.begin(), last_two.end()}, query_, false);
    for (std::size_t question = 0; question < runs_.front().followed.size(); ++question) {
      std::vector<const Levels*> levels;
      for (const RunLevels& run : runs_) levels.push_back(&run.followed[question]);
      partners.Note(std::span(levels).last(2));
      const Pairing& pairing = pairings_.emplace_back(PairRows(levels, query_.view, false));
      AddAllUnique(result_.keys, pairing.keys);
    }
    // Runs are the axis here, and so is the path label that orders them.
    if (!Contains(query_.view.by, key::kRun)) std::erase(result_.keys, key::kRun);
    std::erase(result_.keys, run_key);
    const std::vector<PairedRow> rows = ChooseRows();
    RequireMetrics(rows);
    main_metric_ = rows.front().metric.name;
    for (const PairedRow& row : rows) result_.rows.push_back(Follow(row, rows.size()));
    result_.unpaired = partners.Unpaired();
    return std::move(result_);
  }

 private:
  std::vector<PairedRow> ChooseRows() const {
    std::vector<PairedRow> rows;
    HashSet<std::pair<RowKey, std::array<Symbol, 2>>> listed;  // Two sections may show one row.
    for (const Pairing& pairing : pairings_) {
      for (PairedRow row : pairing.rows) {
        Labels labels;
        for (std::size_t i = 0; i < pairing.keys.size(); ++i)
          labels.Set(pairing.keys[i], row.key[i]);
        row.key.clear();
        for (const Symbol name : result_.keys) row.key.push_back(labels.Get(name));
        const bool has_figure = std::ranges::any_of(row.levels, [&](const Level* level) {
          return level != nullptr && level->figures[row.figure];
        });
        if (has_figure && listed.insert({row.key, {row.metric.name, row.metric.dimension}}).second)
          rows.push_back(std::move(row));
      }
    }
    if (ChoosesRows(query_)) KeepSpeeds(rows);
    const std::size_t phase = std::ranges::find(result_.keys, key::kPhase) - result_.keys.begin();
    std::ranges::stable_sort(rows, {}, [&](const PairedRow& row) {
      return std::pair(phase < row.key.size() && IsEvaluation(row.key[phase]),
                       ChoosesRows(query_) && row.metric.name != metric::kStepTime);
    });
    return rows;
  }

  /// Shares follow from the times, and a total from the length of the run.
  static void KeepSpeeds(std::vector<PairedRow>& rows) {
    const bool has_batches = std::ranges::any_of(rows, [](const PairedRow& row) {
      return !row.metric.formula && row.stat.kind == Stat::Kind::kPerBatch;
    });
    const auto says_nothing = [&](const PairedRow& row) {
      return row.metric.better == Better::kNeither ||
             row.metric.dimension == dimension::kFraction ||
             (has_batches && row.stat.kind == Stat::Kind::kSum);
    };
    if (!std::ranges::all_of(rows, says_nothing)) std::erase_if(rows, says_nothing);
  }

  void RequireMetrics(const std::vector<PairedRow>& rows) const {
    std::vector<Symbol> metrics = query_.view.metrics;
    if (metrics.empty() && !rows.empty()) metrics = {rows.front().metric.name};
    if (metrics.empty())
      throw Error(runs_.back().name + ": nothing was measured", Status::kNothingFound);
    for (const Symbol metric : metrics) {
      for (std::size_t run = 0; run < runs_.size(); ++run) {
        const auto has_it = [&](const PairedRow& row) {
          return row.metric.name == metric && row.FigureIn(run);
        };
        if (std::ranges::none_of(rows, has_it)) {
          throw Error(fmt::format("{}: this run has no {}", runs_[run].name, metric.str()),
                      Status::kNothingFound);
        }
      }
    }
  }

  History Follow(const PairedRow& row, std::size_t row_count) const {
    const ScaledLevels scaled(row);
    History history{{}, std::vector<Figure>(runs_.size()), {}, NewestOf(row, scaled, row_count)};
    for (std::size_t run = 0; run < runs_.size(); ++run)
      history.levels.push_back(row.FigureIn(run));
    std::optional<Stretch> previous;
    for (const Stretch stretch : FindStretches(scaled.values, scaled.least_noise)) {
      const Stretch runs = scaled.InAllRuns(stretch);
      const Figure level = MedianLevel(row, runs);
      for (std::size_t run = runs.first; run < runs.end; ++run) history.steady[run] = level;
      if (previous) {
        Step step{runs.first, *history.steady[previous->first], *level};
        step.causes =
            causes_.Of(result_.keys, row, row.metric.name == main_metric_, step, *previous, runs);
        history.steps.push_back(std::move(step));
      }
      previous = runs;
    }
    return history;
  }

  Change NewestOf(const PairedRow& row, const ScaledLevels& scaled, std::size_t row_count) const {
    Change change;
    change.key = row.key;
    change.metric = row.metric;
    change.stat = row.StatName();
    change.after = row.FigureIn(runs_.size() - 1);
    change.estimated = std::ranges::any_of(
        row.levels, [](const Level* level) { return level != nullptr && level->estimated; });
    if (!change.after || scaled.runs.size() == 1) {
      if (!change.after) change.before = row.FigureIn(scaled.runs.back());
      change.verdict = change.after ? Change::Verdict::kAdded : Change::Verdict::kRemoved;
      return change;
    }
    const NewestRun newest = JudgeNewest(scaled.values, scaled.least_noise);
    const Stretch steady = scaled.InAllRuns(newest.steady);
    change.before = MedianLevel(row, steady);
    change.after_without_gains =
        ShareWithoutGains(change, *row.levels[steady.end - 1], *row.levels.back());
    if (newest.p) {
      change.p = 2 * *newest.p;
      const bool is_real = *newest.p * static_cast<double>(row_count) <= kFalseAlarmRate;
      change.verdict = is_real ? Change::Verdict::kReal : Change::Verdict::kNoise;
    }
    SettleVerdict(change);
    return change;
  }

  std::span<const RunLevels> runs_;
  const Query& query_;
  CauseFinder causes_;
  std::vector<Pairing> pairings_;
  Symbol main_metric_;
  Histories result_;
};

}  // namespace

TrendQuestions::TrendQuestions(const Summary& summary, const Query& query)
    : followed(QuestionsWithTotals(summary, query)), parts{{}, summary.Formats()} {
  const auto is_breakdown = [](const Question& question) {
    return !question.view.by.empty() && !question.schemas.front()->compares_means;
  };
  if (ChoosesRows(query) && !std::ranges::all_of(followed, is_breakdown))
    std::erase_if(followed, is_breakdown);
  parts.view.by = query.view.by;
  AddAllUnique(parts.view.by, kPartKeys);
  parts.view.where = query.view.where;
  std::ranges::copy_if(query.view.across, std::back_inserter(parts.view.across),
                       [](const Fold& fold) { return key::IsPartition(fold.key); });
}

RunLevels::RunLevels(const Side& side, const Query& query, const TrendQuestions& questions)
    : name(side.name) {
  for (const Question& question : questions.followed)
    followed.push_back(LevelsOf(side, query, question));
  Query of_parts = query;
  of_parts.view.stats.clear();
  parts = LevelsOf(side, of_parts, questions.parts);
  std::erase_if(parts.rows, [&](const Level& level) {
    const Metric& metric = parts.metrics[level.metric];
    return metric.formula || metric.dimension != dimension::kTime;
  });
  for (Level& level : parts.rows) level.batches = {};  // They are large, and no part is tested.
}

Histories FindHistories(std::span<const RunLevels> runs, const Query& query, Symbol run_key) {
  return HistoryFinder(runs, query).Find(run_key);
}

}  // namespace batchtime
