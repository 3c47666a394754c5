#include "infer/log/bar_rules.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace batchtime::infer {
namespace {

void KeepToOwnTotals(const BarSeries& bar, const std::string& count, RuleText& rule) {
  const std::string total = rule.Total(bar.count());
  if (bar.validation_steps > 0)
    rule.AddCondition(fmt::format("{} <= {} - {}", count, total, bar.validation_steps));
  if (bar.ShowsOnlyEnds()) rule.AddCondition(fmt::format("{} == {}", count, total));
  if (bar.fills_after_validation) rule.AddCondition(fmt::format("{} < {}", count, total));
  if (bar.other_totals && bar.other_totals->size() <= kMostListedTotals) {
    rule.ExcludeTotals(bar.count(), *bar.other_totals);
  } else if (bar.telling_losses != nullptr) {
    rule.AddCondition(fmt::format("({} or {} == _later_total)", HasTotalOf(bar, rule), total));
  } else {
    rule.AddCondition(HasTotalOf(bar, rule));
  }
}

/// A later run may have a total that the sample does not show. Its time starts at zero, so nothing
/// is lost by reading its bar only from the second of the `telling_losses` on. One alone may follow
/// any bar that was broken off.
void WatchForLaterTotals(const BarSeries& bar, Draft& draft) {
  const auto reads_bar = [&](const RuleText& rule) { return &rule.family() == bar.family; };
  if (std::ranges::count_if(draft.rules, reads_bar) > 1) return;
  draft.RuleFor(*bar.family).Set("_other_total", "0");
  RuleText& other = draft.rules.emplace_back(*bar.family, "");
  const std::string count = other.Integer(bar.count(), "_other_count");
  const std::string total = other.Total(bar.count());
  other.AddExample(bar.passes.front().first);
  other.AddCondition(
      fmt::format("not ({} or {} == (_later_total or 0))", HasTotalOf(bar, other), total));
  other.Set("_other_total", fmt::format("if({0} < {1}, {1}, 0)", count, total));
  other.Set("_other_done", count);
  RuleText& losses = draft.RuleFor(*bar.telling_losses);
  losses.Set("_later_total",
             "if(_other_total and _other_done > _previous_done, _other_total, _later_total)");
  losses.Set("_previous_done", "if(_other_total, _other_done, none)");
  draft.reasons.push_back(
      fmt::format("A bar of another total counts too, once it moves on between two of {}.",
                  bar.telling_losses->Describe()));
}

}  // namespace

std::string WorkDoneBy(const BarSeries& bar, RuleText& rule) {
  std::string count = rule.Integer(bar.count(), "batch");
  const std::optional<BarSeries::Skip> skip = bar.FindSkip();
  if (!skip) return count;
  const std::string skips =
      fmt::format("_elapsed <= {} and {} > {}", skip->seconds, count, skip->count);
  const std::string skipped = fmt::format("if({} >= (_shown or 0), _passed or 0, 0)", count);
  rule.Set("_passed", fmt::format("if({}, {}, {})", skips, count, skipped));
  rule.Set("_shown", count);
  return fmt::format("if({}, none, {} - {})", skips, count, skipped);
}

std::string ClockOf(const BarSeries& bar, RuleText& rule, Draft& draft) {
  if (bar.hidden_validations.empty()) return "_elapsed";
  const std::string count = rule.Integer(bar.count(), "batch");
  const std::string goes_on = fmt::format("{} >= _last_count and _elapsed >= _last_elapsed", count);
  std::string clock =
      fmt::format("if({0}, _clock, 0) + max(_elapsed - if({0}, _last_elapsed, 0) - {1}, 0)",
                  goes_on, AddUpValidations(bar.hidden_validations, rule, draft));
  rule.Set("_clock", clock);
  rule.Set("_last_count", count);
  rule.Set("_last_elapsed", "_elapsed");
  return clock;
}

