#include "infer/log/epochs.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace batchtime::infer {
namespace {

using enum Timing::Kind;

/// Ranks may repeat a line, but they do not count steps in it.
bool ComesOnce(const Progress& epochs) {
  constexpr std::size_t kMostRanks = 8;
  const std::optional<Progress> steps = FindSteps(*epochs.family, 0);
  const bool counts_within =
      steps && steps->intervals.size() > epochs.intervals.size() + epochs.falls;
  return !counts_within && epochs.repeats < kMostRanks * (epochs.family->size() - epochs.repeats);
}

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

bool MayValidateBetween(std::size_t from, std::size_t to, const Survey& survey) {
  return from < to &&
         std::any_of(&survey.lines[from + 1], &survey.lines[to], [](const Survey::Sign& sign) {
           return sign.evaluates || sign.is_bar || HasAny(SensesOf(sign.text), sense::kEvaluation);
         });
}

/// Whether a stated time of an epoch is that of its steps alone: by its name, or since no
/// validation comes between the last step and it.
bool IsOfStepsAlone(const EpochLines& lines, const StepLines& steps, const Survey& survey) {
  const Family& family = *lines.progress.family;
  if (lines.timing.column->name().Has(sense::kTrain)) return true;
  if (family.Has(sense::kEvaluation)) return false;
  const std::size_t end = family.records[0].order;
  const auto next = std::ranges::upper_bound(steps.family->records, end, {}, &Record::order);
  if (next == steps.family->records.begin()) return false;
  return !MayValidateBetween(next[-1].order, end, survey);
}

/// Whether steps that have no time of their own can have a share of the epoch's.
bool CanShare(const EpochLines& lines, const StepLines& steps) {
  return !steps.timed && steps.family != nullptr && steps.family != lines.progress.family &&
         (steps.counter_in_epoch != nullptr || steps.shows_last_step);
}

/// Keeps the number of an epoch's steps in `_steps`.
void CountStepsToShare(const StepLines& steps, Draft& draft) {
  RuleText& rule = draft.RuleFor(*steps.family);
  const Column& counter = *steps.progress.counter;
  const std::string batch = rule.Integer(counter, "batch");
  rule.Set("_steps", steps.counter_in_epoch != nullptr
                         ? rule.Total(counter)
                         : fmt::format("{} + {}", batch, 1 - steps.progress.FirstNumber()));
  draft.account.emplace_back("step_time is an epoch's time over its steps");
  draft.doubt.reset();
}

void ShareAmongSteps(const std::string& seconds, RuleText& rule, const StepLines& steps,
                     Draft& draft) {
  CountStepsToShare(steps, draft);
  rule.AddSample(fmt::format(
      R"(metric = "step_time", value = "{}", batches = "_steps", when = "_steps > 0", estimated = "1")",
      seconds));
}

/// The same for a clock that is read once in an epoch.
void ShareClockAmongSteps(const std::string& clock, RuleText& rule, const StepLines& steps,
                          Draft& draft) {
  CountStepsToShare(steps, draft);
  constexpr const char* kDone = "(_done or 0) + (_steps or 0)";
  rule.AddSample(
      fmt::format(R"(metric = "step_time", clock = "{}", counter = "{}")", clock, kDone));
  rule.Set("_done", kDone);
}

/// Whether the clock of the steps shows that a stated time of an epoch also holds its validation.
bool HoldsValidation(const EpochLines& lines, const StepLines& steps, const Survey& survey) {
  return steps.clock && steps.validates && lines.progress.family != steps.family &&
         lines.timing.pace > 1.03 * steps.clock->pace * steps.counter_in_epoch->first.total &&
         !IsOfStepsAlone(lines, steps, survey);
}

void WriteClockOfSteps(const StepLines& steps, Draft& draft) {
  RuleText& rule = draft.RuleFor(*steps.family);
  rule.AddSample(fmt::format(
      R"(metric = "epoch_time", clock = "{}", counter = "{}", total = "{}"{})",
      draft.ClockIn(rule, *steps.clock), rule.Integer(*steps.counter_in_epoch, "batch"),
      rule.Total(*steps.counter_in_epoch), draft.counts_pauses ? R"(, pauses = "_pauses")" : ""));
  draft.account.emplace_back("epoch_time is that of all its steps, without validation");
}

/// Adds up the stated times, at the first line of an epoch that is within a stride of its end.
void WriteSumOfSteps(const StepLines& steps, Draft& draft) {
  const Progress& progress = steps.progress;
  RuleText& rule = draft.rules.emplace_back(*steps.family, "train");
  rule.mean = "";
  if (progress.epoch != nullptr) rule.Integer(*progress.epoch, "epoch");
  rule.Integer(*progress.counter, "_step");
  const std::string total = rule.Total(*progress.counter);
  for (const double other : steps.other_totals)
    rule.AddCondition(fmt::format("{} != {}", total, other));
  const std::string each = rule.Seconds(*steps.stated->column, steps.stated->scale, "_each");
  const std::string done = progress.FirstNumber() == 0 ? "(_step + 1)" : "_step";
  const std::string before = fmt::format("if({} >= (_counted or 0), _counted or 0, 0)", done);
  std::string seconds = each + " * _total";
  if (steps.stated->kind == kEach) {
    const std::string sum =
        fmt::format("if({0} > 0, _added, 0) + {1} * ({2} - {0})", before, each, done);
    rule.Set("_added", sum);
    seconds = fmt::format("({}) * _total / {}", sum, done);
  }
  rule.Set("_counted", done);
  rule.AddSample(fmt::format(
      R"(metric = "epoch_time", value = "{0}", when = "{1} + {2} > _total and {3} + {2} <= _total", estimated = "1")",
      seconds, done, progress.stride, before));
  draft.account.emplace_back("epoch_time is the sum of its steps");
}

void WriteFrame(const EpochLines& lines, const StepLines& steps, Draft& draft) {
  RuleText& opening = draft.RuleFor(*lines.progress.family);
  if (!steps.numbers_epochs) {
    opening.Integer(*lines.progress.counter, "epoch");
    draft.restart_is_epoch = false;
  }
  opening.Set("_start", draft.ClockIn(opening, lines.timing));
  const Family& closes = *lines.closing;
  RuleText& closing = draft.RuleFor(closes, "");
  closing.Seconds(closes.columns[0], 1, "_now");
  closing.AddSample(R"(metric = "epoch_time", value = "_now - _start", when = "_now > _start")");
  closing.Set("_start", "none");
  draft.account.emplace_back("epoch_time is from the timestamps, without validation");
  draft.reasons.push_back(fmt::format("Epochs start in {}, and their training ends in {}.",
                                      lines.progress.family->Describe(), closes.Describe()));
}

void WriteLines(const EpochLines& lines, const StepLines& steps, const Survey& survey,
                Draft& draft) {
  const Progress& progress = lines.progress;
  const Family& family = *progress.family;
  const Timing& timing = lines.timing;
  RuleText& rule = timing.kind == kClock ? draft.RuleFor(family) : draft.RuleFor(family, "");
  // Two kinds of line may number the same epoch differently, so only one gives the label.
  const bool labels =
      progress.counter != nullptr && (!steps.numbers_epochs || steps.family == &family);
  const std::string epoch = progress.counter == nullptr
                                ? ""
                                : rule.Integer(*progress.counter, labels ? "epoch" : "_epoch");
  const bool opens =
      timing.kind == kClock &&
      (!ComesOnce(progress) ||
       (steps.family != nullptr ? family.records[0].order < steps.family->records[0].order
                                : !family.Has(sense::kScore)));
  const bool closes_steps = labels && !opens && steps.family != nullptr && steps.family != &family;
  if (closes_steps) rule.Set("epoch", "epoch + 1");
  if (labels && progress.stride == 1 && steps.family != &family &&
      (steps.family == nullptr || !steps.family->bar))
    draft.restart_is_epoch = false;
  if (progress.repeats > 0 && steps.family != &family && (closes_steps || timing.kind != kClock)) {
    rule.AddCondition(fmt::format("(missing(_last_epoch) or {} != _last_epoch)", epoch));
    rule.Set("_last_epoch", epoch);
  }

  if (timing.kind != kClock) {
    rule.AddSample(fmt::format(R"(metric = "epoch_time", value = "{}")",
                               rule.Seconds(*timing.column, timing.scale, "_seconds")));
    draft.account.push_back(fmt::format("epoch_time is {}", timing.Title()));
    if (CanShare(lines, steps) && IsOfStepsAlone(lines, steps, survey))
      ShareAmongSteps(rule.Seconds(*timing.column, timing.scale, "_seconds"), rule, steps, draft);
    draft.reasons.push_back(fmt::format("{} in {} comes once in an epoch{}{}.", timing.Title(),
                                        family.Describe(), timing.evidence.empty() ? "" : ", and ",
                                        timing.evidence));
    return;
  }
  rule.AddSample(fmt::format(R"(metric = "epoch_time", clock = "{}"{}{})",
                             draft.ClockIn(rule, timing),
                             epoch.empty() ? "" : fmt::format(R"(, counter = "{}")", epoch),
                             labels && opens ? ", opens = true" : ""));
  draft.account.push_back(
      fmt::format("epoch_time is from {}, with any validation", timing.Title()));
  draft.reasons.push_back(fmt::format("Epochs are counted in {}.", family.Describe()));
  if (CanShare(lines, steps) && progress.stride == 1 && progress.repeats == 0 &&
      !family.Has(sense::kEvaluation) &&
      !MayValidateBetween(steps.family->records[0].order, family.records.back().order, survey))
    ShareClockAmongSteps(draft.ClockIn(rule, timing), rule, steps, draft);
}

}  // namespace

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

