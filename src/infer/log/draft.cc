#include "infer/log/draft.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "parser/toml_table.h"

namespace batchtime::infer {
namespace {

std::string Preamble() {
  return fmt::format("name = \"{}\"\ninclude = [\"loop-report\"]\n", kInferredName);
}

std::string DeclareRate(const Rate& rate) {
  return fmt::format(R"(
[metric.{0}]
unit = "count"
hidden = true

[metric.{0}_time]
unit = "s"
hidden = true

[metric.{1}]
unit = "count/s"
formula = "{0} / {0}_time"
better = "higher"
additive = true

[[section]]
name = "{1}"
title = "{2}"
metrics = ["{1}"]
)",
                     rate.work, rate.metric, rate.title);
}

constexpr std::string_view kPartsSection = R"(
[[section]]
name = "parts"
title = "Parts of a step"
metrics = ["timer_time"]
by = ["name"]
)";

/// A parser with all that any inferred one can measure.
std::string SchemaOfAll() {
  std::string toml = Preamble() + R"(
[[rule]]
match = '%{int:epoch} %{int:batch} %{int:rank} (?P<phase>.) (?P<name>.) %{s:step_time} %{s:data_time} %{s:epoch_time} %{s:timer_time})";
  for (const Rate& rate : kRates) toml += fmt::format(" %{{count:{0}}} %{{s:{0}_time}}", rate.work);
  toml += "'\n";
  for (const Rate& rate : kRates) toml += DeclareRate(rate);
  return toml += kPartsSection;
}

/// A pattern for `-e` that reads the counter as `key` and the time as `metric`.
std::string OptionFor(const Progress& progress, const std::string& key, const Column& time,
                      double scale, const std::string& metric) {
  RuleText rule(*progress.family);
  rule.Integer(*progress.counter, key);
  rule.Seconds(time, scale, metric);
  return rule.PatternText();
}

}  // namespace

std::string IsWithinRun(std::string_view seconds, std::string_view before) {
  return fmt::format("{} < max(300, 5 * ({}))", seconds, before);
}

RuleText& Draft::RuleFor(const Family& family) {
  const auto found =
      std::ranges::find(rules, &family, [](const RuleText& rule) { return &rule.family(); });
  return found != rules.end() ? *found : rules.emplace_back(family, "train");
}

RuleText& Draft::RuleFor(const Family& family, const std::string& mean) {
  auto found = std::ranges::find_if(rules, [&](const RuleText& rule) {
    return &rule.family() == &family && rule.mean.value_or(mean) == mean;
  });
  RuleText& rule = found != rules.end() ? *found : rules.emplace_back(family, "train");
  rule.mean = mean;
  return rule;
}

std::string Draft::ClockIn(RuleText& rule, const Timing& clock) {
  if (clock.column != nullptr)
    return rule.Seconds(*clock.column, clock.scale, "_now") +
           (clock.column == paused_clock ? " - (_paused or 0)" : "");
  RuleText& source = RuleFor(*clock.clock_family);
  source.Set("_latest", source.Seconds(clock.clock_family->columns[0], 1, "_now"));
  return "_latest";
}

void Draft::OfferUnits(const Progress& steps, const Column& time) {
  doubt = {fmt::format("{} in {} has no unit", time.Title(), steps.family->Describe()),
           {{"milliseconds", OptionFor(steps, "batch", time, 1e-3, "step_time")},
            {"seconds", OptionFor(steps, "batch", time, 1, "step_time")}}};
}

void Draft::OfferReadings(const Progress& progress, const Column& time, double scale,
                          const std::string& counted) {
  const auto option = [&](const std::string& metric) {
    return OptionFor(progress, counted == "step" ? "batch" : counted, time, scale, metric);
  };
  const std::string several = fmt::format("{} {}s", progress.stride, counted);
  doubt = {fmt::format("{} in {} may be the time of one {}, or of the {} since the line before",
                       time.Title(), progress.family->Describe(), counted, several),
           {{"one " + counted, option(counted + "_time")}, {several, option("interval_time")}}};
}

std::string Draft::Pauses() {
  counts_pauses = true;
  return "(_pauses or 0)";
}