std::string SecondsOfFullBar(const BarSeries& bar, RuleText& rule) {
  return fmt::format("min(max((({}) * {}) or 0, _elapsed), _elapsed + 1)", rule.PaceOfBar(),
                     rule.Integer(bar.count(), "_items"));
}

std::string ClockKeysOf(const BarSeries& bar, RuleText& rule, double items_per_count) {
  constexpr double kLongEnough = 60;  // For a fraction of a second not to matter.
  const std::string count = rule.Integer(bar.count(), "batch");
  std::string keys = bar.StartsAtZero() ? ", from_zero = true" : "";
  if (!keys.empty() && bar.LongestPass() < kLongEnough) {
    // Without a rate to tell, the fraction that was cut off is half a second on average.
    const bool has_rate = std::ranges::any_of(
        bar.family->records, [](const Record& record) { return record.printed_pace > 0; });
    const std::string pace = has_rate ? rule.PaceOfBar() : "(_elapsed + 0.5) / " + count;
    keys += items_per_count == 1 ? fmt::format(R"(, pace = "{}")", pace)
                                 : fmt::format(R"(, pace = "({}) * {}")", pace, items_per_count);
  }
  return keys + PauseKeysOf(bar, rule);
}

std::string LengthKeyOf(const BarSeries& bar, RuleText& rule) {
  return bar.total > 0 && bar.StartsAtZero()
             ? fmt::format(R"(, length = "{}")", rule.Total(bar.count()))
             : "";
}

std::string PauseKeysOf(const BarSeries& bar, RuleText& rule) {
  if (!bar.holds_validation) return "";
  const std::string count = rule.Integer(bar.count(), "batch");
  // The lines of validation may be written much later, so it shows only in the bar standing still.
  rule.Set("_arrived", fmt::format("if({} == _last_count, _arrived, _elapsed)", count));
  rule.Set("_last_count", count);
  return fmt::format(
      R"x(, pauses = "if({0} > _last_count and _elapsed - _arrived > 3 + {1:.3f} * ({0} - _last_count), {0}, 0)")x",
      count, 2 * bar.Pace());
}

std::string HasTotalOf(const BarSeries& bar, RuleText& rule) {
  const std::string total = rule.Total(bar.count());
  if (bar.totals.size() > kMostListedTotals)
    return fmt::format("{0} >= {1} and {0} <= {2}", total, bar.totals.front(), bar.totals.back());
  const std::string any =
      fmt::format("{} == {}", total, fmt::join(bar.totals, " or " + total + " == "));
  return bar.totals.size() > 1 ? "(" + any + ")" : any;
}

RuleText& RuleForBar(const BarSeries& bar, Draft& draft) {
  RuleText& rule = draft.RuleFor(*bar.family);
  const Column* epoch = FindEpochColumn(*bar.family, &bar.count());
  if (epoch != nullptr && epoch->in_head) rule.Integer(*epoch, "epoch");
  draft.restart_is_epoch = epoch == nullptr || !epoch->in_head;
  const std::string count = rule.Integer(
      bar.count(), bar.ItemsPerStep() == 1 && !bar.ShowsOnlyEnds() ? "batch" : "_items");
  rule.Seconds(bar.elapsed(), 1, "_elapsed");
  rule.AddCondition(count + " > 0");
  for (const std::size_t record :
       {bar.passes.front().first, bar.passes.front().last, bar.passes.back().last})
    rule.AddExample(record);
  if (bar.total > 0) KeepToOwnTotals(bar, count, rule);
  if (bar.telling_losses != nullptr) WatchForLaterTotals(bar, draft);
  if (bar.ends_validation != nullptr) {
    rule.AddCondition("not _validating");
    rule.Set("_validating",
             fmt::format("{} == {}", count,
                         bar.total > 0 ? rule.Total(bar.count()) : fmt::to_string(bar.Length())));
    draft.RuleFor(*bar.ends_validation).Set("_validating", "0");
  }
  return rule;
}

}  // namespace batchtime::infer
