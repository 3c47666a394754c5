#include "extract/apply/record_streak.h"

#include <algorithm>

#include "base/containers.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

/// Negative if there is none.
[[gnu::always_inline]] inline std::int64_t BatchIn(const Numeral& numeral) {
  const std::int64_t batch = numeral.ok() ? numeral.value.IntegerOr(-1) : -1;
  return batch <= kLargestCount ? batch : -1;
}

bool IsSame(const Value& a, const Value& b) {
  return a.number != nullptr && b.number != nullptr ? *a.number == *b.number
                                                    : a.number == b.number && a.text == b.text;
}

/// Whether only its own numbers could make the rival's condition come out otherwise in a streak.
bool HasSteadyCondition(const Record& rival, const Record& head) {
  const CompiledRule& compiled = *head.compiled;
  const auto changes = [&](const Operand& operand) {
    if (operand.from == Operand::From::kScope) return operand.name == key::kBatch;
    const auto set = std::ranges::find(compiled.assignments, operand.index, &Assignment::variable);
    return operand.from == Operand::From::kVariable && set != compiled.assignments.end() &&
           !Contains(compiled.streaks->settling,
                     static_cast<std::size_t>(set - compiled.assignments.begin()));
  };
  const RuleLabels& its = rival.binding->labels();
  const RuleLabels& own = head.binding->labels();
  const bool shares_variables = rival.compiled->per.empty() && rival.rank == head.rank &&
                                its.rank == own.rank && its.run == own.run;
  return shares_variables && rival.compiled->when &&
         std::ranges::none_of(rival.compiled->when->operands, changes);
}

}  // namespace

bool HasSettled(const AlikeRecords& records, const Environment& names, Evaluator& evaluator) {
  const CompiledRule& compiled = *records.head.compiled;
  const auto changes_nothing = [&](std::size_t index) {
    const Assignment& assignment = compiled.assignments[index];
    return IsSame(evaluator.Evaluate(assignment.value, names),
                  names.variables[assignment.variable].Get());
  };
  const auto declines = [&](const Record& rival) {
    return HasSteadyCondition(rival, records.head) &&
           !evaluator.Holds(*rival.compiled->when,
                            {rival.numbers, rival.binding, names.variables, names.context});
  };
  return std::ranges::all_of(records.rivals, declines) &&
         std::ranges::all_of(compiled.streaks->settling, changes_nothing) &&
         (!compiled.when || evaluator.Holds(*compiled.when, names));
}

std::int64_t StrideOf(const AlikeRecords& records) {
  const std::size_t number = *records.head.compiled->batch;
  const std::int64_t first = BatchIn(records.NumbersAt(0)[number]);
  const std::int64_t second = BatchIn(records.NumbersAt(1)[number]);
  return first >= 0 && second >= 0 ? second - first : 0;
}

Streak FindStreak(const AlikeRecords& records, std::int64_t stride, Environment names,
                  Evaluator& evaluator) {
  const Record& head = records.head;
  const CompiledRule& compiled = *head.compiled;
  const std::size_t width = records.width;
  const bool starts_at_zero = BatchIn(head.numbers[*compiled.batch]) == 0;
  // Records go in doubling groups, so that one which ends a short streak spares the rest.
  std::uint32_t alike = 0;
  for (std::uint32_t wanted = 0; alike == wanted && wanted < records.followers;) {
    constexpr std::uint32_t kFirstGroup = 16;
    const std::uint32_t known = alike;
    alike = wanted = std::min(records.followers, std::max(kFirstGroup, 2 * known));
    // `follows(now, before)` compares one number of a record with that of the record before.
    const auto require = [&](const Record& first, std::size_t number, const auto& follows) {
      const Numeral* before = first.numbers + known * width + number;
      std::uint32_t count = known;
      for (; count < alike && follows(before[width], *before); before += width) ++count;
      alike = count;
    };
    const auto is_as_present = [](const Numeral& now, const Numeral& before) {
      return now.fault == before.fault;
    };
    const auto stays = [&](const Numeral& now, const Numeral& before) {
      return is_as_present(now, before) && (!now.ok() || now.value == before.value);
    };
    std::int64_t batch = BatchIn(records.NumbersAt(known)[*compiled.batch]);
    require(head, *compiled.batch, [&](const Numeral& now, const Numeral& /*before*/) {
      return BatchIn(now) == (batch += stride);
    });
    for (const std::size_t number : compiled.streaks->fixed_numbers) require(head, number, stays);
    for (const Record& rival : records.rivals) {
      const BoundExpression& when = *rival.compiled->when;
      for (std::size_t name = 0; name < when.operands.size(); ++name) {
        const Operand& operand = when.operands[name];
        if (operand.from != Operand::From::kNumber) continue;
        const auto is_shared = [&](std::size_t own) {
          return head.numbers + own == rival.numbers + operand.index;
        };
        if (std::ranges::any_of(compiled.streaks->fixed_numbers, is_shared)) continue;
        when.expression->AsksOnlyIfMissing(name) ? require(rival, operand.index, is_as_present)
                                                 : require(rival, operand.index, stays);
      }
    }
    for (const std::size_t number : compiled.streaks->clocks) {
      require(head, number, [](const Numeral& now, const Numeral& before) {
        return now.ok() && before.ok() && !before.value.is_negative() && now.value >= before.value;
      });
    }
    if (!compiled.when || (!compiled.streaks->has_varying_condition && !starts_at_zero)) continue;
    require(head, 0, [&](const Numeral& first_number, const Numeral& /*before*/) {
      names.numbers = &first_number;
      return evaluator.Holds(*compiled.when, names);
    });
  }
  return {alike > 0 ? alike - 1 : 0, stride};
}

}  // namespace batchtime
