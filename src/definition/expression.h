#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "number/decimal.h"
#include "sample/symbol.h"

namespace batchtime {

/// A number, a text, or missing.
struct Value {
  std::optional<Decimal> number;
  Symbol text;

  /// A label that reads as a number is one.
  static Value Of(Symbol label);
  Symbol ToLabel() const;
  bool missing() const { return !number && !text; }
  bool is_true() const { return number ? !number->is_zero() : static_cast<bool>(text); }
};

/// Exact arithmetic, comparison and choice over names. Arithmetic on a missing value, and a
/// division by zero, give a missing value. There are no loops and no side effects.
class Expression {
 public:
  /// Throws Error.
  explicit Expression(std::string_view source);

  const std::string& source() const { return source_; }
  const std::vector<Symbol>& names() const { return names_; }

  /// `look_up(i)` gives the Value of names()[i].
  template <typename LookUp>
  Value Evaluate(const LookUp& look_up) const {
    return Evaluate(nodes_.back(), look_up);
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
    Value constant = {};
  };

  template <typename LookUp>
  Value Evaluate(const Node& node, const LookUp& look_up) const {
    if (node.op == Op::kConstant) return node.constant;
    if (node.op == Op::kName) return look_up(node.first);
    Value left = Evaluate(nodes_[node.first], look_up);
    switch (node.op) {
      case Op::kIf: return Evaluate(nodes_[left.is_true() ? node.second : node.third], look_up);
      case Op::kOr: return left.is_true() ? left : Evaluate(nodes_[node.second], look_up);
      case Op::kAnd: return left.is_true() ? Evaluate(nodes_[node.second], look_up) : left;
      case Op::kNot: return Truth(!left.is_true());
      case Op::kMissing: return Truth(left.missing());
      default: return Combine(node.op, left, Evaluate(nodes_[node.second], look_up));
    }
  }

  static Value Truth(bool truth) { return {Decimal(truth ? 1 : 0), {}}; }
  static Value Combine(Op op, const Value& left, const Value& right);

  std::string source_;
  std::vector<Symbol> names_;
  std::vector<Node> nodes_;  // The root is last.
};

}  // namespace batchtime
