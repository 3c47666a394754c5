#include "infer/log/hidden_epochs.h"

#include <algorithm>

#include "infer/log/timing.h"

namespace batchtime::infer {
namespace {

/// Nobody validates after every step.
bool IsValidatedEachTime(const Progress& progress, const Survey& survey) {
  const std::vector<Record>& records = progress.family->records;
  const std::size_t validated = std::ranges::count_if(progress.intervals, [&](const Interval& at) {
    return survey.lines[records[at.to].order].has_evaluation ||
           survey.EvaluatesBetween(records[at.from].order, records[at.to].order);
  });
  return 20 * validated >= 19 * progress.intervals.size();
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

/// A run of so few steps, each of which takes so long, is rare.
bool IsFewAndSlow(const Progress& progress) {
  constexpr double kFew = 300;
  constexpr double kSlow = 10;  // Seconds.
  const Family& family = *progress.family;
  const double total = progress.counter->first.total;
  if (total == 0 || total > kFew || progress.falls > progress.restarts ||
      family.Has(sense::kStep | sense::kToken))
    return false;
  const std::optional<Timing> timing = JudgeSteps(progress, {});
  return timing && timing->pace >= kSlow;
}

/// The `[3/50]` or the bare 3 of lines that are each validated, or whose total the settings give
/// for the epochs.
const Column* FindUnnamedEpochs(const Family& family, const Survey& survey) {
  auto counter = std::ranges::find_if(family.columns,
                                      [](const Column& column) { return column.first.total > 0; });
  if (counter == family.columns.end() && !FindSteps(family, 0))
    counter = std::ranges::find_if(family.columns, [](const Column& column) {
      return column.whole && column.first.value <= 1 &&
             (column.first.key.empty() || column.name().Has(sense::kTrain));
    });
  if (counter == family.columns.end() || !counter->in_head || counter->first.IsNamedCounter() ||
      counter->name().Has(sense::kScore) || counter->first.total > kMostEpochs)
    return nullptr;
  const Progress progress = Follow({&family, &*counter});
  const bool fits = progress.EveryOnePrinted() && progress.intervals.size() > progress.falls &&
                    progress.repeats == 0 &&
                    (Contains(survey.settings.epoch_counts, counter->first.total) ||
                     IsValidatedEachTime(progress, survey) || IsFewAndSlow(progress));
  return fits ? &*counter : nullptr;
}

/// The 3 of `[E03]`, if it opens its lines and mostly goes up by one.
const Column* FindEpochsByInitial(const Family& family) {
  const auto counter = family.columns.begin() + (family.Stamps() == family.columns.data() ? 1 : 0);
  if (counter == family.columns.end() || !counter->whole || !IsInitialOfEpoch(counter->first.key))
    return nullptr;
  const Progress progress = Follow({&family, &*counter});
  return progress.EveryOnePrinted() && progress.intervals.size() > 2 * progress.falls ? &*counter
                                                                                      : nullptr;
}

}  // namespace

void NameHiddenEpochs(Survey& survey) {
  const auto counts_epochs = [](const Family& family) {
    const Column* epoch = family.size() > 1 ? FindEpochColumn(family, nullptr) : nullptr;
    // Each run repeats its settings.
    return epoch != nullptr && (family.Has(sense::kLoss) || !epoch->IsConstant());
  };
  if (std::ranges::any_of(survey.families, counts_epochs)) return;
  for (Family& family : survey.families) {
    // Without a loss, only figures of both phases or headings show that it trains.
    const bool trains = family.TrainsWith(sense::kLoss) || !family.loose_headings.empty() ||
                        (family.TrainsWith(sense::kScore) && family.Has(sense::kEvaluation));
    if (!trains || family.Has(sense::kReward)) continue;
    const Column* counter = FindEpochsByInitial(family);
    if (counter == nullptr) counter = FindSlowIterations(family, survey);
    if (counter == nullptr) counter = FindUnnamedEpochs(family, survey);
    if (counter == nullptr) continue;
    Name& name = family.columns[counter - family.columns.data()].first.name;
    name.senses = name.last = sense::kEpoch;
    survey.has_scores = true;
  }
}

}  // namespace batchtime::infer