void DraftEpochs(const std::optional<EpochLines>& lines, const TrainingBars& bars,
                 const Survey& survey, const StepLines& steps, Draft& draft) {
  if (lines && lines->timing.kind != kClock) {
    return HoldsValidation(*lines, steps, survey) ? WriteClockOfSteps(steps, draft)
                                                  : WriteLines(*lines, steps, survey, draft);
  }
  const std::optional<BarSeries>& bar = bars.within_epoch;
  const bool fills_in_epoch =
      bar && bar->total > 0 && bar->StartsAtZero() &&
      (bar->FillsInEachEpoch() ||
       bar->passes.size() > (survey.has_epochs || bars.over_epochs ? 1 : 2));
  // Where lines count the steps, a bar's counters would get in the way of theirs.
  if (fills_in_epoch && (steps.family == nullptr || steps.family == bar->family)) {
    RuleText& rule = RuleForBar(*bar, draft);
    rule.AddSample(
        R"(metric = "epoch_time", clock = "_elapsed", counter = "batch", total = "_total")" +
        ClockKeysOf(*bar, rule));
    draft.account.emplace_back("epoch_time is the time of a full bar");
  } else if (bars.over_epochs) {
    const BarSeries& over = *bars.over_epochs;
    RuleText& rule = draft.RuleFor(*over.family);
    if (over.total > 0)
      rule.AddCondition(fmt::format("{} == {}", rule.Total(over.count()), over.total));
    const std::string epochs = rule.Integer(over.count(), "_epochs");
    rule.AddSample(fmt::format(R"(metric = "epoch_time", clock = "{}", counter = "{}"{})",
                               rule.Seconds(over.elapsed(), 1, "_elapsed"), epochs,
                               ClockKeysOf(over, rule)));
    draft.account.emplace_back(
        "epoch_time is a progress bar's elapsed time over its count of epochs");
    draft.reasons.push_back(
        fmt::format("The bar of {} is of training: {}.", over.family->Describe(), over.evidence));
  } else if (lines && lines->closing != nullptr) {
    WriteFrame(*lines, steps, draft);
  } else if (steps.clock && (steps.validates || !lines)) {
    WriteClockOfSteps(steps, draft);
  } else if (lines) {
    WriteLines(*lines, steps, survey, draft);
  } else if (steps.stated) {
    WriteSumOfSteps(steps, draft);
  }
}

}  // namespace batchtime::infer
