#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "number/decimal.h"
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

/// Exact arithmetic, comparison and choice over names. Arithmetic on a missing value, and a
/// division by zero, give a missing value. There are no loops and no side effects.
class Expression {
 public:
  /// Throws Error.
  explicit Expression(std::string_view source);

  const std::string& source() const { return source_; }
  const std::vector<Symbol>& names() const { return names_; }

  /// Holds the numbers that an evaluation makes, until it is used again.
  using Scratch = std::vector<Decimal>;

  /// `look_up(i, room)` gives the Value of names()[i], and may keep a number in `room`.
  template <typename LookUp>
  Value Evaluate(const LookUp& look_up, Scratch& scratch) const {
    if (scratch.size() < nodes_.size()) scratch.resize(nodes_.size());
    return Operand(nodes_.size() - 1, look_up, scratch.data());
  }

  /// Evaluate for a formula: a number or null for each name.
  std::optional<Decimal> Compute(const std::vector<const Decimal*>& inputs) const;

  /// The value of an expression that is a single constant.
  std::optional<Value> Constant() const {
    return nodes_.back().op == Op::kConstant ? std::optional(nodes_.back().constant.Get())
                                             : std::nullopt;
  }

 private:
  friend class ExpressionParser;

  enum class Op : std::uint8_t {
    kConstant,
    kName,
    kIf,
    kOr,
    kAnd,
    kNot,
    kMissing,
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
    Variable constant = {};
  };

  template <typename LookUp>
  Value Operand(std::size_t index, const LookUp& look_up, Decimal* scratch) const {
    const Node& node = nodes_[index];
    if (node.op == Op::kName) return look_up(node.first, scratch[index]);
    return node.op == Op::kConstant ? node.constant.Get() : Operation(index, look_up, scratch);
  }

  template <typename LookUp>
  Value Operation(std::size_t index, const LookUp& look_up, Decimal* scratch) const {
    const Node& node = nodes_[index];
    const Value left = Operand(node.first, look_up, scratch);
    switch (node.op) {
      case Op::kIf: return Operand(left.is_true() ? node.second : node.third, look_up, scratch);
      case Op::kOr: return left.is_true() ? left : Operand(node.second, look_up, scratch);
      case Op::kAnd: return left.is_true() ? Operand(node.second, look_up, scratch) : left;
      case Op::kNot: return Truth(!left.is_true());
      case Op::kMissing: return Truth(left.missing());
      default:
        return Combine(node.op, left, Operand(node.second, look_up, scratch), scratch[index]);
    }
  }

  static Value Truth(bool truth);
  static Value Combine(Op op, Value left, Value right, Decimal& room);

  std::string source_;
  std::vector<Symbol> names_;
  std::vector<Node> nodes_;  // The root is last.
};

}  // namespace batchtime