void Draft::ReadBorrowedCounters() {
  std::vector<RuleText::Loan> loans;
  for (const RuleText& rule : rules) AddAllUnique(loans, rule.loans());
  for (const auto& [borrowed, name] : loans) {
    RuleText& rule = RuleFor(*borrowed->lender);
    const Column& own =
        *std::ranges::find(borrowed->lender->columns, ~borrowed->identity, &Column::identity);
    const std::string value = name == "_total" ? rule.Total(own) : rule.Integer(own, name);
    if (name.starts_with('_') || value != name) rule.Set(name, value);
  }
}

void Draft::KeepToLeadingSteps() {
  int count = 0;  // Each rule has its own variable, since it is set before the next rule is tried.
  for (RuleText& rule : rules) {
    if (rule.family().leading_steps == nullptr) continue;
    const std::string step = rule.Integer(*rule.family().leading_steps, "_step");
    const std::string furthest = fmt::format("_furthest_{}", ++count);
    // A run that begins again goes back much further than a worker lags.
    rule.AddCondition(fmt::format("(missing({1}) or {0} > {1} or 2 * {0} < {1})", step, furthest));
    rule.Set(furthest, step);
  }
  if (count > 0)
    reasons.emplace_back("Several workers print each step. Only the first line of each counts.");
}

void Draft::DropStagesReadTwice() {
  for (std::size_t later = stages.size(); later-- > 1;) {
    const auto is_of = [&](std::size_t stage) {
      return [&, stage](const RuleText& rule) { return &rule.family() == stages[stage]; };
    };
    const auto reads = [&](std::size_t stage, std::size_t other) {
      const auto rule = std::ranges::find_if(rules, is_of(stage));
      return rule != rules.end() && rule->Reads(*stages[other]);
    };
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      if (reads(earlier, later) || reads(later, earlier)) std::erase_if(rules, is_of(later));
    }
  }
}

Inference Draft::Finish() {
  ReadBorrowedCounters();
  KeepToLeadingSteps();
  Inference inference{"", "", reasons, doubt};
  for (RuleText& rule : rules) {
    if (rule.Works()) continue;
    rule.FollowNeighbours();
    if (rule.Works()) continue;
    inference.reasons.push_back(
        fmt::format("Nothing is read, since this pattern does not fit the {} as it should: {}",
                    rule.family().Describe(), rule.PatternText()));
    return inference;
  }
  if (rules.empty()) return inference;
  DropStagesReadTwice();
  inference.how = account.empty() ? "The log shows no time for a whole step."
                                  : fmt::format("{}.", fmt::join(account, ". "));
  inference.toml = Preamble();
  inference.schema = SchemaOfAll();
  if (restart_is_epoch) inference.toml += "restart = \"epoch\"\n";
  std::map<const char*, std::string_view> examples;  // In the order of the log.
  if (run_start) {
    inference.toml +=
        fmt::format("\n[[rule]]\nmatch = {}\nscope = \"open-run\"\n", QuoteToml(run_start->phrase));
    inference.reasons.push_back(fmt::format("Each run begins with `{}`.", run_start->phrase));
    examples[run_start->line.data()] = run_start->line;
  }
  for (const RuleText& rule : rules) {
    inference.toml += "\n" + rule.Toml();
    for (const LogLine& line : rule.Examples()) examples[line.text.data()] = line.text;
  }
  if (counts_pauses) {
    inference.toml +=
        fmt::format("\n[[rule]]\nmatch = {}\nset = {{ _pauses = \"(_pauses or 0) + 1\" }}\n",
                    QuoteToml(PausePattern()));
    inference.example += "validation\n";
  }
  for (const std::string& metric : computed_times)
    inference.toml += fmt::format("\n[metric.{}]\nunit = \"s\"\n", metric);
  for (const Rate* rate : rates) inference.toml += DeclareRate(*rate);
  if (has_parts) inference.toml += kPartsSection;
  for (const auto& [place, line] : examples) inference.example += fmt::format("{}\n", line);
  return inference;
}

}  // namespace batchtime::infer
