#include "infer/log/epoch_rules.h"

#include <fmt/format.h>

#include <algorithm>

#include "infer/log/bar_rules.h"
#include "infer/log/first_epochs.h"
#include "infer/log/shared_steps.h"
#include "infer/log/step_rules.h"

namespace batchtime::infer {
namespace {

using enum Timing::Kind;

/// The rule for the lines of steps, with their counters. Returns it and the name of that of steps.
std::pair<RuleText&, std::string> RuleForSteps(const Progress& progress, Draft& draft) {
  RuleText& rule = draft.RuleFor(*progress.family);
  if (progress.epoch != nullptr) rule.Integer(*progress.epoch, "epoch");
  return {rule, rule.Integer(*progress.counter, progress.per_step == 1 ? "batch" : "_samples")};
}

/// An expression for the number at which the counter of steps, `step`, ends an epoch.
std::string TotalOf(const StepLines& steps, const std::string& step, RuleText& rule) {
  if (steps.counter_in_epoch != nullptr) return rule.Total(*steps.counter_in_epoch);
  // Numbered epochs show their own ends, also in a later run whose epochs have another length.
  if (RunsOn(steps.progress) || steps.progress.epoch != nullptr) return "none";
  return fmt::format("max({}, {})", steps.epoch_length, step);
}

/// For a clock whose `counter` runs on through epochs of that length.
std::string KeysOfEqualEpochs(std::string_view length, std::string_view counter = "batch") {
  return fmt::format(R"(counter = "({0} - 1) % {1} + 1", total = "{1}")", counter, length);
}

/// For the clock of the steps, whose counter is `step`.
std::string CounterKeysOf(const StepLines& steps, const std::string& step, RuleText& rule) {
  if (!steps.has_equal_epochs)
    return fmt::format(R"(counter = "{}", total = "{}")", step, TotalOf(steps, step, rule));
  // One step of each epoch goes unseen. It should not be the first, in which the loader starts.
  if (steps.progress.EveryOnePrinted())
    return fmt::format(R"(counter = "{0} % {1}", total = "{1}")", step, steps.epoch_length);
  return KeysOfEqualEpochs(fmt::to_string(steps.epoch_length));
}

/// Whether the lines that mark the epochs are those of steps, and begin in the middle of one.
bool StartsWithinEpoch(const EpochLines& lines, const StepLines& steps) {
  const Progress& progress = steps.progress;
  return progress.family == lines.progress.family && progress.counter != nullptr &&
         lines.progress.counter != nullptr && lines.progress.intervals.size() > 1 &&
         progress.counter->first.value > 1.5 * progress.stride * std::max(progress.per_step, 1.0);
}

/// For a counter that runs on through the epochs, the sum of the stated times serves as a clock.
void WriteSumAsClock(const StepLines& steps, Draft& draft) {
  const auto [rule, step] = RuleForSteps(steps.progress, draft);
  const std::string sum = fmt::format("(_added or 0) + ({} * max({} - _counted, 0) or 0)",
                                      TimeOfOneStep(*steps.stated, steps.progress, rule), step);
  rule.AddSample(fmt::format(
      R"(metric = "epoch_time", clock = "{}", counter = "{}", total = "none")", sum, step));
  rule.Set("_added", sum);
  rule.Set("_counted", step);
}

}  // namespace

bool IsOfStepsAlone(const EpochLines& lines, const StepLines& steps, const Survey& survey) {
  const Family& family = *lines.progress.family;
  if (lines.timing.column->name().Has(sense::kTrain)) return true;
  if (family.Has(sense::kEvaluation)) return false;
  if (steps.family == nullptr) return false;
  const std::size_t end = family.records[0].order;
  const std::size_t next = steps.family->RecordsUpTo(end);
  return next > 0 && !survey.MayValidateBetween(steps.family->records[next - 1].order, end);
}

void WriteClockOfSteps(const StepLines& steps, Draft& draft) {
  const auto [rule, step] = RuleForSteps(steps.progress, draft);
  const std::string counter = CounterKeysOf(steps, step, rule);
  rule.AddSample(fmt::format(R"(metric = "epoch_time", clock = "{}", {}{})",
                             draft.ClockIn(rule, *steps.clock), counter,
                             draft.counts_pauses ? R"(, pauses = "_pauses")" : ""));
  draft.account.emplace_back(draft.steps_hold_validation
                                 ? "epoch_time is that of all its steps"
                                 : "epoch_time is that of all its steps, without validation");
}

void WriteSumOfSteps(const StepLines& steps, Draft& draft) {
  const Progress& progress = steps.progress;
  draft.account.emplace_back("epoch_time is the sum of its steps");
  if (RunsOn(progress)) return WriteSumAsClock(steps, draft);
  RuleText& rule = RuleForSteps(progress, draft).first;
  const std::string total = steps.counter_in_epoch != nullptr ? rule.Total(*progress.counter)
                                                              : fmt::to_string(steps.epoch_length);
  rule.AddSample(fmt::format(R"(metric = "epoch_time", each = "{}"{}, total = "{}", first = "{}")",
                             TimeOfOneStep(*steps.stated, progress, rule),
                             steps.stated->IsMeanSoFar() ? ", so_far = true" : "", total,
                             progress.FirstNumber()));
}

void WriteSpan(const TrainingSpan& span, const EpochLines& lines, const StepLines& steps,
               const Survey& survey, Draft& draft) {
  const auto now_in = [&](const Family& family) {
    return draft.RuleFor(family).Seconds(*family.Stamps(), 1, "_now");
  };
  const Family& anchor = *lines.progress.family;
  const bool opened_by_anchor = Contains(span.opening, &anchor);
  const Family& numbering = opened_by_anchor ? anchor : *span.closing;
  if (const Column* epoch = FindEpochColumn(numbering, nullptr);
      epoch != nullptr && !steps.numbers_epochs && (opened_by_anchor || steps.family == nullptr)) {
    draft.RuleFor(numbering).Integer(*epoch, "epoch");
    draft.restart_is_epoch = false;
  }
  const std::string seconds = now_in(*span.closing) + " - _start";
  RuleText& closing = draft.RuleFor(*span.closing);
  const std::string trains =
      span.steps != nullptr ? "_stepped" : fmt::format("{} > {}", seconds, span.shortest);
  // A run may begin without an opening line, and then the last is that of the run before.
  std::string when =
      fmt::format("{} and {}", trains,
                  IsWithinRun(seconds, fmt::format("_span or {}", std::ceil(span.seconds))));
  if (const Column* epoch = FindEpochColumn(*span.closing, nullptr);
      epoch != nullptr && !span.is_announced) {
    const std::string number = closing.Integer(*epoch, "_epoch");
    when += fmt::format(" and (missing(_closed) or {} == _closed + 1)", number);
    closing.Set("_closed", number);
  }
  closing.AddSample(
      fmt::format(R"(metric = "epoch_time", value = "{}", when = "{}")", seconds, when));
  closing.Set("_span", fmt::format("if({}, {}, _span)", trains, seconds));
  if (span.steps != nullptr) {
    draft.RuleFor(*span.steps).Set("_stepped", "1");
    closing.Set("_stepped", "0");
  }
  closing.Set("_start", "none");
  for (const Family* family : span.opening) {
    const std::string now = now_in(*family);
    draft.RuleFor(*family).Set("_start", now);
  }
  if (span.first != nullptr) {
    const std::string now = now_in(*span.first);
    draft.RuleFor(*span.first).Set("_start", now);
    draft.RuleFor(*span.first).Set("_closed", "none");
  }
  draft.goes_by_one_epoch = span.closing->size() == 1;
  draft.account.emplace_back("epoch_time is from the timestamps, without validation");
  draft.reasons.push_back(fmt::format("An epoch trains from {} to {}.", span.opening[0]->Describe(),
                                      span.closing->Describe()));
  StepSharing(anchor, steps, survey, draft)
      .ShareTime(closing, fmt::format("if({}, {}, 0)", when, seconds));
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
  if (progress.repeats > 0 && !IsInterleaved(progress) && steps.family != &family &&
      (closes_steps || timing.kind != kClock)) {
    rule.AddCondition(fmt::format("(missing(_last_epoch) or {} != _last_epoch)", epoch));
    rule.Set("_last_epoch", epoch);
  }

  StepSharing sharing(family, steps, survey, draft);
  if (timing.kind != kClock) {
    const std::string seconds = rule.Seconds(*timing.column, timing.scale, "_seconds");
    rule.AddSample(fmt::format(R"(metric = "epoch_time", value = "{}")", seconds));
    const bool may_validate = steps.validates && !IsOfStepsAlone(lines, steps, survey);
    draft.account.push_back(fmt::format("epoch_time is {}{}", timing.Title(),
                                        may_validate ? ", with any validation" : ""));
    sharing.ShareTime(rule, seconds);
    draft.reasons.push_back(fmt::format("{} in {} comes once in an epoch{}{}.", timing.Title(),
                                        family.Describe(), timing.evidence.empty() ? "" : ", and ",
                                        timing.evidence));
    return;
  }
  const std::string clock = draft.ClockIn(rule, timing);
  std::string keys = fmt::format(R"(metric = "epoch_time", clock = "{}")", clock);
  if (!epoch.empty()) keys += fmt::format(R"(, counter = "{}")", epoch);
  if (labels && opens) keys += ", opens = true";
  if (StartsWithinEpoch(lines, steps)) {
    keys += fmt::format(R"(, when = "{} != _epoch_before")", epoch);
    rule.Set("_epoch_before", epoch);
  }
  rule.AddSample(keys);
  // The total of the run may be printed once more at its end.
  rule.once |= epoch.empty() && timing.column != nullptr &&
               timing.pace > 2 * timing.column->resolution * timing.scale;
  if ((!opens || epoch.empty()) && steps.family == nullptr)
    WriteFirstEpochs(lines, survey, rule, epoch, draft);
  const bool is_taken_off = timing.column != nullptr && timing.column == draft.paused_clock;
  draft.account.push_back(fmt::format("epoch_time is from {}, {} validation", timing.Title(),
                                      is_taken_off ? "without" : "with any"));
  draft.reasons.push_back(fmt::format("Epochs are counted in {}.", family.Describe()));
  if (progress.stride == 1 && progress.repeats == 0) sharing.ShareClock(rule, clock, epoch);
}

void WriteFullBar(const BarSeries& bar, Draft& draft) {
  RuleText& rule = RuleForBar(bar, draft);
  draft.account.emplace_back("epoch_time is the time of a full bar");
  if (bar.ShowsOnlyEnds())
    return rule.AddSample(
        fmt::format(R"(metric = "epoch_time", value = "{}")", SecondsOfFullBar(bar, rule)));
  const std::string count = rule.Integer(bar.count(), "batch");
  const std::string total = bar.total == 0 ? fmt::format("max({}, {})", bar.Length(), count)
                            : bar.validation_steps > 0
                                ? fmt::format("_total - {}", bar.validation_steps)
                                : "_total";
  rule.AddSample(
      fmt::format(R"(metric = "epoch_time", clock = "{}", counter = "{}", total = "{}"{})",
                  ClockOf(bar, rule, draft), WorkDoneBy(bar, rule), total, ClockKeysOf(bar, rule)));
}

void WritePartsOfBar(const BarSeries& bar, const EpochLengths& lengths, Draft& draft) {
  RuleText& rule = RuleForBar(bar, draft);
  std::string steps = fmt::format("{}", lengths.at(bar.total));
  draft.account.push_back(fmt::format("epoch_time is that of {} steps", steps));
  if (bar.totals.size() > 1) {
    draft.account.back() += ", or as many as another run has in an epoch";
    steps = "none";
    for (const auto& [total, length] : lengths)
      steps = fmt::format("if(_total == {}, {}, {})", total, length, steps);
  }
  // The first way leaves out the interval between two epochs, where validation mostly comes, and
  // makes up for steps that were not seen.
  const std::string keys =
      bar.holds_validation || bar.count().values[bar.passes[0].first] > lengths.at(bar.total) / 20
          ? KeysOfEqualEpochs(steps) + PauseKeysOf(bar, rule)
          : fmt::format(R"x(counter = "floor(batch / {})")x", steps);
  rule.AddSample(R"(metric = "epoch_time", clock = "_elapsed", )" + keys);
}

void WriteFinishedCount(const StepLines& steps, Draft& draft) {
  RuleText& rule = draft.RuleFor(*steps.family);
  const std::string each = rule.Seconds(*steps.stated->column, steps.stated->scale, "_each");
  rule.AddSample(fmt::format(R"(metric = "epoch_time", value = "{} * {}", estimated = "1")", each,
                             rule.Total(*steps.stated->finished)));
  draft.account.emplace_back("epoch_time is the sum of its steps");
}

bool WriteFractionsOfEpochs(const Survey& survey, Draft& draft) {
  for (const Family& family : survey.families) {
    const Column* epoch = family.TrainsWith(sense::kScore) ? FindFractionOfEpochs(family) : nullptr;
    if (epoch == nullptr || epoch->whole || epoch->values.back() < epoch->values.front() + 0.9)
      continue;
    const Progress progress = Follow({&family, epoch});
    const std::optional<Timing> clock = FindClock(progress);
    if (!clock || progress.intervals.size() < 3 * (progress.falls + 1)) continue;
    RuleText& rule = draft.RuleFor(family);
    const std::string fraction = rule.Plain(*epoch, "_epoch");
    // A counter is whole, so it counts thousandths where there are enough lines in an epoch.
    const bool is_fine = progress.stride <= 0.25;
    const std::string keys =
        is_fine ? KeysOfEqualEpochs("1000", fmt::format("floor({} * 1000)", fraction))
                : fmt::format(R"x(counter = "floor({})")x", fraction);
    rule.AddSample(fmt::format(R"(metric = "epoch_time", clock = "{}", {})",
                               draft.ClockIn(rule, *clock), keys));
    draft.account.push_back(
        fmt::format("epoch_time is from {} over the fractions of epochs, {} validation",
                    clock->Title(), is_fine ? "without" : "with any"));
    return true;
  }
  return false;
}

void WriteBarOverEpochs(const BarSeries& bar, Draft& draft) {
  // The bar of the steps may be of the same family.
  RuleText& rule = draft.rules.emplace_back(*bar.family, "train");
  rule.AddExample(bar.passes.front().first);
  rule.AddExample(bar.passes.front().last);
  if (bar.total > 0) rule.AddCondition(HasTotalOf(bar, rule));
  const std::string epochs = rule.Integer(bar.count(), "_epochs");
  const std::string elapsed = rule.Seconds(bar.elapsed(), 1, "_elapsed");
  rule.AddSample(fmt::format(R"(metric = "epoch_time", clock = "{}", counter = "{}"{})", elapsed,
                             epochs, ClockKeysOf(bar, rule)));
  draft.account.emplace_back(
      "epoch_time is a progress bar's elapsed time over its count of epochs");
  draft.reasons.push_back(
      fmt::format("The bar of {} is of training: {}.", bar.family->Describe(), bar.evidence));
}

}  // namespace batchtime::infer
