#include "infer/log/steps.h"

#include <fmt/format.h>

#include <algorithm>

#include "infer/log/bar_rules.h"
#include "infer/log/clocks.h"
#include "infer/log/interruptions.h"
#include "infer/log/step_rules.h"

namespace batchtime::infer {
namespace {

using enum Timing::Kind;

/// Whether lines of validation or saving come among those of the family.
bool HasOtherWork(const Family& family, const Survey& survey) {
  return std::any_of(
      &survey.lines[family.records.front().order], &survey.lines[family.records.back().order],
      [&](const Survey::Sign& sign) { return sign.family != &family && sign.IsOtherWork(); });
}

/// Whether the stated times are of training alone, and of all of it.
bool AddsUpToEpochs(const Candidate& chosen, const Survey& survey) {
  const Timing& timing = *chosen.timing;
  if (timing.kind == kEach) return PeriodOfSpikes(chosen.progress, *timing.column) == 0;
  if (timing.kind == kRate || timing.kind == kSinceLastLine)
    return !IsSlowAfterValidation(chosen.progress, timing, survey);
  return timing.kind != kClock && timing.kind != kUnnumbered;
}

/// Whether the counter starts again with each run, and goes on through the epochs that other lines
/// name.
bool PassesEpochs(const Progress& progress, const Survey& survey) {
  if (progress.epoch != nullptr || progress.falls == 0) return false;
  const std::vector<Record>& records = progress.family->records;
  const auto passed = [&](std::size_t record) {
    return std::ranges::upper_bound(survey.next_epochs(), records[record].order);
  };
  const std::size_t within = std::ranges::count_if(
      progress.intervals, [&](const Interval& at) { return passed(at.from) != passed(at.to); });
  // A line that ends the last epoch of a run comes where the counter falls.
  return 2 * within >= survey.next_epochs().size() && within >= progress.falls;
}

/// The steps of an epoch, for a counter that runs on: by fractions of epochs, which give zero if
/// they disagree, or else as the log states it. Nothing where epochs must show in another way.
std::optional<double> LengthOfEqualEpochs(const Progress& progress, const Settings& settings) {
  if (progress.per_step != 1) return std::nullopt;
  const Column& counter = *progress.counter;
  if (const Column* fractions = FindFractionOfEpochs(*progress.family);
      fractions != nullptr && !fractions->whole)
    return LengthByFractions(counter.values, *fractions, counter.first.total);
  const double stated = settings.steps_per_epoch;
  const bool runs_through = progress.epoch == nullptr && progress.falls == progress.restarts &&
                            stated >= 4 * progress.stride && counter.values.back() > stated;
  return runs_through ? std::optional(stated) : std::nullopt;
}

/// What the rules for epochs need to know of the chosen lines.
StepLines Describe(const Candidate& chosen, const Survey& survey) {
  const Progress& progress = chosen.progress;
  const Family& family = chosen.family();
  StepLines lines{&family, progress.epoch != nullptr, chosen.IsTimed(), family.size()};
  lines.progress = progress;
  if (progress.counter == nullptr) {
    if (lines.timed && chosen.timing->finished != nullptr) lines.stated = chosen.timing;
    return lines;
  }
  if (lines.timed && chosen.timing->kind != kUnnumbered)
    lines.least_epoch_time = chosen.timing->pace * LeastEpochLength(progress);
  lines.validates = HasOtherWork(family, survey);
  lines.passes_epochs = PassesEpochs(progress, survey);
  if (lines.passes_epochs) return lines;
  if (CountsThroughEpoch(progress)) lines.counter_in_epoch = progress.counter;
  lines.shows_last_step =
      progress.EveryOnePrinted() && progress.per_step == 1 && RestartsEvenly(progress);
  if (const std::optional<double> length = LengthOfEqualEpochs(progress, survey.settings)) {
    if (*length < 4 * progress.stride) return lines;
    lines.has_equal_epochs = true;
    lines.epoch_length = *length;
    lines.clock = FindClock(progress);
    return lines;
  }
  lines.epoch_length = EpochLength(progress);
  const std::size_t ends = CountEndsOfEpochs(progress);
  const bool ends_its_epoch =
      progress.epoch != nullptr && progress.epoch->first.total > 0 &&
      lines.counter_in_epoch != nullptr &&
      progress.counter->values.back() + progress.stride > lines.epoch_length;
  // With no word of epochs, a counter that goes back once may as well begin another run.
  if ((ends < (survey.has_epochs || progress.epoch != nullptr ? 1 : 2) && !ends_its_epoch) ||
      progress.intervals.size() < 2 * ends)
    return lines;
  lines.clock = FindClock(Follow({&family, progress.counter, progress.epoch}));
  // With few lines in an epoch, too much of it would be estimated.
  constexpr double kFewestLines = 8;
  if (lines.clock && lines.epoch_length >= kFewestLines * progress.stride)
    lines.validates |= HasLongInterruption(progress, *lines.clock, survey);
  if (lines.clock && lines.counter_in_epoch != nullptr)
    lines.validates |= WorksOnAfterLastStep(progress, lines.clock->pace, survey);
  // Where each step has a line, `--by epoch` adds those up.
  const bool is_counted = RunsOn(progress) ? !progress.EveryOnePrinted() : lines.epoch_length > 0;
  if (lines.timed && progress.per_step == 1 && is_counted && AddsUpToEpochs(chosen, survey))
    lines.stated = chosen.timing;
  return lines;
}

/// Whether a bar without a telling title counts something else than lines which time their steps.
bool IsOfOtherWork(const BarSeries& bar, const Candidate& lines) {
  const Column* counter = lines.progress.counter;
  if (bar.is_named || !lines.IsTimed() || counter == nullptr || !lines.family().Has(sense::kLoss))
    return false;
  // The lines of a job may be written long after its bar, so the place alone does not tell.
  const double total = counter->first.total;
  if (total == 0 || bar.total == 0 ||
      std::fmod(std::max(total, bar.total), std::min(total, bar.total)) == 0)
    return false;
  return std::ranges::all_of(bar.passes, [&](const BarSeries::Round& pass) {
    return lines.family().RecordsUpTo(bar.family->records[pass.first].order) ==
           lines.family().RecordsUpTo(bar.family->records[pass.last].order);
  });
}

/// Whether the lines count many steps for each item of the bar, which is then an epoch or a run.
bool IsFarCoarser(const BarSeries& bar, const Candidate& lines) {
  constexpr double kManySteps = 10;
  if (!lines.IsTimed() || lines.progress.counter == nullptr || lines.progress.per_step != 1 ||
      !lines.family().Has(sense::kLoss))
    return false;
  double steps = 0;
  for (const Interval& at : lines.progress.intervals) steps += at.count;
  return steps > kManySteps * bar.Items() && bar.Pace() > kManySteps * lines.timing->pace;
}

/// A bar has all steps, but only whole seconds; lines lose to it only where they tell little.
bool PrefersBar(const std::optional<Candidate>& lines, const BarSeries& bar) {
  if (!lines || !lines->IsTimed()) return true;
  const double ratio = lines->timing->pace / (bar.Pace() * bar.ItemsPerStep());
  const bool sparse = lines->progress.intervals.size() < 3 && lines->family().size() > 1;
  const bool holds_validation =
      lines->timing->kind == kClock && 2 * lines->interrupted > lines->progress.intervals.size();
  if (sparse || holds_validation || lines->progress.counter == nullptr) return true;
  if (lines->timing->kind != kClock)
    return !lines->timing->confirmed && bar.StartsAtZero() && ratio < 0.7;
  // Unlike one for a whole run, the bar of an epoch holds no validation.
  const bool tell_more = HasRate(lines->family()) || FindDataColumn(lines->family()) != nullptr;
  return lines->timing->column == nullptr ||
         ((bar.FillsInEachEpoch() || (bar.holds_validation && bar.passes.size() > 1)) &&
          !tell_more && ratio > 0.7 && ratio < 1.3);
}

std::string KeysOfBarSteps(const BarSeries& bar, RuleText& rule, Draft& draft) {
  if (bar.ShowsOnlyEnds())
    return fmt::format(R"(value = "{}", count = "_items")", SecondsOfFullBar(bar, rule));
  const double size = bar.ItemsPerStep();
  const std::string steps =
      size == 1 ? WorkDoneBy(bar, rule) : fmt::format("floor((_items + {}) / {})", size - 1, size);
  std::string keys = ClockKeysOf(bar, rule, size);
  if (size == 1) keys += LengthKeyOf(bar, rule);
  return fmt::format(R"(clock = "{}", counter = "{}"{})", ClockOf(bar, rule, draft), steps, keys);
}

StepLines WriteBar(const BarSeries& bar, Draft& draft) {
  RuleText& rule = RuleForBar(bar, draft);
  rule.AddSample(R"(metric = "step_time", )" + KeysOfBarSteps(bar, rule, draft));
  if (!bar.hidden_validations.empty())
    draft.reasons.emplace_back(
        "Validation runs under the bar, so the time that it states is taken off.");
  if (const double size = bar.ItemsPerStep(); size > 1)
    draft.reasons.push_back(fmt::format("The bar counts samples, {} at a time.", size));
  if (bar.fills_after_validation)
    draft.reasons.emplace_back("The bar is drawn full only after validation, so that is left out.");
  if (bar.holds_validation)
    draft.reasons.emplace_back(
        "Validation runs under the bar, so the times at which it stands still are left out.");
  draft.account.emplace_back("step_time is a progress bar's elapsed time over its count");
  draft.reasons.push_back(
      fmt::format("The bar of {} is of training: {}.", bar.family->Describe(), bar.evidence));
  return {bar.family, FindEpochColumn(*bar.family, &bar.count()) != nullptr, true,
          bar.family->size()};
}

}  // namespace

StepLines DraftSteps(Survey& survey, TrainingBars& bars, double epoch_pace, Draft& draft) {
  const BarSeries* bar =
      bars.within_epoch && bars.within_epoch->ItemsPerStep() > 0 ? &*bars.within_epoch : nullptr;
  Hints hints{{}, survey.settings.batch_size};
  if (bar != nullptr) hints.paces.push_back(bar->Pace() * bar->ItemsPerStep());
  const std::optional<Candidate> best = ChooseStepLines(survey, hints, epoch_pace);
  const bool outlasts_epoch =
      bar != nullptr && !bar->is_named && epoch_pace > 0 && bar->Pace() > 0.9 * epoch_pace;
  if (outlasts_epoch ||
      (bar != nullptr && best && (IsOfOtherWork(*bar, *best) || IsFarCoarser(*bar, *best)))) {
    bars.within_epoch.reset();
  } else if (bar != nullptr && PrefersBar(best, *bar)) {
    return WriteBar(*bar, draft);
  }
  if (!best || !best->timing) {
    if (StepLines scattered = DraftScatteredSteps(survey, draft); scattered.timed) return scattered;
  }
  if (!best || (!best->IsTimed() && best->progress.intervals.empty())) return {};

  StepLines lines = Describe(*best, survey);
  const bool tells_epochs_apart =
      epoch_pace > 0 &&
      (lines.numbers_epochs || lines.counter_in_epoch != nullptr || lines.shows_last_step);
  const std::size_t said = draft.account.size();
  draft.stages = {&best->family()};
  for (const Candidate& stage : FindOtherStages(*best, survey)) {
    draft.stages.push_back(&stage.family());
    WriteStepRules(stage, false, survey, draft);
  }
  draft.account.resize(said);
  WriteStepRules(*best, tells_epochs_apart, survey, draft);
  draft.restart_is_epoch &= !lines.passes_epochs;
  if (draft.rules.empty()) lines.family = nullptr;
  return lines;
}

}  // namespace batchtime::infer
