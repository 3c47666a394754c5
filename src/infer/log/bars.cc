#include "infer/log/bars.h"

#include <algorithm>
#include <span>
#include <utility>

#include "infer/log/bar_nesting.h"
#include "infer/log/bar_roles.h"
#include "infer/log/progress.h"

namespace batchtime::infer {
namespace {

/// A single short bar could as well count epochs as steps.
bool CannotCountEpochs(const BarSeries& series) {
  return series.passes.size() > 1 || series.total > kMostEpochs;
}

/// What the lines that are not bars show around the passes of one.
struct Surroundings {
  std::size_t announced_as_evaluation = 0;  // Passes, like the others.
  std::size_t announced_as_training = 0;
  std::size_t scored_within = 0;
  std::size_t beside_training = 0;
};

Surroundings LookAround(const BarSeries& series, const std::vector<Survey::Sign>& lines) {
  constexpr std::size_t kNear = 4;
  const auto announces = [](const Survey::Sign& sign) {
    constexpr Senses kTelling = sense::kPhase | sense::kChore | sense::kData | sense::kSample |
                                sense::kSize | sense::kStart;
    const Senses begins = sign.text.ends_with("...") ? sense::kStart : Senses{0};
    const std::string_view last_sentence = sign.text.substr(sign.text.rfind(". ") + 1);
    return !sign.is_bar &&
           ((SensesOf(last_sentence) & kTelling) | begins) == (sense::kTrain | sense::kStart);
  };

  const auto trains = [](const Survey::Sign& sign) { return sign.Trains() && !sign.is_bar; };
  const auto names_epoch = [](const Survey::Sign& sign) {
    return !std::isnan(sign.epoch) && !sign.is_bar;
  };
  // Settings may come between the announcement and the bar, but no other work.
  const auto is_announced = [&](auto opening) {
    constexpr std::ptrdiff_t kMostSettings = 30;
    for (auto line = opening; line != lines.begin() && opening - line < kMostSettings;) {
      if (announces(*--line)) return true;
      if (std::cmp_greater_equal(opening - line, kNear) && (line->is_bar || line->evaluates)) break;
    }
    return false;
  };
  Surroundings found;
  for (const BarSeries::Round& pass : series.passes) {
    auto opening = lines.begin() + static_cast<std::ptrdiff_t>(series.OrderOf(pass.first));
    const auto closing = lines.begin() + static_cast<std::ptrdiff_t>(series.OrderOf(pass.last));
    if (opening != lines.begin() && opening[-1].is_bar)
      --opening;  // Its state before the first item.
    const auto before = opening - std::min<std::ptrdiff_t>(kNear, opening - lines.begin());
    const auto after = closing + std::min<std::ptrdiff_t>(kNear + 1, lines.end() - closing);
    if (opening != lines.begin() && opening[-1].evaluates && !opening[-1].has_score &&
        !opening[-1].is_bar)
      ++found.announced_as_evaluation;
    if (std::any_of(opening, closing, trains)) ++found.scored_within;
    const bool announced = CannotCountEpochs(series) && is_announced(opening);
    if (announced) ++found.announced_as_training;
    if (announced || std::any_of(before, after, names_epoch) || std::any_of(closing, after, trains))
      ++found.beside_training;
  }
  return found;
}

/// The end of a longer line, which a terminal leaves behind other output. That is not its title.
bool IsRemains(const Family& family) {
  return std::ranges::all_of(family.records, [](const Record& record) {
    return record.glued && record.text.find('%') == std::string_view::npos &&
           record.text.find("| ") != std::string_view::npos;
  });
}

bool IsScore(const Column& column) { return column.name().Has(sense::kScore); }

/// A bar over many models has no title, and shows only the best of their scores.
bool IsSearch(const Family& family) {
  const auto is_own_score = [](const Column& column) {
    return IsScore(column) && !column.name().Has(sense::kExtreme);
  };
  return family.head_senses == 0 && family.Has(sense::kScore) &&
         std::ranges::none_of(family.columns, is_own_score);
}

/// Losses may have gone to another stream. What is left is a long bar without a title, in a log
/// that last spoke of training and not of evaluation.
bool IsAllWorkOfTraining(const BarSeries& series, const Survey& survey) {
  constexpr double kShortest = 120;  // Seconds.
  if (series.family->head_senses != 0 || series.LongestPass() < kShortest ||
      !CannotCountEpochs(series))
    return false;
  bool trains = false;
  for (const Survey::Sign& sign :
       std::span(survey.lines).first(series.OrderOf(series.passes.front().last))) {
    if (sign.family == series.family || sign.text.size() > kLongestTitle) continue;
    const Senses senses = SensesOf(sign.text);
    if (HasAny(senses, sense::kData | sense::kSample) || sign.is_bar) continue;
    if (HasAny(senses, sense::kPhase)) trains = !HasAny(senses, sense::kEvaluation);
  }
  return trains;
}

/// How sure it is that the bar is of training; zero if it is not. Says why in its `evidence`.
int Confidence(BarSeries& series, const Survey& survey) {
  const Family& family = *series.family;
  const Senses title = family.head_senses;
  const auto measures = [](const Column& column) {
    return column.in_head && column.first.form == Form::kReal && !column.first.key.empty() &&
           column.values.front() != column.values.back();
  };
  const bool scores =
      std::ranges::any_of(family.columns, IsScore) ||
      (!HasAny(title, sense::kChore) && std::ranges::count_if(family.columns, measures) >= 2);
  const Senses unit = family.bar->unit;
  const bool odd_unit = unit != 0 && !HasAny(unit, sense::kCounter);
  const bool chore = HasAny(title, sense::kChore | sense::kData);
  if (IsRemains(family) || IsSearch(family)) return 0;
  if (family.evaluates || (!scores && (chore || (odd_unit && !HasAny(title, sense::kEpoch)))))
    return 0;
  const Surroundings around = LookAround(series, survey.lines);
  const std::size_t passes = series.passes.size();
  const auto with = [&](int confidence, const char* evidence) {
    series.evidence = evidence;
    series.is_named = confidence >= 3;
    return confidence;
  };
  const bool plain_title = !HasAny(title, sense::kUnknown);
  if (HasAny(title, sense::kTrain) &&
      (scores || plain_title || HasAny(title, sense::kCounter) || around.beside_training > 0))
    return with(4, "its title says that it trains");
  if (3 * around.announced_as_evaluation > passes && !HasAny(title, sense::kEpoch)) return 0;
  if (scores) return with(3, "it shows a loss or another score");
  if (HasAny(title, sense::kEpoch)) return with(3, "its title names the epoch");
  const auto is_bar_of_epochs = [](const Family& other) {
    return other.bar && HasAny(other.head_senses, sense::kEpoch);
  };
  if (plain_title && HasAny(title, sense::kStep) &&
      std::ranges::any_of(survey.families, is_bar_of_epochs))
    return with(3, "its title names steps, and that of another bar epochs");
  if (family.head > 2 && FindEpochColumn(family, &series.count()) != nullptr)
    return with(3, "its title counts epochs");
  if (!plain_title && around.scored_within == 0) return 0;
  const auto otherwise = [&] {
    return IsAllWorkOfTraining(series, survey)
               ? with(1, "it is the only long work in a log that speaks of training")
               : 0;
  };
  // A run that only tests prints scores too.
  if (!survey.has_losses && !survey.has_epochs && passes == 1 && around.announced_as_training == 0)
    return otherwise();
  if (around.scored_within > 0 && passes == 1) return with(2, "losses are printed while it runs");
  if (2 * std::max(around.beside_training, around.scored_within) < passes) return otherwise();
  return with(passes > 1 ? 2 : 1, "losses or epochs are printed next to it");
}

/// Whether epoch numbers, in its title or in the lines between its states, keep up with its count.
bool KeepsUpWithEpochs(const BarSeries& series, const Survey& survey) {
  const BarSeries::Round pass = series.passes.front();
  std::size_t record = pass.last;
  const double first_epoch = survey.lines[series.OrderOf(pass.first)].epoch;
  const double first_count = series.count().values[pass.first];
  for (std::size_t order = series.OrderOf(pass.last) + 1; order-- > series.OrderOf(pass.first);) {
    while (series.OrderOf(record) > order || !series.Has(record)) --record;
    const double epoch = survey.lines[order].epoch;
    const double count = series.count().values[record];
    if (!std::isnan(epoch))
      return count >= 2 && epoch >= 2 && (epoch != first_epoch || count <= first_count + 1) &&
             std::abs(epoch - count) <= 1 + 0.1 * count;
  }
  return false;
}

/// Nobody validates after every step.
bool ValidatesAfterEachItem(const BarSeries& series, const Survey& survey) {
  const BarSeries::Round pass = series.passes.front();
  const double items = series.count().values[pass.last] - series.count().values[pass.first];
  double validated = 0;
  for (std::size_t i = pass.first; i < pass.last; ++i) {
    const std::span between = survey.Between(series.OrderOf(i), series.OrderOf(i + 1));
    validated += std::ranges::any_of(between, &Survey::Sign::has_evaluation) ? 1 : 0;
  }
  const auto changes_with_each = [&](const Column& column) {
    const auto shown = std::span(column.values).first(pass.last + 1).subspan(pass.first);
    double changes = 0;
    for (std::size_t i = 1; i < shown.size(); ++i)
      changes += std::abs(shown[i] - shown[i - 1]) > 0 ? 1 : 0;
    return column.name().Has(sense::kEvaluation) && changes >= 0.6 * items;
  };
  return items >= 2 && (validated >= 0.8 * items ||
                        (items >= 5 && series.passes.size() == 1 &&
                         std::ranges::any_of(series.family->columns, changes_with_each)));
}

bool IsOverEpochs(const BarSeries& series, std::span<const BarSeries> all, const Survey& survey) {
  const Family& family = *series.family;
  const Column* epoch = FindEpochColumn(family, &series.count());
  if (HasAny(family.bar->unit, sense::kEpoch) || KeepsUpWithEpochs(series, survey) ||
      ValidatesAfterEachItem(series, survey))
    return true;
  if (epoch != nullptr && epoch->in_head) return false;
  if (HasAny(family.head_senses, sense::kEpoch) && family.head == 0) return true;
  const auto trains_in_each = [&](const BarSeries& inner) {
    const double counts = inner.confidence > 0 ? CountsPerPass(series, inner) : 0;
    return counts >= 0.5 && counts <= 1.5;
  };
  if (HasAny(family.head_senses, sense::kStep)) return false;
  if (std::ranges::any_of(all, trains_in_each)) return true;
  if (series.passes.size() > 1) return false;
  const double count = series.count().values[series.passes[0].last];
  return Contains(survey.settings.epoch_counts, series.total) ||
         std::ranges::any_of(all, [&](const BarSeries& inner) {
           return inner.passes.size() > 1 && series.seconds > 0.7 * inner.seconds &&
                  std::abs(static_cast<double>(inner.passes.size()) - count) <= 1;
         });
}

/// Whether lines of evaluation, or another bar at work, come between two of its states.
bool HoldsValidation(const BarSeries& series, const Survey& survey) {
  for (const BarSeries::Round& pass : series.passes) {
    for (std::size_t from = pass.first, to = from + 1; to <= pass.last; ++to) {
      if (!series.Has(to)) continue;
      const std::span between = survey.Between(series.OrderOf(from), series.OrderOf(to));
      const bool other_work = survey.EvaluatesBetween(series.OrderOf(from), series.OrderOf(to)) ||
                              std::ranges::count(between, true, &Survey::Sign::is_bar) >= 3;
      if (other_work && series.count().values[from] < series.count().totals[from]) return true;
      from = to;
    }
  }
  return false;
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

/// Under a telling title, another total is another batch size or run, unless the two take turns.
void NoteOtherTotals(BarSeries& chosen, const std::vector<BarSeries>& all) {
  const Senses title = chosen.family->head_senses;
  const bool tells = HasAny(title, sense::kTrain | sense::kEpoch) || chosen.family->head > 0;
  if (!tells && chosen.totals.size() <= kMostListedTotals) return;
  chosen.other_totals.emplace();
  for (const BarSeries& other : all) {
    if (other.family != chosen.family || other.total == chosen.total) continue;
    if (!tells ||
        (Interleave(chosen, other) && !(HasAny(title, sense::kTrain) && ComesInRows(other))) ||
        (other.passes.size() == 1 && !HasAny(title, sense::kTrain)))
      AddAllUnique(*chosen.other_totals, other.totals);
  }
}

/// A bar that goes past its total drops it, and is then only the tail of that bar.
bool OverrunsAnother(const BarSeries& series, const std::vector<BarSeries>& all) {
  const double first = series.count().values[series.passes.front().first];
  return series.total == 0 && first > 2 &&
         std::ranges::count(all, first - 1, &BarSeries::total) > 0;
}

/// Whether nothing in its own text or its role speaks against training.
bool MayTrain(const BarSeries& series) {
  const Family& family = *series.family;
  return !series.is_other_work && !family.evaluates &&
         !HasAny(family.head_senses, sense::kChore | sense::kData) &&
         (family.bar->unit == 0 || HasAny(family.bar->unit, sense::kCounter)) && !IsRemains(family);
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
  bars.within_epoch->holds_validation = HoldsValidation(*bars.within_epoch, survey);
  bars.within_epoch->validation_steps = CountValidationSteps(*bars.within_epoch, all);
  return bars;
}

}  // namespace batchtime::infer
