// The expressions of parser files, in `when`, `value`, `set`, `let` and `formula`.
#pragma once

#include <array>
#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "number/decimal.h"
#include "pattern/regex.h"
#include "sample/symbol.h"

namespace batchtime {

/// A number, a text, or missing. It points to its number, so that passing it on costs nothing.
struct Value {
  const Decimal* number = nullptr;
  Symbol text = {};

  /// A label that reads as a number is one, which is then put in `room`.
  [[gnu::always_inline]] static Value Of(Symbol label, Decimal& room) {
    if (const std::optional<std::int64_t> integer = label.integer())
      return {&(room = Decimal(*integer))};
    return label ? OfText(label, room) : Value();
  }
  static Value OfText(Symbol label, Decimal& room);
  Symbol ToLabel() const;
  std::optional<Decimal> ToNumber() const {
    return number != nullptr ? std::optional(*number) : std::nullopt;
  }
  bool missing() const { return number == nullptr && !text; }
  bool is_true() const { return number != nullptr ? !number->is_zero() : static_cast<bool>(text); }
};

/// A Value that is kept.
class Variable {
 public:
  Value Get() const { return {has_number_ ? &number_ : nullptr, text_}; }
  [[gnu::always_inline]] void Set(Value value) {
    has_number_ = value.number != nullptr;
    if (has_number_) number_ = *value.number;
    text_ = value.text;
  }

 private:
  Decimal number_;
  Symbol text_;
  bool has_number_ = false;
};

class Expression;

/// Named expressions. Of two with one name, the later holds.
using Definitions = std::vector<std::pair<Symbol, Expression>>;

/// Exact arithmetic, comparison and choice over names. Arithmetic on a missing value, and a
/// division by zero, give a missing value. There are no loops and no side effects.
class Expression {
 public:
  /// Throws Error. A name in `definitions` is replaced by its expression, and is not in names().
  explicit Expression(std::string_view source, const Definitions& definitions = {});

  /// Compiles the patterns of `~` now; throws Error if one is bad.
  void Check() const;

  const std::string& source() const { return source_; }
  const std::vector<Symbol>& names() const { return names_; }
  /// Whether all that it asks of names()[name] is whether that is missing.
  bool AsksOnlyIfMissing(std::size_t name) const;
  /// Whether all that it asks of it is whether it is above zero, as in `batch > 0`.
  bool AsksOnlyIfPositive(std::size_t name) const;

  /// What one step of an evaluation keeps for the steps after it.
  struct Slot {
    Value value;
    Decimal room;
  };
  std::size_t scratch_size() const { return steps_.size() + definitions_.size(); }

  /// `look_up(i, room)` gives the Value of names()[i], and may keep a number in `room`. The
  /// numbers that the evaluation makes are in `scratch`.
  template <typename LookUp>
  [[gnu::noinline]] Value Evaluate(const LookUp look_up, Slot* scratch) const {
    Value value;
    Slot* slot = scratch;
    Slot* const remembered = scratch + steps_.size();  // For each of the `definitions_`.
    std::uint64_t known = 0;                           // A bit for each.
    for (const Step *step = steps_.data(), *end = step + steps_.size(); step != end;
         ++step, ++slot) {
      const auto skip = [&] {
        slot += step->index;
        step += step->index;
      };
      const auto combine = [&](const auto& operation) __attribute__((always_inline)) {
        const Value left = (slot - step->index)->value;
        value = left.number != nullptr && value.number != nullptr
                    ? operation(*left.number, *value.number)
                    : CombineOthers(step->op, left, value);
      };
      using Number = const Decimal&;
      Decimal& room = slot->room;
      switch (step->op) {
        case Op::kConstant: value = step->constant.Get(); break;
        case Op::kName: value = look_up(step->index, room); break;
        case Op::kSkip: skip(); break;
        case Op::kSkipIfTrue:
          if (value.is_true()) skip();
          break;
        case Op::kSkipIfFalse:
          if (!value.is_true()) skip();
          break;
        case Op::kRecall:
          if ((known >> step->definition & 1U) == 0) break;
          value = remembered[step->definition].value;
          skip();
          break;
        case Op::kRemember:
          known |= std::uint64_t{1} << step->definition;
          remembered[step->definition].value = value;
          break;
        case Op::kNot: value = Truth(!value.is_true()); break;
        case Op::kMissing: value = Truth(value.missing()); break;
        case Op::kFloor:
          value = value.number != nullptr ? Value{&(room = value.number->Floor())} : Value();
          break;
        case Op::kMatches: value = Match(patterns_[step->index], value); break;
        case Op::kEqual: combine([](Number a, Number b) { return Truth(a == b); }); break;
        case Op::kUnequal: combine([](Number a, Number b) { return Truth(a != b); }); break;
        case Op::kLess: combine([](Number a, Number b) { return Truth(a < b); }); break;
        case Op::kAtMost: combine([](Number a, Number b) { return Truth(a <= b); }); break;
        case Op::kGreater: combine([](Number a, Number b) { return Truth(a > b); }); break;
        case Op::kAtLeast: combine([](Number a, Number b) { return Truth(a >= b); }); break;
        case Op::kAdd: combine([&](Number a, Number b) { return Value{&(room = a + b)}; }); break;
        case Op::kSubtract:
          combine([&](Number a, Number b) { return Value{&(room = a - b)}; });
          break;
        case Op::kMultiply:
          combine([&](Number a, Number b) { return Value{&(room = a * b)}; });
          break;
        case Op::kDivide:
        case Op::kModulo:
          combine([&](Number a, Number b) { return Divide(step->op, a, b, room); });
          break;
        case Op::kMin: combine([](Number a, Number b) { return Value{a > b ? &b : &a}; }); break;
        case Op::kMax: combine([](Number a, Number b) { return Value{a < b ? &b : &a}; }); break;
      }
      slot->value = value;
    }
    return value;
  }

