#include "infer/log/bar_rules.h"

#include <fmt/format.h>

#include <algorithm>

namespace batchtime::infer {

std::string ClockKeysOf(const BarSeries& bar, RuleText& rule) {
  constexpr double kLongEnough = 60;  // For a fraction of a second not to matter.
  std::string keys = bar.StartsAtZero() ? ", from_zero = true" : "";
  if (!keys.empty() && bar.LongestPass() < kLongEnough) {
    // Without a rate to tell, the fraction that was cut off is half a second on average.
    const bool has_rate = std::ranges::any_of(
        bar.family->records, [](const Record& record) { return record.printed_pace > 0; });
    keys += fmt::format(
        R"(, pace = "{}")",
        has_rate ? rule.PaceOfBar() : "(_elapsed + 0.5) / " + rule.Integer(bar.count(), "batch"));
  }
  if (!bar.holds_validation) return keys;
  // The lines of validation may be written much later, so it shows only in the bar standing still.
  rule.Set("_arrived", "if(batch == _last_batch, _arrived, _elapsed)");
  rule.Set("_last_batch", "batch");
  return keys +
         fmt::format(
             R"x(, pauses = "if(batch > _last_batch and _elapsed - _arrived > 3 + {:.3f} * (batch - _last_batch), batch, 0)")x",
             2 * bar.Pace());
}

RuleText& RuleForBar(const BarSeries& bar, Draft& draft) {
  RuleText& rule = draft.RuleFor(*bar.family);
  const Column* epoch = FindEpochColumn(*bar.family, &bar.count());
  if (epoch != nullptr && epoch->in_head) rule.Integer(*epoch, "epoch");
  draft.restart_is_epoch = epoch == nullptr || !epoch->in_head;
  rule.Integer(bar.count(), "batch");
  rule.Seconds(bar.elapsed(), 1, "_elapsed");
  rule.AddCondition("batch > 0");
  for (const std::size_t record :
       {bar.passes.front().first, bar.passes.front().last, bar.passes.back().last})
    rule.AddExample(record);
  if (bar.total == 0) return rule;
  const std::string total = rule.Total(bar.count());
  if (bar.validation_steps > 0)
    rule.AddCondition(fmt::format("batch <= {} - {}", total, bar.validation_steps));
  if (bar.other_totals && bar.other_totals->size() <= RuleText::kMostExcludedTotals) {
    rule.ExcludeTotals(bar.count(), *bar.other_totals);
  } else {
    rule.AddCondition(fmt::format("{} == {}", total, bar.total));
  }
  return rule;
}

}  // namespace batchtime::infer
