#include "infer/log/epochs.h"

#include <cmath>
#include <utility>

#include "infer/log/bar_epochs.h"
#include "infer/log/epoch_rules.h"
#include "infer/log/first_epochs.h"
#include "infer/log/run_totals.h"

namespace batchtime::infer {
namespace {

using enum Timing::Kind;

bool HasBarForEachEpoch(const TrainingBars& bars, const StepLines& steps, const Survey& survey) {
  const std::optional<BarSeries>& bar = bars.within_epoch;
  // Where lines count the steps, a bar's counters would get in the way of theirs.
  if (!bar || (steps.family != nullptr && steps.family != bar->family)) return false;
  if (bar->MaySpanRuns() && bar->LongestPass() > 1 &&
      (survey.next_epochs().size() > 2 * bar->passes.size() ||
       (!bars.over_epochs && HasFractionsOfEpochs(bar->role))))
    return false;
  return bar->Length() > 0 && bar->StartsAtZero() &&
         (bar->FillsInEachEpoch() ||
          bar->passes.size() > (survey.has_epochs || bars.over_epochs ? 1 : 2));
}

/// Whether a stated time is not that of the `training` which a clock shows, if that is known: it is
/// only a part of it, or also holds validation.
bool IsContradicted(const EpochLines& lines, double training, bool validates,
                    const StepLines& steps, const Survey& survey) {
  const double stated = lines.timing.pace;
  if (stated < training / 10) return true;
  if (training == 0 || lines.progress.family == steps.family) return false;
  if (stated < 0.7 * training)
    return !lines.timing.column->name().Has(sense::kEpoch | sense::kTrain) &&
           !IsAllSaidOfEpoch(lines.progress, *lines.timing.column);
  constexpr double kMostWithValidation =
      4;  // Beyond that, the clock has more likely missed a part.
  return validates && stated < kMostWithValidation * training &&
         stated > 1.03 * training + lines.timing.column->resolution * lines.timing.scale &&
         !IsOfStepsAlone(lines, steps, survey);
}

/// Whether much of such a time for an epoch is validation, by the most steps that one can have.
bool IsFarLongerThanSteps(double seconds, const StepLines& steps) {
  if (!steps.clock || !steps.validates || RunsOn(steps.progress)) return false;
  double peak = 0;
  for (const double step : steps.progress.counter->values) peak = std::fmax(peak, step);
  return seconds > 1.05 * steps.clock->pace * (peak + steps.progress.stride);
}

/// What gives such a time is an aborted start, or something else than an epoch.
bool IsShorterThanSteps(double seconds, const StepLines& steps) {
  return 3 * seconds < steps.least_epoch_time;
}

/// `by_steps` is the time of an epoch by the clock of its steps, or zero.
std::optional<TrainingSpan> FindCredibleSpan(const EpochLines& lines, const StepLines& steps,
                                             double by_steps, const Survey& survey) {
  std::optional<TrainingSpan> span = FindTrainingSpan(lines.progress, steps.progress, survey);
  if (!span || IsShorterThanSteps(span->seconds, steps)) return std::nullopt;
  const bool fits = by_steps > 0 ? WithinFactor(span->seconds, by_steps, 1.15)
                                 : !IsFarLongerThanSteps(span->seconds / 1.1, steps);
  return fits ? span : std::nullopt;
}

/// The time of a full bar, in an epoch whose stated time is the usual one. Each is held against the
/// bar before it, since epochs may differ by more than a validation takes.
double TimeOfFullBar(const BarSeries& bar, const EpochLines& lines) {
  const std::vector<double>& stated = lines.timing.column->values;
  std::vector<double> shares(stated.size(), NAN);
  for (const BarSeries::Round& pass : bar.passes) {
    const std::size_t next = lines.progress.family->RecordsUpTo(bar.OrderOf(pass.last));
    if (next == stated.size()) break;
    shares[next] = bar.PaceOf(pass) * bar.Length() / (stated[next] * lines.timing.scale);
  }
  const double share = LowerMedian(std::move(shares));
  return std::isfinite(share) ? share * lines.timing.pace : bar.UsualPace() * bar.Length();
}

/// Whether the lines state the time of an epoch's training, and no clock says otherwise. `bar` is
/// one that fills in each epoch, if there is any.
bool StateTraining(const EpochLines& lines, const BarSeries* bar,
                   const std::optional<TrainingSpan>& span, double by_steps, const StepLines& steps,
                   const Survey& survey) {
  if (lines.timing.kind == kClock) return false;
  if (bar == nullptr)
    return !IsContradicted(lines, span ? span->seconds : by_steps, span || steps.validates, steps,
                           survey);
  return !MayBeRunningTotal(lines) &&
         !IsContradicted(lines, TimeOfFullBar(*bar, lines), true, steps, survey);
}

/// For a bare time on the line of every few epochs.
void OfferReadingsOfEpochs(const Survey& survey, Draft& draft) {
  for (const Family& family : survey.families) {
    const Column* counter =
        family.TrainsWith(sense::kScore) ? FindEpochColumn(family, nullptr) : nullptr;
    if (counter == nullptr) continue;
    const Progress epochs = Follow({&family, counter});
    const std::vector<const Column*> times = CandidatesFor(epochs, sense::kEpoch);
    if (epochs.stride > 1 && ComesOnce(epochs) && !times.empty())
      return draft.OfferReadings(epochs, *times[0], ScaleOf(*times[0]), "epoch");
  }
}

void WriteStages(const EpochLines& lines, const StepLines& steps, const Survey& survey,
                 Draft& draft) {
  WriteLines(lines, steps, survey, draft);
  if (steps.family != nullptr || !lines.progress.EveryOnePrinted()) return;
  const std::size_t said = draft.account.size();
  for (const EpochLines& stage : FindOtherStages(lines, survey))
    WriteLines(stage, steps, survey, draft);
  draft.account.resize(said);
}

}  // namespace

void DraftEpochs(std::optional<EpochLines> lines, const TrainingBars& bars, const Survey& survey,
                 const StepLines& steps, Draft& draft) {
  if (lines && IsShorterThanSteps(lines->timing.pace, steps)) lines.reset();
  const double by_steps = steps.clock ? steps.clock->pace * steps.epoch_length : 0;
  const std::optional<TrainingSpan> span =
      lines ? FindCredibleSpan(*lines, steps, by_steps, survey) : std::nullopt;
  constexpr double kFewestSteps = 20;
  const bool is_bar_of_steps = bars.within_epoch && steps.family == bars.within_epoch->family &&
                               bars.within_epoch->CountsSteps() &&
                               !bars.within_epoch->ShowsOnlyEnds() &&
                               bars.within_epoch->hidden_validations.empty();
  EpochLengths lengths;
  if (is_bar_of_steps) lengths = StepsOfPrintedEpochs(*bars.within_epoch, survey);
  const double total = is_bar_of_steps ? bars.within_epoch->total : 0;
  const bool is_bar_of_run = !lengths.empty() && lengths[total] < 0.9 * total;
  if (is_bar_of_steps && lengths.empty()) lengths = StepsOfStatedEpochs(*bars.within_epoch, survey);
  if (is_bar_of_steps && lengths.empty())
    lengths = StepsOfSummedUpEpochs(*bars.within_epoch, survey);
  const bool has_bar = !is_bar_of_run && HasBarForEachEpoch(bars, steps, survey);

  if (lines &&
      StateTraining(*lines, has_bar ? &*bars.within_epoch : nullptr, span, by_steps, steps, survey))
    return WriteStages(*lines, steps, survey, draft);
  if (has_bar) {
    WriteFullBar(*bars.within_epoch, draft);
  } else if (bars.over_epochs && !span && !(by_steps > 0 && steps.validates)) {
    WriteBarOverEpochs(*bars.over_epochs, draft);
  } else if (span) {
    WriteSpan(*span, *lines, steps, survey, draft);
  } else if (by_steps > 0 && (steps.validates || !lines || lines->timing.kind != kClock)) {
    WriteClockOfSteps(steps, draft);
  } else if (lines && !IsFarLongerThanSteps(lines->timing.pace, steps)) {
    WriteStages(*lines, steps, survey, draft);
  } else if (steps.stated && steps.epoch_length > 0) {
    WriteSumOfSteps(steps, draft);
  } else if (!lengths.empty() && lengths[total] >= kFewestSteps) {
    WritePartsOfBar(*bars.within_epoch, lengths, draft);
  } else if (steps.stated && steps.stated->finished != nullptr) {
    WriteFinishedCount(steps, draft);
  } else if (!lines && !WriteFractionsOfEpochs(survey, draft)) {
    DraftFromTotalOfRun(survey, steps, draft);
    if (draft.rules.empty() && !draft.doubt && !WriteOnlyEpochs(survey, draft))
      OfferReadingsOfEpochs(survey, draft);
  }
}

}  // namespace batchtime::infer
