#include "extract/apply/column_values.h"

#include <algorithm>

namespace batchtime {
namespace {

/// Adds the coefficients at that exponent, times `factor`. False unless each is from zero to
/// `most`.
[[gnu::noinline]] bool AddDigits(NumeralColumn column, int exponent, std::uint64_t most,
                                 double factor, std::span<double> sums) {
  for (std::size_t i = 0; i < sums.size(); ++i) {
    // Without a call, this inner loop stays in registers.
    for (; i < sums.size() && column[i].ok(); ++i) {
      const std::int64_t digits = column[i].value.DigitsOr(exponent, -1);
      if (static_cast<std::uint64_t>(digits) > most) break;
      sums[i] += static_cast<double>(digits) * factor;
    }
    if (i == sums.size()) break;
    const std::int64_t digits = column[i].ok() ? column[i].value.CoefficientOr(exponent, -1) : -1;
    if (static_cast<std::uint64_t>(digits) > most) return false;
    sums[i] += static_cast<double>(digits) * factor;
  }
  return true;
}

/// False unless the expression is a sum of fields and constants, none of them negative, that have
/// so few digits that doubles add them without rounding.
bool AddUpExactly(const BoundExpression& bound, const AlikeRecords& records,
                  std::span<double> sums) {
  constexpr int kMostDecimals = 9;
  const auto terms = bound.expression->Terms();
  int exponent = 0;
  for (const Expression::Term& term : terms) {
    const Operand* operand = term.name ? &bound.operands[*term.name] : nullptr;
    if (operand != nullptr && operand->from != Operand::From::kNumber) return false;
    const Decimal* number =
        operand != nullptr ? records.head.numbers[operand->index].get() : term.constant.number;
    if (number == nullptr) return false;
    exponent = std::min(exponent, number->exponent());
  }
  if (terms.empty() || exponent < -kMostDecimals) return false;

  // The sums count in units of that exponent.
  const std::uint64_t most_units = (std::uint64_t{1} << 53) / terms.size();
  const auto units_of = [&](const Decimal& number) {
    return static_cast<std::uint64_t>(number.CoefficientOr(exponent, -1));
  };
  double constant = 0;
  for (const Expression::Term& term : terms) {
    if (term.name) continue;
    const std::uint64_t units = units_of(*term.constant.number);
    if (units > most_units) return false;
    constant += static_cast<double>(units) * (term.is_subtracted ? -1 : 1);
  }
  std::ranges::fill(sums, constant);
  for (const Expression::Term& term : terms) {
    if (!term.name) continue;
    const std::size_t field = bound.operands[*term.name].index;
    const int its_exponent = std::min(records.head.numbers[field].value.exponent(), 0);
    const std::uint64_t scale = units_of(Decimal(1, its_exponent));
    const double factor = static_cast<double>(scale) * (term.is_subtracted ? -1 : 1);
    if (!AddDigits(records.ColumnOf(field), its_exponent, most_units / scale, factor, sums))
      return false;
  }
  if (const auto per_one = static_cast<double>(units_of(Decimal(1))); per_one > 1) {
    for (double& sum : sums) sum /= per_one;
  }
  return true;
}

}  // namespace

NumeralColumn ValuesOf(const RuleOutput& output, const AlikeRecords& records, std::size_t count,
                       Environment names, Evaluator& evaluator, std::vector<Numeral>& room) {
  if (!output.value && !output.when) {
    const NumeralColumn own = records.ColumnOf(output.number);
    bool any_negative = false;
    for (std::size_t i = 0; i < count; ++i) any_negative |= own[i].value.is_negative();
    if (!any_negative) return own;
  }
  if (room.size() < count) room.resize(count);
  for (std::size_t i = 0; i < count; ++i) {
    names.numbers = records.NumbersAt(i + 1);
    const Decimal* value = evaluator.ValueOf(output, names, records.LineAt(i + 1));
    value != nullptr ? room[i].Set(*value) : void(room[i].fault = NumeralFault::kAbsent);
  }
  return {room.data(), 1};
}

void ApproximateEach(const BoundExpression& bound, const AlikeRecords& records, Environment names,
                     Evaluator& evaluator, std::span<double> values) {
  if (AddUpExactly(bound, records, values)) return;
  for (std::size_t i = 0; i < values.size(); ++i) {
    names.numbers = records.NumbersAt(i + 1);
    values[i] = evaluator.Approximate(bound, names);
  }
}

}  // namespace batchtime
