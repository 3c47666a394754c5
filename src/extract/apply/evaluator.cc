#include "extract/apply/evaluator.h"

#include <fmt/format.h>

#include "sample/vocabulary.h"

namespace batchtime {
namespace {

constexpr Problem kNegative{"negative_duration", ""};

}  // namespace

Value Evaluator::LookUp::Label(const Operand& operand, Decimal& room) const {
  if (operand.from == Operand::From::kNowhere) return {};
  if (operand.from == Operand::From::kLabel) return Value::Of(binding->LabelOf(operand.name), room);
  if (operand.name != key::kBatch) return Value::Of(context->labels->Get(operand.name), room);
  return {context->batch ? &(room = Decimal(*context->batch)) : nullptr};
}

bool Evaluator::Holds(const BoundExpression& condition, const Record& record) {
  return Evaluate(condition, record).is_true();
}

std::int64_t Evaluator::Count(const BoundExpression& bound, std::int64_t otherwise,
                              const Record& record) {
  const Decimal* number = Evaluate(bound, record).number;
  const std::int64_t count = number != nullptr ? number->IntegerOr(-1) : -1;
  return count >= 0 && count <= kLargestCount ? count : otherwise;
}

const Decimal* Evaluator::Compute(const Emission& spec, const Record& record) {
  if (spec.when && !Evaluate(*spec.when, record).is_true()) return nullptr;
  return Evaluate(*spec.value, record).number;
}

const Decimal* Evaluator::UnlessTime(const Decimal& negative, std::size_t output,
                                     const Record& record) const {
  const Emission& spec = record.action->outputs[output];
  const Series* series = record.binding->SeriesOf(output);
  if ((series != nullptr ? series->dimension : spec.dimension) != dimension::kTime)
    return &negative;
  destination_.diagnostics.Add(
      kNegative, {destination_.source, record.line},
      fmt::format("left out a negative {} of {} s", spec.metric.str(), negative.ToString()));
  return nullptr;
}

}  // namespace batchtime
