#include "infer/log/validation.h"

#include <fmt/format.h>

#include <algorithm>

#include "infer/log/bar_rules.h"

namespace batchtime::infer {
namespace {

using enum Timing::Kind;

RuleText& RuleOfValidation(const Family& family, Draft& draft) {
  const char* const phase = HasAny(family.head_senses, sense::kTest) ? "test" : "val";
  draft.reasons.push_back(
      fmt::format("The {} are steps of the phase {}.", family.Describe(), phase));
  return draft.rules.emplace_back(family, phase);
}

void WriteBarOfValidation(const BarSeries& bar, Draft& draft) {
  RuleText& rule = RuleOfValidation(*bar.family, draft);
  rule.Integer(bar.count(), "batch");
  rule.Seconds(bar.elapsed(), 1, "_elapsed");
  rule.AddCondition("batch > 0");
  rule.AddSample(R"(metric = "step_time", clock = "_elapsed", counter = "batch")" +
                 ClockKeysOf(bar, rule) + LengthKeyOf(bar, rule));
}

/// False unless the lines count steps within each validation, and leave no doubt about their time.
bool WriteLinesOfValidation(const Family& family, Draft& draft) {
  const std::optional<Progress> steps = FindSteps(family, 0);
  if (!steps || steps->per_step != 1 || steps->intervals.size() <= steps->falls ||
      !CountsThroughEpoch(*steps))
    return false;
  const std::optional<Timing> timing = JudgeSteps(*steps, {});
  if (!timing || timing->column == nullptr ||
      (timing->kind != kClock && timing->kind != kEach && timing->kind != kRunningMean))
    return false;
  RuleText& rule = RuleOfValidation(family, draft);
  rule.Integer(*steps->counter, "batch");
  if (timing->kind == kClock) {
    rule.AddSample(fmt::format(R"(metric = "step_time", clock = "{}", counter = "batch")",
                               draft.ClockIn(rule, *timing)));
    return true;
  }
  rule.mean = fmt::format(R"({{ over = "{}", first = {} }})",
                          timing->kind == kRunningMean ? "start"
                          : steps->EveryOnePrinted()   ? "interval"
                                                       : "window",
                          steps->FirstNumber());
  rule.Measure(*timing->column, timing->scale, "step_time");
  return true;
}

}  // namespace

void DraftValidation(const TrainingBars& bars, const Survey& survey, Draft& draft) {
  const auto is_read = [&](const Family& family) {
    return std::ranges::any_of(draft.rules,
                               [&](const RuleText& rule) { return &rule.family() == &family; });
  };
  const std::size_t rules = draft.rules.size();
  if (bars.of_validation && !is_read(*bars.of_validation->family)) {
    WriteBarOfValidation(*bars.of_validation, draft);
  } else {
    for (const Family& family : survey.families) {
      if (family.evaluates && !family.bar && family.size() > 2 && !is_read(family) &&
          WriteLinesOfValidation(family, draft))
        break;
    }
  }
  // A rule that does not work would cost the reading of the training too.
  if (draft.rules.size() > rules && !draft.rules.back().Works()) {
    draft.rules.pop_back();
    draft.reasons.pop_back();
  }
}

}  // namespace batchtime::infer
