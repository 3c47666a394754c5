#include "infer/log/infer_log.h"

#include <algorithm>

#include "infer/log/epochs.h"
#include "infer/log/hidden_epochs.h"
#include "infer/log/validation.h"

namespace batchtime {

namespace {

/// Whether all that the log prints between two epochs has been seen.
bool ShowsEndOfEpoch(const infer::StepLines& steps) {
  const infer::Column* epoch = steps.progress.epoch;
  return epoch != nullptr && epoch->values.back() > epoch->values.front();
}

/// Empty unless all of them have the same one, behind a word.
std::string NameOfEpoch(const infer::StepLines& steps) {
  const infer::Column* epoch = steps.progress.epoch;
  if (epoch == nullptr || epoch->lender != nullptr || !epoch->IsConstant() ||
      epoch->first.key.empty() || !steps.family->headings.empty())
    return {};
  return {epoch->first.key.begin(), epoch->first.text.end() + 1};
}

}  // namespace

Inference InferLog(infer::Survey survey, bool with_epochs) {
  infer::Draft draft;
  draft.run_start = SeparateRuns(survey);
  infer::TrainingBars bars = FindTrainingBars(survey);
  NameHiddenEpochs(survey);
  std::optional<infer::EpochLines> epochs = FindEpochLines(survey);
  const infer::StepLines steps = DraftSteps(survey, bars, epochs ? epochs->timing.pace : 0, draft);
  if (epochs) epochs->progress = Follow(epochs->progress);  // Its family may have lost records.
  if (with_epochs) DraftEpochs(epochs, bars, survey, steps, draft);
  if (steps.timed) DraftValidation(bars, survey, draft);

  for (infer::RuleText& rule : draft.rules) {
    if (&rule.family() == steps.family) rule.AllowOtherModels(survey);
  }

  Inference inference = draft.Finish();
  if (!inference.toml.empty()) {
    inference.records = std::max(steps.records, epochs ? epochs->progress.intervals.size() : 0);
    if (inference.records == 0) inference.records = draft.rules.front().family().size();
  }
  // Epochs that were timed before any of these steps' has ended may be those of aborted starts.
  const bool times_epochs = inference.Gives("epoch_time") && steps.progress.epoch == nullptr;
  inference.awaits_epochs =
      with_epochs && !times_epochs && steps.family != nullptr && !ShowsEndOfEpoch(steps) &&
      (steps.family->bar || steps.numbers_epochs || steps.counter_in_epoch != nullptr);
  if ((with_epochs && epochs && MayBeRunningTotal(*epochs)) || draft.goes_by_one_epoch) {
    inference.awaits_epochs = true;
  } else if (inference.awaits_epochs) {
    inference.open_epoch = NameOfEpoch(steps);
  }
  inference.has_bars = std::ranges::any_of(
      survey.families, [](const infer::Family& family) { return family.bar.has_value(); });
  inference.may_train =
      survey.has_scores || survey.has_epochs || inference.has_bars || steps.family != nullptr;
  return inference;
}

}  // namespace batchtime
