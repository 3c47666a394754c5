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

std::optional<EpochLines> WithCounter(const Family& family, const Column& counter,
                                      const Survey& survey) {
  // Other programs have passes and rounds too.
  if (!survey.has_scores && ToLower(counter.first.key).find("epoch") == std::string::npos)
    return std::nullopt;
  const Progress progress = Follow({&family, &counter});
  if (progress.falls > progress.intervals.size()) return std::nullopt;
  const std::optional<Timing> clock = FindClock(progress);
  constexpr double kShortestEpoch = 1e-3;  // Some logs count samples under that name.
  if (clock && clock->pace < kShortestEpoch) return std::nullopt;
  const bool states = ComesOnce(progress) &&
                      !(HasAny(family.head_senses, sense::kChore) && !family.Has(sense::kScore));
  const std::optional<Timing> timing = states ? JudgeEpochs(progress, clock) : clock;
  return timing ? std::optional(EpochLines{progress, *timing}) : std::nullopt;
}

std::optional<EpochLines> WithoutEpochNumber(const Family& family, const Survey& survey,
                                             const std::optional<Timing>& clock) {
  if (HasAny(family.head_senses, sense::kChore) || family.evaluates ||
      !(survey.has_scores || survey.has_epochs) ||
      std::ranges::none_of(family.columns, IsSpentTime))
    return std::nullopt;
  const Progress progress = Follow({&family});
  const bool follows = FollowsEachEpoch(family, survey);
  std::optional<Timing> timing = JudgeEpochs(progress, clock);
  if (!timing || timing->kind == kClock) {
    timing = follows && !clock ? FindClock(progress) : std::nullopt;
    return timing ? std::optional(EpochLines{progress, *timing}) : std::nullopt;
  }
  const Name& name = timing->column->name();
  const bool named =
      name.Has(sense::kEpoch) && !name.Has(sense::kMean) && (follows || !FindSteps(family, 0));
  return named || (follows && !name.Has(sense::kMean))
             ? std::optional(EpochLines{progress, *timing})
             : std::nullopt;
}

bool IsStamped(const Family& family) {
  return !family.bar && family.columns[0].first.form == Form::kTimestamp;
}

bool IsStampedTraining(const Family& family) {
  return IsStamped(family) && !family.Has(sense::kEvaluation);
}

bool SumsUpTraining(const Family& family) {
  return family.Has(sense::kScore) && IsStampedTraining(family);
}

/// A line of validation that has no result yet.
bool AnnouncesValidation(const Family& family) {
  return IsStamped(family) && family.evaluates && !family.Has(sense::kScore) &&
         std::all_of(family.columns.begin() + 1, family.columns.end(),
                     [](const Column& column) { return column.whole; });
}

/// Whether the two frame the training of each epoch, and validation follows at least some.
bool FrameTraining(const Family& opens, const Family& closes, const Survey& survey) {
  if (2 * closes.size() < opens.size() || closes.size() > (closes.evaluates ? 1 : 3) * opens.size())
    return false;
  std::size_t framed = 0;
  bool validates = false;
  for (std::size_t i = 0, j = 0; i + 1 < opens.size(); ++i) {
    const std::size_t start = opens.records[i].order;
    const std::size_t next = opens.records[i + 1].order;
    while (j < closes.size() && closes.records[j].order <= start) ++j;
    if (j == closes.size() || closes.records[j].order >= next) continue;
    const double trained = closes.columns[0].values[j] - opens.columns[0].values[i];
    const double whole = opens.columns[0].values[i + 1] - opens.columns[0].values[i];
    if (survey.EvaluatesBetween(start, closes.records[j].order) || trained < 0.2 * whole) continue;
    // The same kind of line may also report the validation.
    if (j + 1 < closes.size() && closes.records[j + 1].order < next &&
        !survey.EvaluatesBetween(closes.records[j].order, closes.records[j + 1].order))
      continue;
    ++framed;
    validates |= survey.EvaluatesBetween(closes.records[j].order, next);
  }
  return validates && 10 * framed >= 7 * (opens.size() - 1);
}

/// The lines from whose timestamps the training of an epoch can be told apart from its validation.
std::optional<EpochLines> FindFrame(const std::vector<EpochLines>& clocks, const Survey& survey) {
  for (const EpochLines& opening : clocks) {
    const Family& opens = *opening.progress.family;
    if (!IsStampedTraining(opens) || opening.timing.column != &opens.columns.front() ||
        opening.progress.stride != 1 || 10 * opening.progress.repeats > opens.size())
      continue;
    for (const auto may_close : {SumsUpTraining, AnnouncesValidation}) {
      for (const Family& closes : survey.families) {
        if (may_close(closes) && FrameTraining(opens, closes, survey))
          return EpochLines{opening.progress, opening.timing, &closes};
      }
    }
  }
  return std::nullopt;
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
                    progress.intervals.size(), stated ? lines.timing.pace : 0);
}

}  // namespace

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
  std::vector<EpochLines> clocks;
  const auto offer = [&](const std::optional<EpochLines>& lines) {
    if (lines && lines->timing.kind == kClock && lines->progress.counter != nullptr)
      clocks.push_back(*lines);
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
  if (!best || best->timing.kind != kClock) return best;
  const std::optional<EpochLines> framed = FindFrame(clocks, survey);
  return framed && 2 * framed->progress.intervals.size() > best->progress.intervals.size() ? framed
                                                                                           : best;
}

}  // namespace batchtime::infer
