#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "extract/record.h"
#include "sample/diagnostics.h"
#include "sample/sample.h"

// A rule's expressions, evaluated for one record.

namespace batchtime {

/// Far above any real count or batch number, and small enough that sums of them fit 64 bits.
inline constexpr std::int64_t kLargestCount = 1'000'000'000'000;

/// Where an expression's names get their values.
struct Environment {
  const Numeral* numbers;
  const Binding* binding;
  const Variable* variables;
  const Context* context;
};

/// A number that it returns lasts until the next call. One per thread.
class Evaluator {
 public:
  /// Warnings go to `diagnostics`.
  Evaluator(Symbol source, Diagnostics& diagnostics) : source_(source), diagnostics_(diagnostics) {}

  [[gnu::always_inline]] Value Evaluate(const BoundExpression& bound, const Environment& names) {
    if (bound.expression->is_name()) return LookUp{bound.operands.data(), names}(0, label_);
    if (bound.constant) return *bound.constant;
    if (scratch_size_ < bound.scratch_size) [[unlikely]]
      scratch_.resize(scratch_size_ = bound.scratch_size);
    return bound.expression->Evaluate(LookUp{bound.operands.data(), names}, scratch_.data());
  }
  bool Holds(const BoundExpression& condition, const Environment& names);
  /// `otherwise` without an expression, or where it gives no whole number from zero up.
  [[gnu::always_inline]] std::int64_t Count(const std::optional<BoundExpression>& bound,
                                            std::int64_t otherwise, const Environment& names) {
    if (!bound) return otherwise;
    const Decimal* number = Evaluate(*bound, names).number;
    const std::int64_t count = number != nullptr ? number->IntegerOr(-1) : -1;
    return count >= 0 && count <= kLargestCount ? count : otherwise;
  }
  /// Negative where it gives no number.
  [[gnu::always_inline]] double Approximate(const BoundExpression& bound,
                                            const Environment& names) {
    const Decimal* number = Evaluate(bound, names).number;
    return number != nullptr ? number->ToDouble() : -1;
  }
  static Symbol LabelOf(const Operand& operand, const Environment& names);

  /// Null if the output has no value for this record.
  [[gnu::always_inline]] const Decimal* ValueOf(const RuleOutput& output, const Environment& names,
                                                std::int64_t line) {
    if (output.when && !Evaluate(*output.when, names).is_true()) return nullptr;
    return Checked(
        output.value ? Evaluate(*output.value, names).number : names.numbers[output.number].get(),
        output, *names.binding, line);
  }
  /// The value, unless it is a negative duration: that gets a warning instead.
  [[gnu::always_inline]] const Decimal* Checked(const Decimal* value, const RuleOutput& output,
                                                const Binding& binding, std::int64_t line) {
    return value != nullptr && value->is_negative() ? UnlessTime(*value, output, binding, line)
                                                    : value;
  }

 private:
  struct LookUp {
    const Operand* operands;
    const Environment& names;

    [[gnu::always_inline]] Value operator()(std::size_t name, Decimal& room) const {
      const Operand& operand = operands[name];
      if (operand.from == Operand::From::kNumber) return {names.numbers[operand.index].get()};
      if (operand.from == Operand::From::kVariable) return names.variables[operand.index].Get();
      return Value::Of(operand.from == Operand::From::kLabel
                           ? names.binding->labels().read[operand.index]
                           : LabelOf(operand, names),
                       room);
    }
  };

  const Decimal* UnlessTime(const Decimal& negative, const RuleOutput& output,
                            const Binding& binding, std::int64_t line);

  Symbol source_;
  Diagnostics& diagnostics_;
  std::vector<Expression::Slot> scratch_;
  std::size_t scratch_size_ = 0;
  Decimal label_;  // A label that reads as a number.
};

}  // namespace batchtime
