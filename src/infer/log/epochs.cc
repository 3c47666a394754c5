#include "infer/log/epochs.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "infer/log/bar_rules.h"

namespace batchtime::infer {
namespace {

using enum Timing::Kind;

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