  /// Evaluate for a formula: a number or null for each name.
  std::optional<Decimal> Compute(const std::vector<const Decimal*>& inputs) const;

  /// A name or a constant in a sum.
  struct Term {
    std::optional<std::size_t> name;
    Value constant;
    bool is_subtracted;
  };
  /// Empty unless the expression only adds and subtracts names and constants.
  boost::container::small_vector<Term, 4> Terms() const;

  bool is_name() const { return is_name_; }
  /// The value of an expression that is a single constant.
  std::optional<Value> Constant() const {
    return steps_.size() == 1 && !is_name_ ? std::optional(steps_[0].constant.Get()) : std::nullopt;
  }

 private:
  friend class ExpressionParser;

  enum class Op : std::uint8_t {
    kConstant,
    kName,
    kSkip,
    kSkipIfTrue,
    kSkipIfFalse,
    kRecall,  // These two enclose the steps of a definition, which are done only once.
    kRemember,
    kNot,
    kMissing,
    kFloor,
    kMatches,
    kEqual,
    kUnequal,
    kLess,
    kAtMost,
    kGreater,
    kAtLeast,
    kAdd,
    kSubtract,
    kMultiply,
    kDivide,
    kModulo,
    kMin,
    kMax,
  };
  /// Steps are in postfix order. Each works on the value of the one before, and a step that skips
  /// others leaves its value in the slot of the last of them.
  struct Step {
    Op op;
    std::uint8_t definition = 0;
    /// Of a name or a pattern; how many steps are skipped; or how far back the left operand ends.
    std::uint32_t index = 0;
    Variable constant = {};
  };

  /// Where an operand is a text or is missing.
  static Value CombineOthers(Op op, Value left, Value right) {
    if (op == Op::kMin || op == Op::kMax) return left.number != nullptr ? left : right;
    const bool compares =
        (op == Op::kEqual || op == Op::kUnequal) && !left.missing() && !right.missing();
    return compares ? Truth((left.text == right.text) == (op == Op::kEqual)) : Value();
  }

  static Value Truth(bool truth) { return {&kTruths[truth ? 1 : 0]}; }
  /// A number is matched in its plain spelling, so a label "1.50" as "1.5".
  static Value Match(const Regex& pattern, Value value);
  static Value Divide(Op op, const Decimal& a, const Decimal& b, Decimal& room);

  static inline const std::array<Decimal, 2> kTruths = {Decimal(0), Decimal(1)};

  std::string source_;
  std::vector<Symbol> names_;
  std::vector<Regex> patterns_;
  std::vector<Step> steps_;
  /// The `identity_` of each definition that is remembered.
  std::vector<std::uint64_t> definitions_;
  std::uint64_t identity_;  // Copies have the same.
  bool is_name_ = false;
};

}  // namespace batchtime
