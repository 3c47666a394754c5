// The expressions of parser files, in `when`, `value`, `set`, `let` and `formula`.
#pragma once

#include <array>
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
  static Value Of(Symbol label, Decimal& room);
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
  void Set(Value value) {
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

  std::size_t scratch_size() const { return nodes_.size(); }

  /// `look_up(i, room)` gives the Value of names()[i], and may keep a number in `room`. The
  /// numbers that the evaluation makes are in `scratch`.
  template <typename LookUp>
  [[gnu::always_inline]] Value Evaluate(const LookUp& look_up, Decimal* scratch) const {
    return Operand(nodes_.back(), look_up, scratch);
  }

  /// Evaluate for a formula: a number or null for each name.
  std::optional<Decimal> Compute(const std::vector<const Decimal*>& inputs) const;

  bool is_name() const { return nodes_.back().op == Op::kName; }
  /// The value of an expression that is a single constant.
  std::optional<Value> Constant() const {
    return nodes_.back().op == Op::kConstant ? std::optional(nodes_.back().constant.Get())
                                             : std::nullopt;
  }

 private:
  friend class ExpressionParser;

  // Those before kEqual do not always evaluate two operands.
  enum class Op : std::uint8_t {
    kConstant,
    kName,
    kIf,
    kOr,
    kAnd,
    kNot,
    kMissing,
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
  struct Node {
    Op op = Op::kConstant;
    std::size_t first = 0;  // Indexes of nodes, or of a name.
    std::size_t second = 0;
    std::size_t third = 0;
    std::size_t room = 0;  // In the scratch.
    Variable constant = {};
    std::optional<Regex> pattern = {};
  };

  template <typename LookUp>
  [[gnu::always_inline]] Value Operand(const Node& node, const LookUp& look_up,
                                       Decimal* scratch) const {
    if (node.op == Op::kName) return look_up(node.first, scratch[node.room]);
    return node.op == Op::kConstant ? node.constant.Get() : Operation(node, look_up, scratch);
  }

  template <typename LookUp>
  [[gnu::noinline]] Value Operation(const Node& node, const LookUp& look_up,
                                    Decimal* scratch) const {
    const Value left = Operand(nodes_[node.first], look_up, scratch);
    if (node.op == Op::kNot) return Truth(!left.is_true());
    if (node.op == Op::kMissing) return Truth(left.missing());
    if (node.op == Op::kMatches) return Match(*node.pattern, left);
    if ((node.op == Op::kOr && left.is_true()) || (node.op == Op::kAnd && !left.is_true()))
      return left;
    const bool otherwise = node.op == Op::kIf && !left.is_true();
    const Value right = Operand(nodes_[otherwise ? node.third : node.second], look_up, scratch);
    if (node.op < Op::kEqual) return right;
    if (left.number == nullptr || right.number == nullptr)
      return CombineOthers(node.op, left, right);
    return Combine(node.op, *left.number, *right.number, scratch[node.room]);
  }

  [[gnu::always_inline]] static Value Combine(Op op, const Decimal& a, const Decimal& b,
                                              Decimal& room) {
    if (op == Op::kMultiply) return {&(room = a * b)};
    if (op == Op::kSubtract) return {&(room = a - b)};
    if (op == Op::kAdd) return {&((room = a) += b)};
    if (op == Op::kDivide || op == Op::kModulo) return Divide(op, a, b, room);
    const std::weak_ordering order = a <=> b;
    switch (op) {
      case Op::kEqual: return Truth(std::is_eq(order));
      case Op::kUnequal: return Truth(std::is_neq(order));
      case Op::kLess: return Truth(std::is_lt(order));
      case Op::kAtMost: return Truth(std::is_lteq(order));
      case Op::kGreater: return Truth(std::is_gt(order));
      case Op::kAtLeast: return Truth(std::is_gteq(order));
      case Op::kMin: return {std::is_gt(order) ? &b : &a};
      default: return {std::is_lt(order) ? &b : &a};
    }
  }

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
  std::vector<Node> nodes_;  // The root is last.
};

}  // namespace batchtime
