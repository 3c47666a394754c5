#include "extract/apply/evaluator.h"

#include <fmt/format.h>

#include "sample/vocabulary.h"

namespace batchtime {
namespace {

constexpr Problem kNegative{"negative_duration", ""};

}  // namespace

Symbol Evaluator::LabelOf(const Operand& operand, const Environment& names) {
  switch (operand.from) {
    case Operand::From::kNumber: return Value{names.numbers[operand.index].get()}.ToLabel();
    case Operand::From::kVariable: return names.variables[operand.index].Get().ToLabel();
    case Operand::From::kLabel: return names.binding->labels().read[operand.index];
    case Operand::From::kScope: break;
    case Operand::From::kNowhere: return {};
  }
  return names.context->Get(operand.name);
}

bool Evaluator::Holds(const BoundExpression& condition, const Environment& names) {
  return Evaluate(condition, names).is_true();
}

const Decimal* Evaluator::UnlessTime(const Decimal& negative, const RuleOutput& output,
                                     const Binding& binding, std::int64_t line) {
  if (binding.DimensionOf(output) != dimension::kTime) return &negative;
  diagnostics_.Add(
      kNegative, {source_, line},
      fmt::format("left out a negative {} of {} s", output.metric.str(), negative.ToString()));
  return nullptr;
}

}  // namespace batchtime
