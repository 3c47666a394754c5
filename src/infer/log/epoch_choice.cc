#include "infer/log/epoch_choice.h"

#include <algorithm>

#include "base/text.h"
#include "infer/log/clocks.h"

namespace batchtime::infer {
namespace {

using enum Timing::Kind;

/// Whether the epoch that other lines name goes up by one from each of its records to the next.
bool FollowsEachEpoch(const Family& family, const Survey& survey) {
  std::size_t in_step = 0;
  double named = NAN;
  double at_last_record = NAN;
  std::size_t order = 0;
  for (const Record& record : family.records) {
    for (; order <= record.order; ++order) {
      if (!std::isnan(survey.lines[order].epoch)) named = survey.lines[order].epoch;
    }
    in_step += named == std::exchange(at_last_record, named) + 1 ? 1 : 0;
  }
  return in_step > 0 && 10 * in_step >= 7 * (family.size() - 1);
}

/// Whether the epoch often stands still while time passes, in a log of several runs. Those are
/// short tries, which may not have trained at all.
bool IsMostlyRestarts(const Progress& epochs, const Timing& clock) {
  if (clock.column == nullptr || epochs.falls == 0) return false;
  std::size_t restarts = 0;
  for (std::size_t i = 1; i < epochs.family->size(); ++i) {
    const double seconds = (clock.column->values[i] - clock.column->values[i - 1]) * clock.scale;
    restarts +=
        epochs.counter->values[i] == epochs.counter->values[i - 1] && seconds > 0.2 * clock.pace
            ? 1
            : 0;
  }
  return 2 * restarts >= epochs.intervals.size() && restarts > 1;
}

/// Whether the lines mostly come with no training between them, in a log that does print it.
bool EvaluatesAlone(const Family& family, const Survey& survey) {
  const auto trains = [](const Survey::Sign& sign) {
    return sign.Trains() && !std::isnan(sign.epoch);
  };
  std::size_t trained = 0;
  for (std::size_t i = 1; i < family.size(); ++i)
    trained += std::ranges::any_of(
                   survey.Between(family.records[i - 1].order, family.records[i].order), trains)
                   ? 1
                   : 0;
  return 2 * trained + 1 < family.size() && std::ranges::count_if(survey.lines, trains) > 1;
}

/// Whether a lone line is like `epoch: 0, iter: 2`, too early to end an epoch.
bool IsOfEarlyStep(const Family& family, const Column& epoch) {
  constexpr double kFewSteps = 20;
  return family.size() == 1 && std::ranges::any_of(family.columns, [&](const Column& column) {
           return &column != &epoch && column.first.IsNamedCounter() && column.usual <= kFewSteps &&
                  !column.name().Has(sense::kSeveral) && !column.IsAtTotal();
         });
}

std::optional<EpochLines> WithCounter(const Family& family, const Column& counter,
                                      const Survey& survey) {
  if (!survey.has_scores && !SaysEpoch(counter.first.key)) return std::nullopt;
  if (!counter.in_head && SumsUpRun(family)) return std::nullopt;
  const Progress progress = Follow({&family, &counter});
  // A lone line sums up the run if it counts `epochs`, or names a later one only after its time.
  const auto time = std::ranges::find_if(family.columns, IsSpentTime);
  const bool trails =
      time != family.columns.end() && &*time < &counter && !time->name().Has(sense::kEpoch);
  const bool of_all = progress.intervals.empty() &&
                      (counter.name().Has(sense::kSeveral) || (trails && counter.usual > 1));
  if (of_all || progress.falls - progress.restarts > progress.intervals.size()) return std::nullopt;
  if (family.evaluates && 2 * (progress.falls + progress.repeats) > progress.intervals.size() &&
      EvaluatesAlone(family, survey))
    return std::nullopt;
  const std::optional<Timing> clock = IsInterleaved(progress) ? std::nullopt : FindClock(progress);
  constexpr double kShortestEpoch = 1e-3;  // Some logs count samples under that name.
  if (clock && clock->pace < kShortestEpoch) return std::nullopt;
  // Such as the best checkpoint of each of many runs.
  if (!family.Has(sense::kScore) &&
      2 * std::ranges::count(progress.intervals, progress.stride, &Interval::count) <
          std::ssize(progress.intervals) &&
      progress.falls > 0)
    return std::nullopt;
  if (clock && family.evaluates && IsMostlyRestarts(progress, *clock)) return std::nullopt;
  const bool states = ComesOnce(progress) && !HasStepWithTotal(family) &&
                      !IsOfEarlyStep(family, counter) &&
                      !(HasAny(family.head_senses, sense::kChore) && !family.Has(sense::kScore));
  const std::optional<Timing> timing = states ? JudgeEpochs(progress, clock) : clock;
  return timing ? std::optional(EpochLines{progress, *timing}) : std::nullopt;
}

std::optional<EpochLines> WithoutEpochNumber(const Family& family, const Survey& survey,
                                             const std::optional<Timing>& clock) {
  if (HasAny(family.head_senses, sense::kChore) || !(survey.has_scores || survey.has_epochs) ||
      std::ranges::none_of(family.columns, IsSpentTime))
    return std::nullopt;
  if (family.size() == 1 && !SaysEpoch(family.records[0].text)) return std::nullopt;
  const Progress progress = Follow({&family});
  const bool follows = FollowsEachEpoch(family, survey);
  std::optional<Timing> timing = family.evaluates ? std::nullopt : JudgeEpochs(progress, clock);
  if (!timing || timing->kind == kClock) {
    timing = follows && !clock ? FindClock(progress) : std::nullopt;
    return timing ? std::optional(EpochLines{progress, *timing}) : std::nullopt;
  }
  const Name& name = timing->column->name();
  // A message that recurs, such as one of a retry, may follow a few epochs by chance.
  if (FitOf(*timing->column, sense::kEpoch) == 1 && timing->column->IsConstant())
    return std::nullopt;
  if (const std::optional<Timing> own = follows ? FindClock(progress) : std::nullopt;
      own && timing->pace > 2 * own->pace)
    return std::nullopt;
  const bool named =
      name.Has(sense::kEpoch) && !name.Has(sense::kMean) && (follows || !FindSteps(family, 0));
  return named || (follows && !name.Has(sense::kMean))
             ? std::optional(EpochLines{progress, *timing})
             : std::nullopt;
}

/// Whether a line of the `other` family stands between two consecutive epochs.
bool Encloses(const Progress& epochs, const Family& other) {
  const std::vector<Record>& records = epochs.family->records;
  return std::ranges::any_of(epochs.intervals, [&](const Interval& at) {
    return other.RecordsUpTo(records[at.from].order) != other.RecordsUpTo(records[at.to].order);
  });
}

auto MeritOf(const EpochLines& lines) {
  const Progress& progress = lines.progress;
  const Family& family = *progress.family;
  const bool stated = lines.timing.kind != kClock;
  // One line more or less is only the start or the end of the log.
  const double coverage =
      std::round(std::log2(static_cast<double>(progress.intervals.size() + 2)) + (stated ? 1 : 0));
  return std::tuple(coverage, stated, lines.timing.column != nullptr, !family.evaluates,
                    stated && lines.timing.column->name().Has(sense::kEpoch | sense::kTrain),
                    !stated && family.Has(sense::kLoss) && ComesOnce(progress),
                    progress.intervals.size(), stated ? lines.timing.pace : 0);
}

}  // namespace

bool MayBeRunningTotal(const EpochLines& lines) {
  return lines.timing.kind != kClock && lines.progress.intervals.size() < 2 &&
         !lines.timing.column->name().Has(sense::kEpoch);
}

bool IsInterleaved(const Progress& epochs) {
  const std::vector<double>& numbers = epochs.counter->values;
  std::size_t setbacks = 0;
  for (std::size_t i = 1; i < numbers.size(); ++i)
    setbacks += numbers[i] < numbers[i - 1] && numbers[i] > 1 ? 1 : 0;
  constexpr std::size_t kFewest = 10;
  return setbacks >= kFewest && 5 * setbacks > epochs.intervals.size();
}

bool ComesOnce(const Progress& epochs) {
  constexpr std::size_t kMostRanks = 8;
  const std::optional<Progress> steps = FindSteps(*epochs.family, 0);
  const bool counts_within =
      steps && steps->intervals.size() > epochs.intervals.size() + epochs.falls;
  return !counts_within && epochs.repeats < kMostRanks * (epochs.family->size() - epochs.repeats);
}

std::optional<EpochLines> FindEpochLines(const Survey& survey) {
  std::optional<EpochLines> best;
  std::optional<Timing> clock;
  const auto offer = [&](const std::optional<EpochLines>& lines) {
    if (lines && (!best || MeritOf(*lines) > MeritOf(*best))) best = lines;
  };
  for (const Family& family : survey.families) {
    const Column* counter = family.bar ? nullptr : FindEpochColumn(family, nullptr);
    if (counter == nullptr && !family.bar && family.size() > 2) {
      const std::optional<Progress> steps = FindSteps(family, 0);
      if (steps && !steps->spans_epochs && family.Has(sense::kScore)) counter = steps->epoch;
    }
    if (counter != nullptr) offer(WithCounter(family, *counter, survey));
  }
  if (best && best->timing.kind == kClock) clock = best->timing;
  for (const Family& family : survey.families) {
    if (!family.bar && FindEpochColumn(family, nullptr) == nullptr)
      offer(WithoutEpochNumber(family, survey, clock));
  }
  return best;
}

std::vector<EpochLines> FindOtherStages(const EpochLines& chosen, const Survey& survey) {
  constexpr std::size_t kMostStages = 6;
  std::vector<EpochLines> stages = {chosen};
  for (const Family& family : survey.families) {
    if (stages.size() == kMostStages || !chosen.progress.family->Has(sense::kLoss)) break;
    const Column* counter =
        family.TrainsWith(sense::kLoss) ? FindEpochColumn(family, nullptr) : nullptr;
    const std::optional<EpochLines> lines =
        counter != nullptr ? WithCounter(family, *counter, survey) : std::nullopt;
    if (!lines || lines->timing.kind != chosen.timing.kind || !lines->progress.EveryOnePrinted() ||
        !ComesOnce(lines->progress))
      continue;
    const auto mingles = [&](const EpochLines& stage) {
      return stage.progress.family == &family || Encloses(stage.progress, family) ||
             Encloses(lines->progress, *stage.progress.family);
    };
    if (std::ranges::none_of(stages, mingles)) stages.push_back(*lines);
  }
  stages.erase(stages.begin());
  return stages;
}

}  // namespace batchtime::infer
