#include "extract/compile/streak_plan.h"

#include <algorithm>

namespace batchtime {
namespace {

bool OnlyMovesBatchOn(const CompiledRule& compiled) {
  const bool keeps_scopes = compiled.scope != ScopeAction::kOpenRun &&
                            compiled.scope != ScopeAction::kOpenEpoch &&
                            compiled.scope != ScopeAction::kLeaveBatch;
  const auto sets_label = [](const Assignment& one) { return static_cast<bool>(one.label); };
  return compiled.batch && compiled.measures && keeps_scopes && !compiled.closes_after &&
         std::ranges::none_of(compiled.assignments, sets_label);
}

/// Two series of one metric are added up batch by batch, so they cannot come one after the other.
bool YieldsMetricTwice(const CompiledRule& compiled) {
  return std::ranges::any_of(compiled.outputs, [&](const RuleOutput& output) {
    return std::ranges::count(compiled.outputs, output.metric, &RuleOutput::metric) > 1;
  });
}

void AddNumbers(const std::optional<BoundExpression>& bound, std::vector<std::size_t>& numbers) {
  if (!bound) return;
  for (const Operand& operand : bound->operands) {
    if (operand.from == Operand::From::kNumber) AddUnique(numbers, operand.index);
  }
}

void PlanSettling(const CompiledRule& compiled, StreakPlan& plan) {
  const std::vector<const Expression*> expressions = compiled.rule->Expressions();
  for (std::size_t i = 0; i < compiled.assignments.size(); ++i) {
    const Symbol name = compiled.owner->parser->variables[compiled.assignments[i].variable];
    const auto reads_it = [&](const Expression* one) { return Contains(one->names(), name); };
    if (std::ranges::none_of(expressions, reads_it)) continue;
    plan.settling.push_back(i);
    AddNumbers(compiled.assignments[i].value, plan.fixed_numbers);
  }
}

/// False unless the clock is a field, beside a counter of the batches or one that stands still.
bool PlanClock(const RuleOutput& output, const CompiledRule& compiled, StreakPlan& plan) {
  const BoundClock& clock = *output.clock;
  if (output.value || !clock.counter) return false;
  AddUnique(plan.clocks, output.number);
  AddNumbers(clock.total, plan.fixed_numbers);
  AddNumbers(clock.pauses, plan.fixed_numbers);
  if (CountsBatches(clock, compiled)) return true;
  AddNumbers(clock.counter, plan.fixed_numbers);
  return !clock.spec->from_zero && !clock.pace;
}

/// A batch that is above zero stays so in a streak.
bool HasVaryingCondition(const CompiledRule& compiled, const StreakPlan& plan) {
  for (std::size_t name = 0; compiled.when && name < compiled.when->operands.size(); ++name) {
    const Operand& operand = compiled.when->operands[name];
    if (operand.from == Operand::From::kNumber && !Contains(plan.fixed_numbers, operand.index) &&
        !(operand.index == compiled.batch && compiled.when->expression->AsksOnlyIfPositive(name)))
      return true;
  }
  return false;
}

}  // namespace

bool CountsBatches(const BoundClock& clock, const CompiledRule& compiled) {
  if (!clock.counter || !clock.counter->expression->is_name()) return false;
  const Operand& counter = clock.counter->operands[0];
  return counter.from == Operand::From::kNumber && counter.index == compiled.batch;
}

std::optional<StreakPlan> PlanStreaks(const CompiledRule& compiled) {
  const Rule& rule = *compiled.rule;
  const bool is_examined = rule.once || !rule.per.empty() || !compiled.warnings.empty() ||
                           compiled.meets_totals || (compiled.check && !compiled.has_means);
  if (is_examined || !OnlyMovesBatchOn(compiled) || YieldsMetricTwice(compiled))
    return std::nullopt;
  StreakPlan plan;
  PlanSettling(compiled, plan);
  AddNumbers(compiled.window, plan.fixed_numbers);
  AddNumbers(compiled.pauses, plan.fixed_numbers);
  for (const RuleOutput& output : compiled.outputs) {
    AddNumbers(output.batches, plan.fixed_numbers);
    if (output.epoch_sum) AddNumbers(output.epoch_sum->total, plan.fixed_numbers);
    if (output.clock && !PlanClock(output, compiled, plan)) return std::nullopt;
  }
  if (Contains(plan.fixed_numbers, *compiled.batch)) return std::nullopt;
  plan.has_varying_condition = HasVaryingCondition(compiled, plan);
  return plan;
}

}  // namespace batchtime
