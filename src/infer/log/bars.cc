#include "infer/log/bars.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

#include "infer/log/bar_epochs.h"
#include "infer/log/bar_evidence.h"
#include "infer/log/bar_nesting.h"
#include "infer/log/bar_roles.h"
#include "infer/log/time_columns.h"

namespace batchtime::infer {
namespace {

/// Whether lines of evaluation, or another bar at work, come between two of its states.
bool HoldsValidation(const BarSeries& series, const Survey& survey) {
  for (const BarSeries::Round& pass : series.passes) {
    for (std::size_t from = pass.first, to = from + 1; to <= pass.last; ++to) {
      if (!series.Has(to)) continue;
      const std::span between = survey.Between(series.OrderOf(from), series.OrderOf(to));
      const bool other_work = survey.EvaluatesBetween(series.OrderOf(from), series.OrderOf(to)) ||
                              std::ranges::count(between, true, &Survey::Sign::is_bar) >= 3;
      if (other_work && series.count().values[from] != series.count().totals[from]) return true;
      from = to;
    }
  }
  return false;
}

std::vector<StatedValidation> FindHiddenValidations(const BarSeries& series, const Survey& survey) {
  constexpr std::size_t kFewStates = 4;  // For each validation.
  const std::size_t end = series.OrderOf(series.passes.back().last);
  std::vector validations =
      FindStatedValidations(survey, end).value_or(std::vector<StatedValidation>());
  std::size_t count = 0;
  double seconds = 0;
  for (const auto& [family, time] : validations) {
    const auto before = std::span(time->values).first(family->RecordsUpTo(end));
    count += before.size();
    seconds += ScaleOf(*time) * std::accumulate(before.begin(), before.end(), 0.0);
  }
  std::size_t states = 0;
  for (std::size_t i = 0; i < series.family->size(); ++i) states += series.Has(i) ? 1 : 0;
  const bool are_hidden = series.MaySpanRuns() && series.StartsAtZero() &&
                          states <= kFewStates * count && seconds < series.seconds;
  if (!are_hidden) validations.clear();
  return validations;
}

/// Some bars go on to count the steps of the validation, which has a bar of its own as well.
double CountValidationSteps(const BarSeries& series, const std::vector<BarSeries>& all) {
  const BarSeries::Round pass = series.passes.front();
  for (const BarSeries& other : all) {
    if (!other.family->evaluates || other.total == 0 || other.total >= series.total) continue;
    for (const BarSeries::Round& inner : other.passes) {
      std::size_t record = pass.first;
      while (record < pass.last && series.OrderOf(record + 1) < other.OrderOf(inner.first))
        ++record;
      const double left = series.total - series.count().values[record];
      const double unseen = other.total - other.count().values[inner.first];
      if (record > pass.first && left >= unseen && left > 0 &&
          left <= other.total + 0.02 * series.total &&
          series.count().values[pass.last] > series.total - other.total &&
          series.OrderOf(pass.last) > other.OrderOf(inner.first))
        return other.total;
    }
  }
  return 0;
}

/// Whether it is drawn full only with the result of a validation, which has held it up.
bool FillsAfterValidation(const BarSeries& series) {
  const Column& count = series.count();
  const std::vector<double>& elapsed = series.elapsed().values;
  std::size_t passes = 0;
  double delay = 0;
  for (const BarSeries::Round& pass : series.passes) {
    std::size_t before = pass.last;
    while (before > pass.first && count.values[before] == count.totals[before]) --before;
    const double unseen = count.totals[before] - count.values[before];
    const auto is_new_result = [&](const Column& column) {
      return column.name().Has(sense::kEvaluation) && !std::isnan(column.values[before + 1]) &&
             column.values[before + 1] != column.values[before];
    };
    if (before == pass.last || unseen != 1 ||
        std::ranges::none_of(series.family->columns, is_new_result))
      continue;
    ++passes;
    delay += elapsed[before + 1] - elapsed[before] - elapsed[before] / count.values[before];
  }
  return 2 * passes > series.passes.size() && delay > 0.02 * series.seconds;
}

/// Under a telling title, another total is another batch size or run, unless the two take turns.
void NoteOtherTotals(BarSeries& chosen, const std::vector<BarSeries>& all) {
  const Senses title = chosen.family->head_senses;
  const bool names_training = HasAny(title, sense::kTrain);
  const bool names_steps = chosen.is_named && HasAny(title, sense::kStep);
  const bool tells =
      HasAny(title, sense::kTrain | sense::kEpoch) || names_steps || chosen.family->head > 0;
  if (!tells && chosen.totals.size() <= kMostListedTotals) return;
  chosen.other_totals.emplace();
  for (const BarSeries& other : all) {
    if (other.family != chosen.family || other.total == chosen.total) continue;
    const bool takes_turns =
        Interleave(chosen, other) && !((names_training || names_steps) && ComesInRows(other));
    if (!tells || takes_turns || (other.passes.size() == 1 && !names_training))
      AddAllUnique(*chosen.other_totals, other.totals);
  }
}

const Family* FindTellingLosses(const BarSeries& series) {
  const Family* losses = series.role.meanwhile;
  if (losses == nullptr || losses->bar || series.other_totals || series.total == 0 ||
      !series.MaySpanRuns() || !series.StartsAtZero())
    return nullptr;
  const bool follow_its_states = std::ranges::all_of(losses->records, [&](const Record& loss) {
    const std::size_t states = series.family->RecordsUpTo(loss.order);
    return states > 0 && series.Has(states - 1);
  });
  return follow_its_states ? losses : nullptr;
}

/// A bar that goes past its total drops it, and is then only the tail of that bar.
bool OverrunsAnother(const BarSeries& series, const std::vector<BarSeries>& all) {
  const double first = series.count().values[series.passes.front().first];
  return series.total == 0 && first > 2 &&
         std::ranges::count(all, first - 1, &BarSeries::total) > 0;
}

void GiveWayByRole(BarSeries& series, std::span<BarSeries> all) {
  const auto trains_instead = [&](const BarSeries& other) {
    return other.confidence > 0 && other.seconds < series.seconds &&
           TrainsRatherThan(other, series);
  };
  if (!HasAny(series.family->head_senses, sense::kTrain | sense::kCounter) &&
      std::ranges::any_of(all, trains_instead)) {
    series.confidence = 0;
    series.is_other_work = true;
  }
}

/// The lines beside a bar of validation are much like those beside one of training. So a bar that
/// only they speak for gives way to one that runs around it, or that takes longer in each turn.
void GiveWayToLongerBars(BarSeries& series, std::span<BarSeries> all) {
  for (BarSeries& other : all) {
    if (series.confidence == 0 ||
        HasAny(series.family->head_senses, sense::kTrain | sense::kCounter))
      return;
    if (!MayTrain(other) || other.seconds < 1.5 * series.seconds) continue;
    const double counts = CountsPerPass(other, series);
    const bool stands_in = counts > 2 || (!series.is_named && TakeTurns(other, series));
    if (stands_in && other.confidence < series.confidence) {
      other.confidence = std::min(series.confidence, 2);
      other.evidence = "losses or epochs are printed next to a shorter bar, which goes with it";
    }
    const bool is_side_job =
        !series.is_named && counts == 0 && series.passes.size() <= other.passes.size() &&
        (series.confidence == 1 || other.confidence > 0 || other.passes.size() > 1);
    if (stands_in || is_side_job) series.confidence = 0;
  }
}

}  // namespace

TrainingBars FindTrainingBars(const Survey& survey) {
  std::vector<BarSeries> all = SeriesByRole(survey);
  for (BarSeries& series : all)
    series.confidence = OverrunsAnother(series, all) ? 0 : Confidence(series, survey);
  // Each is held against these alone, since a log may have a bar of another total on every line.
  constexpr std::size_t kMostCompared = 64;
  std::ranges::stable_sort(all, std::greater(), &BarSeries::seconds);
  const std::span longest = std::span(all).first(std::min(all.size(), kMostCompared));
  for (BarSeries& series : longest) GiveWayByRole(series, longest);
  for (BarSeries& series : all) GiveWayToLongerBars(series, longest);
  TrainingBars bars;
  std::pair<int, double> best_within;
  std::pair<int, double> best_over;
  for (BarSeries& series : all) {
    if (series.family->evaluates && series.CountsSteps() && series.StartsAtZero() &&
        series.LongestPass() > (bars.of_validation ? bars.of_validation->LongestPass() : 0) &&
        !HasAny(series.family->head_senses, sense::kChore))
      bars.of_validation = series;
    const std::pair merit(series.confidence, series.LongestPass());
    if (series.confidence == 0) continue;
    const bool over_epochs = IsOverEpochs(series, longest, survey);
    auto& best = over_epochs ? best_over : best_within;
    if (merit <= best) continue;
    best = merit;
    (over_epochs ? bars.over_epochs : bars.within_epoch) = series;
  }
  // A bar around that of the epochs counts trials or folds.
  if (bars.within_epoch && bars.over_epochs &&
      bars.over_epochs->passes.size() > bars.within_epoch->passes.size() &&
      bars.within_epoch->Pace() > 1.5 * bars.over_epochs->Pace())
    bars.within_epoch.reset();
  if (!bars.within_epoch) return bars;
  if (bars.over_epochs && bars.over_epochs->Pace() < 2 * bars.within_epoch->Pace())
    bars.over_epochs.reset();
  NoteOtherTotals(*bars.within_epoch, all);
  bars.within_epoch->telling_losses = FindTellingLosses(*bars.within_epoch);
  bars.within_epoch->hidden_validations = FindHiddenValidations(*bars.within_epoch, survey);
  bars.within_epoch->holds_validation =
      bars.within_epoch->hidden_validations.empty() && HoldsValidation(*bars.within_epoch, survey);
  bars.within_epoch->validation_steps = CountValidationSteps(*bars.within_epoch, all);
  bars.within_epoch->fills_after_validation = FillsAfterValidation(*bars.within_epoch);
  return bars;
}

}  // namespace batchtime::infer
