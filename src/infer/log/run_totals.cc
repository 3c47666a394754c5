#include "infer/log/run_totals.h"

#include <fmt/format.h>

#include <algorithm>

#include "infer/log/shared_steps.h"
#include "infer/log/stated_validations.h"
#include "infer/log/time_columns.h"

namespace batchtime::infer {
namespace {

/// `Training time: 0:12:03`, or `100 epochs completed in 2.5 hours`.
const Column* FindTotalTime(const Family& family) {
  if (family.bar || family.evaluates || HasAny(family.head_senses, sense::kChore | sense::kData) ||
      !family.headings.empty())
    return nullptr;
  constexpr Senses kOther =
      sense::kPer | sense::kMean | sense::kPart | sense::kData | sense::kEvaluation | sense::kChore;
  const Column* found = nullptr;
  for (const Column& column : family.columns) {
    const Name& name = column.name();
    if (IsSpentTime(column) && name.quantity == Quantity::kTime && family.IsUsual(column) &&
        !name.Has(name.Has(sense::kTrain) && name.Has(sense::kRunning) ? kOther & ~sense::kPart
                                                                       : kOther) &&
        (found == nullptr || (name.Has(sense::kTrain) && !found->name().Has(sense::kTrain))))
      found = &column;
  }
  return found;
}

/// For `100 epochs completed in 2.5 hours`.
bool DraftFromCountInLine(const Family& family, const Column& time, const Survey& survey,
                          Draft& draft) {
  const auto count = std::ranges::find_if(family.columns, [&](const Column& column) {
    return column.first.IsNamedCounter() && column.name().Has(sense::kSeveral) &&
           HasAny(SensesOf(column.first.after), sense::kEpoch) && column.first.total == 0;
  });
  if (count == family.columns.end() || &*count + 1 != &time || time.first.form != Form::kDuration ||
      family.size() > 3 || !(survey.has_scores || SaysEpoch(count->first.after)))
    return false;
  RuleText& rule = draft.RuleFor(family);
  const std::string epochs = rule.Integer(*count, "_epochs");
  rule.AddSample(fmt::format(
      R"(metric = "epoch_time", value = "{0}", count = "{1}", when = "{1} > 0", estimated = "1")",
      rule.Seconds(time, 1, "_seconds"), epochs));
  draft.account.emplace_back(
      "epoch_time is the stated time of all epochs over their number, with any validation");
  return true;
}

/// Whether the family's lines mostly come where the counter has got to the end of a run.
bool EndsEachRun(const Family& family, const Progress& counted) {
  const std::vector<Record>& records = counted.family->records;
  const std::vector<double>& numbers = counted.counter->values;
  std::size_t last = 0;
  const auto ends = std::ranges::count_if(family.records, [&](const Record& record) {
    const std::size_t next = counted.family->RecordsUpTo(record.order);
    return next > std::exchange(last, next) &&
           (next == records.size() || numbers[next] <= std::min(numbers[next - 1], numbers[0]) ||
            numbers[next] < numbers[next - 1] || counted.family->BeginsRun(next));
  });
  // A run that was broken off states no time. If finished ones do not, the time is of several.
  std::size_t finished = 1;
  for (std::size_t i = 1; i < numbers.size(); ++i)
    finished += numbers[i] < numbers[i - 1] && numbers[i - 1] == numbers.back() ? 1 : 0;
  return 10 * ends >= 8 * std::ssize(family.records) &&
         10 * family.size() >= 8 * std::max(finished, counted.falls - counted.restarts);
}

/// The counter of the epochs, if it starts at their first and shows their last.
std::optional<Progress> CountEpochs(const Survey& survey) {
  for (const Family& family : survey.families) {
    const Column* counter = family.bar ? nullptr : FindEpochColumn(family, nullptr);
    if (counter == nullptr || counter->first.value > 1) continue;
    const Progress progress = Follow({&family, counter});
    if (progress.EveryOnePrinted() && progress.intervals.size() > progress.falls) return progress;
  }
  return std::nullopt;
}

/// The same for steps, if no validation comes between them.
std::optional<Progress> CountSteps(const StepLines& steps) {
  constexpr std::size_t kFewestLines = 10;
  const Progress& progress = steps.progress;
  const bool fits =
      !steps.timed && !steps.validates && progress.counter != nullptr && progress.per_step == 1 &&
      progress.counter->first.value <= progress.stride && progress.falls == 0 &&
      progress.intervals.size() + 1 >= kFewestLines &&
      // Lines at 0, 100 and so on stop short of the last step by nearly a stride.
      (progress.counter->first.value == progress.stride || progress.intervals.size() >= 100);
  return fits ? std::optional(progress) : std::nullopt;
}

void WriteShare(const Progress& counted, const Family& family, const Column& time, bool of_epochs,
                Draft& draft) {
  RuleText& counting = draft.RuleFor(*counted.family);
  const std::string done = fmt::format("{} + {}", counting.Integer(*counted.counter, "_number"),
                                       1 - counted.FirstNumber());
  RuleText& rule = draft.RuleFor(family);
  // A resumed run states the time of its own epochs.
  if (of_epochs) {
    counting.Set("_before", fmt::format("min(_before, {} - 1)", done));
    rule.Set("_before", "none");
  }
  counting.Set("_counted", of_epochs ? done + " - _before" : done);
  rule.AddSample(fmt::format(
      R"(metric = "{}", value = "{}", count = "_counted", when = "_counted > 0", estimated = "1")",
      of_epochs ? "epoch_time" : "step_time", rule.Seconds(time, ScaleOf(time), "_seconds")));
  rule.Set("_counted", "none");
  draft.account.push_back(
      of_epochs ? fmt::format("epoch_time is {} over the epochs of its run, with any validation",
                              time.Title())
                : fmt::format("step_time is {} over the steps of its run", time.Title()));
  if (!of_epochs) draft.doubt.reset();
}

/// A resumed run states the time of its own part beside the steps and epochs of all.
bool IsResumed(const Survey& survey) {
  return std::ranges::any_of(survey.families, [](const Family& family) {
    const Column* epoch = family.size() > 2 ? FindFractionOfEpochs(family) : nullptr;
    return epoch != nullptr && !family.evaluates && family.Has(sense::kScore) &&
           epoch->values[0] > 1.5 * (epoch->values[2] - epoch->values[0]) + 0.01 &&
           epoch->values[2] != epoch->values[0];
  });
}

/// An expression for the `time` of a run less its validations; empty if those state no time.
std::string WithoutValidation(const Family& summary, const Column& time, const Survey& survey,
                              Draft& draft) {
  const auto validations = FindStatedValidations(survey, summary.records[0].order);
  if (!validations) return "";
  RuleText& rule = draft.RuleFor(summary);
  const std::string seconds = rule.Seconds(time, ScaleOf(time), "_seconds");
  // A callback may print the summary once more, with other fields.
  rule.AddCondition(fmt::format("(missing(_last_total) or {} != _last_total)", seconds));
  rule.Set("_last_total", seconds);
  return validations->empty()
             ? seconds
             : fmt::format("({} - {})", seconds, AddUpValidations(*validations, rule, draft));
}

std::string Rounded(const std::string& expression) {
  return fmt::format("floor({} + 0.5)", expression);
}

/// For a last line with the time of training, its steps per second, and perhaps its epochs.
bool DraftFromRateOfRun(const Family& family, const Column& time, const StepLines& steps,
                        const Survey& survey, Draft& draft) {
  const auto rate = std::ranges::find_if(family.columns, IsStepRate);
  if (rate == family.columns.end() || !SumsUpRun(family, *rate) || IsResumed(survey)) return false;
  const Column* epochs = FindFractionOfEpochs(family);
  const bool has_epochs = epochs != nullptr && epochs->usual > 0.95;
  const std::optional<Progress> counted = FindSteps(family, 0);
  const bool has_steps = !steps.timed && (counted || rate->usual >= 25 * rate->resolution);
  const std::string seconds =
      has_epochs || has_steps ? WithoutValidation(family, time, survey, draft) : "";
  if (seconds.empty()) return false;
  RuleText& rule = draft.RuleFor(family);
  if (has_steps) {
    const std::string count =
        counted ? rule.Integer(*counted->counter, "_steps")
                : Rounded(fmt::format("{} * {}", rule.Seconds(time, ScaleOf(time), "_seconds"),
                                      rule.Plain(*rate, "_rate")));
    rule.AddSample(fmt::format(
        R"(metric = "step_time", value = "{}", count = "{}", estimated = "1")", seconds, count));
    draft.account.push_back(
        fmt::format("step_time is {} over the steps of its run, without validation", time.Title()));
  }
  if (has_epochs) {
    const std::string fraction = rule.Plain(*epochs, "_epochs");
    rule.AddSample(fmt::format(
        R"(metric = "epoch_time", value = "{0} / {1} * {2}", count = "{2}", when = "{1} > 0.95", estimated = "1")",
        seconds, fraction, Rounded(fraction)));
    draft.account.push_back(fmt::format(
        "epoch_time is {} over the epochs of its run, without validation", time.Title()));
  }
  return true;
}

}  // namespace

void DraftFromTotalOfRun(const Survey& survey, const StepLines& steps, Draft& draft) {
  const std::optional<Progress> epochs = CountEpochs(survey);
  const std::optional<Progress> counted = epochs ? epochs : CountSteps(steps);
  for (const Family& family : survey.families) {
    const Column* time = family.size() > 0 ? FindTotalTime(family) : nullptr;
    if (time == nullptr) continue;
    if ((survey.has_scores && DraftFromRateOfRun(family, *time, steps, survey, draft)) ||
        DraftFromCountInLine(family, *time, survey, draft))
      return;
    const bool of_run =
        time->name().Has(sense::kTrain | sense::kRunning) && !time->name().Has(sense::kCounter);
    const bool is_beside_steps = steps.timed && steps.validates && steps.numbers_epochs;
    if (survey.has_scores && counted && of_run && !is_beside_steps && &family != counted->family &&
        EndsEachRun(family, *counted)) {
      WriteShare(*counted, family, *time, epochs.has_value(), draft);
      if (!epochs || steps.counter_in_epoch == nullptr) return;
      RuleText& rule = draft.RuleFor(family);
      StepSharing(family, steps, survey, draft)
          .ShareTime(rule, rule.Seconds(*time, ScaleOf(*time), "_seconds"), "_counted");
      return;
    }
  }
}

}  // namespace batchtime::infer
