#include "infer/log/hidden_epochs.h"

#include <algorithm>

#include "infer/log/timing.h"

namespace batchtime::infer {
namespace {

/// Nobody validates after every step.
bool IsValidatedEachTime(const Progress& progress, const Survey& survey) {
  const std::vector<Record>& records = progress.family->records;
  return std::ranges::all_of(progress.intervals, [&](const Interval& at) {
    return survey.lines[records[at.to].order].has_evaluation ||
           survey.EvaluatesBetween(records[at.from].order, records[at.to].order);
  });
}

/// An "iteration" that takes seconds and is validated.
const Column* FindSlowIterations(const Family& family, const Survey& survey) {
  constexpr double kShortestEpoch = 2;  // Seconds.
  const std::optional<Progress> steps = FindSteps(family, 0);
  if (!steps || !steps->EveryOnePrinted() || steps->epoch != nullptr ||
      !steps->counter->first.IsNamedCounter() || !IsValidatedEachTime(*steps, survey))
    return nullptr;
  const std::optional<Timing> timing = JudgeSteps(*steps, {});
  return timing && timing->pace >= kShortestEpoch ? steps->counter : nullptr;
}

/// The `[3/50]` of lines that are each validated, or whose total the settings give for the epochs.
const Column* FindUnnamedEpochs(const Family& family, const Survey& survey) {
  const auto has_total = [](const Column& column) { return column.first.total > 0; };
  const auto counter = std::ranges::find_if(family.columns, has_total);
  if (counter == family.columns.end() || !counter->in_head || counter->first.IsNamedCounter() ||
      counter->name().Has(sense::kScore) || counter->first.total > kMostEpochs)
    return nullptr;
  const Progress progress = Follow({&family, &*counter});
  const bool fits = progress.EveryOnePrinted() && progress.intervals.size() > progress.falls &&
                    progress.repeats == 0 &&
                    (Contains(survey.settings.epoch_counts, counter->first.total) ||
                     IsValidatedEachTime(progress, survey));
  return fits ? &*counter : nullptr;
}

}  // namespace

void NameHiddenEpochs(Survey& survey) {
  const auto counts_epochs = [](const Family& family) {
    return family.size() > 1 && FindEpochColumn(family, nullptr) != nullptr;
  };
  if (std::ranges::any_of(survey.families, counts_epochs)) return;
  for (Family& family : survey.families) {
    if (!family.TrainsWith(sense::kLoss) || family.Has(sense::kReward)) continue;
    const Column* counter = FindSlowIterations(family, survey);
    if (counter == nullptr) counter = FindUnnamedEpochs(family, survey);
    if (counter == nullptr) continue;
    Name& name = family.columns[counter - family.columns.data()].first.name;
    name.senses = name.last = sense::kEpoch;
  }
}

}  // namespace batchtime::infer
