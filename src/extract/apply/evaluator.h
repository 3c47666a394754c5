#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "extract/apply/record.h"

namespace batchtime {

/// Far above any real count or batch number, and small enough that sums of them fit 64 bits.
inline constexpr std::int64_t kLargestCount = 1'000'000'000'000;

/// Works out what a rule computes for a record. A number lasts until the next call.
class Evaluator {
 public:
  explicit Evaluator(const Destination& destination) : destination_(destination) {}

  /// Where the names that are not the record's own get their values from now on.
  void Use(const PlannedParser& parser, const Context& context, std::vector<Variable>& variables) {
    if (scratch_.size() < parser.scratch_size) scratch_.resize(parser.scratch_size);
    context_ = &context;
    variables_ = variables.data();
  }

  [[gnu::always_inline]] Value Evaluate(const BoundExpression& bound, const Record& record) {
    const LookUp look_up{bound.operands.data(), record.numbers, variables_, record.binding,
                         context_};
    return bound.expression->Evaluate(look_up, scratch_.data());
  }
  bool Holds(const BoundExpression& condition, const Record& record);

  std::int64_t Count(const std::optional<BoundExpression>& bound, std::int64_t otherwise,
                     const Record& record) {
    return bound ? Count(*bound, otherwise, record) : otherwise;
  }

  /// Of one of the action's outputs; null if it has none. A negative duration gets a warning
  /// instead.
  [[gnu::always_inline]] const Decimal* ValueOf(std::size_t output, const Record& record) {
    const Emission& spec = record.action->outputs[output];
    const Decimal* value = spec.value ? Compute(spec, record) : record.numbers[spec.number].get();
    return value != nullptr && value->is_negative() ? UnlessTime(*value, output, record) : value;
  }

  void Set(std::size_t variable, Value value) { variables_[variable].Set(value); }

 private:
  struct LookUp {
    const Operand* operands;
    const Numeral* numbers;
    const Variable* variables;
    const Binding* binding;
    const Context* context;

    [[gnu::always_inline]] Value operator()(std::size_t name, Decimal& room) const {
      const Operand& operand = operands[name];
      if (operand.from == Operand::From::kNumber) return {numbers[operand.index].get()};
      if (operand.from == Operand::From::kVariable) return variables[operand.index].Get();
      return Label(operand, room);
    }
    Value Label(const Operand& operand, Decimal& room) const;
  };

  std::int64_t Count(const BoundExpression& bound, std::int64_t otherwise, const Record& record);
  const Decimal* Compute(const Emission& spec, const Record& record);
  const Decimal* UnlessTime(const Decimal& negative, std::size_t output,
                            const Record& record) const;

  const Destination& destination_;
  const Context* context_ = nullptr;
  Variable* variables_ = nullptr;
  std::vector<Decimal> scratch_;
};

}  // namespace batchtime
