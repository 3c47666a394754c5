#include "pattern/expression.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/containers.h"
#include "base/spelling.h"
#include "base/text.h"
#include "batchtime/error.h"
#include "number/numeral.h"
#include "sample/diagnostics.h"

namespace batchtime {

Value Value::Of(Symbol label, Decimal& room) {
  if (!label.is_number()) return {nullptr, label};
  room = label.integer() ? Decimal(*label.integer()) : *ParseDecimal(label.text());
  return {&room};
}

Symbol Value::ToLabel() const {
  if (number == nullptr) return text;
  const std::optional<std::int64_t> integer = number->ToInteger();
  return integer ? Symbol::Integer(*integer) : Symbol(number->ToString());
}

class ExpressionParser {
 public:
  ExpressionParser(Expression& expression, const Definitions& definitions)
      : expression_(expression), definitions_(definitions), rest_(expression.source_) {}

  void Parse() {
    if (rest_.size() > kLongest) {
      throw Error(fmt::format("the expression is longer than the limit of {} bytes", kLongest));
    }
    Binary(0);
    if (!Trim(rest_).empty()) Fail("an operator");
  }

 private:
  using Op = Expression::Op;

  // In bytes of source and in nodes, this bounds the recursion of parsing and of evaluation.
  static constexpr std::size_t kLongest = 1000;

  struct Operator {
    std::string_view spelling;
    Op op;
    int precedence;
  };
  static constexpr int kComparison = 3;
  static constexpr int kTightest = 6;
  static constexpr std::array<Operator, 14> kOperators = {{
      {"or", Op::kOr, 1},
      {"and", Op::kAnd, 2},
      {"==", Op::kEqual, kComparison},
      {"!=", Op::kUnequal, kComparison},
      {"<=", Op::kAtMost, kComparison},
      {">=", Op::kAtLeast, kComparison},
      {"<", Op::kLess, kComparison},
      {">", Op::kGreater, kComparison},
      {"~", Op::kMatches, kComparison},
      {"+", Op::kAdd, 4},
      {"-", Op::kSubtract, 4},
      {"*", Op::kMultiply, 5},
      {"/", Op::kDivide, 5},
      {"%", Op::kModulo, 5},
  }};

  static bool InWord(char c) { return IsWordCharacter(c) || c == '.'; }

  [[noreturn]] void Fail(std::string_view wanted) const {
    throw Error(fmt::format("bad expression: expected {} at {}", wanted,
                            rest_.empty() ? "the end" : Excerpt(rest_)));
  }

  bool Take(std::string_view spelling) {
    rest_ = Trim(rest_);
    if (!rest_.starts_with(spelling)) return false;
    const std::string_view after = rest_.substr(spelling.size());
    if (InWord(spelling.back()) && !after.empty() && InWord(after.front())) return false;
    rest_ = after;
    return true;
  }

  void Expect(std::string_view spelling) {
    if (!Take(spelling)) Fail(Excerpt(spelling));
  }

  std::size_t Add(Expression::Node node) {
    node.room = expression_.nodes_.size();
    expression_.nodes_.push_back(std::move(node));
    return expression_.nodes_.size() - 1;
  }
  std::size_t Constant(Value value) {
    Expression::Node node;
    node.constant.Set(value);
    return Add(std::move(node));
  }

  std::size_t Binary(int weakest) {
    std::size_t left = Operand();
    for (;;) {
      const auto* found = std::ranges::find_if(kOperators, [&](const Operator& candidate) {
        return candidate.precedence >= weakest && Take(candidate.spelling);
      });
      if (found == kOperators.end()) return left;
      left = found->op == Op::kMatches ? Match(left)
                                       : Add({found->op, left, Binary(found->precedence + 1)});
    }
  }

  std::size_t Match(std::size_t subject) {
    if (!Take("'")) Fail("a pattern in single quotes");
    return Add({.op = Op::kMatches, .first = subject, .pattern = Regex(std::string(TakeQuoted()))});
  }

  /// The text up to the closing quote.
  std::string_view TakeQuoted() {
    const std::string_view text = rest_.substr(0, rest_.find('\''));
    rest_.remove_prefix(text.size());
    Expect("'");
    return text;
  }

  std::size_t Operand() {
    if (Take("not")) return Add({Op::kNot, Binary(kComparison)});
    if (Take("-"))
      return Add({Op::kSubtract, Constant(Expression::Truth(false)), Binary(kTightest)});
    if (Take("none")) return Constant({});
    if (Take("(")) {
      const std::size_t inside = Binary(0);
      Expect(")");
      return inside;
    }
    if (Take("'")) {
      Decimal room;
      return Constant(Value::Of(Symbol(TakeQuoted()), room));
    }
    const std::string_view word = TakeWord();
    if (IsDigit(word.front()) || word.front() == '.') {
      const std::optional<Decimal> number = ParseDecimal(word);
      if (!number) throw Error(fmt::format("bad expression: {} is no number", Excerpt(word)));
      return Constant({&*number});
    }
    return Take("(") ? Call(word) : Name(Symbol(word));
  }

  std::size_t Name(Symbol name) {
    const auto defined = std::ranges::find(definitions_.rbegin(), definitions_.rend(), name,
                                           &Definitions::value_type::first);
    if (defined != definitions_.rend()) return Insert(defined->second);
    return Add({Op::kName, AddUnique(expression_.names_, name)});
  }

  /// Copies the nodes of `other`, and returns its root.
  std::size_t Insert(const Expression& other) {
    const std::size_t offset = expression_.nodes_.size();
    if (offset + other.nodes_.size() > kLongest) {
      throw Error(fmt::format(
          "with the names of 'let' written out, the expression has more than the limit of {} terms",
          kLongest));
    }
    for (Expression::Node node : other.nodes_) {
      node.first = node.op == Op::kName ? AddUnique(expression_.names_, other.names_[node.first])
                                        : node.first + offset;
      node.second += offset;
      node.third += offset;
      Add(std::move(node));
    }
    return expression_.nodes_.size() - 1;
  }

  std::string_view TakeWord() {
    std::size_t size = 0;
    while (size < rest_.size() &&
           (InWord(rest_[size]) || (size > 0 && (rest_[size] == '-' || rest_[size] == '+') &&
                                    rest_[size - 1] == 'e' && IsDigit(rest_[0])))) {
      ++size;
    }
    if (size == 0) Fail("a name or a number");
    const std::string_view word = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return word;
  }

  std::size_t Call(std::string_view name) {
    struct Function {
      std::string_view name;
      Op op;
      std::size_t arguments;
    };
    constexpr std::array<Function, 4> kFunctions = {{{"if", Op::kIf, 3},
                                                     {"min", Op::kMin, 2},
                                                     {"max", Op::kMax, 2},
                                                     {"missing", Op::kMissing, 1}}};
    const auto* function = std::ranges::find(kFunctions, name, &Function::name);
    if (function == kFunctions.end()) {
      throw Error(UnknownName("function", name, {"if", "min", "max", "missing"}));
    }
    std::array<std::size_t, 3> arguments{};
    for (std::size_t i = 0; i < function->arguments; ++i) {
      arguments[i] = Binary(0);
      Expect(i + 1 < function->arguments ? "," : ")");
    }
    return Add({function->op, arguments[0], arguments[1], arguments[2]});
  }

  Expression& expression_;
  const Definitions& definitions_;
  std::string_view rest_;
};

Expression::Expression(std::string_view source, const Definitions& definitions) : source_(source) {
  ExpressionParser(*this, definitions).Parse();
}

void Expression::Check() const {
  for (const Node& node : nodes_) {
    if (node.pattern) node.pattern->Check();
  }
}

Value Expression::Match(const Regex& pattern, Value value) {
  if (value.missing()) return {};
  return Truth(value.number != nullptr ? pattern.Matches(value.number->ToString())
                                       : pattern.Matches(value.text.text()));
}

Value Expression::Divide(Op op, const Decimal& a, const Decimal& b, Decimal& room) {
  if (b.is_zero()) return {};
  return {&(room = op == Op::kDivide ? *Quotient(a, b) : a - a.DividedBy(b).Floor() * b)};
}

std::optional<Decimal> Expression::Compute(const std::vector<const Decimal*>& inputs) const {
  std::vector<Decimal> scratch(scratch_size());
  return Evaluate([&](std::size_t name, Decimal& /*room*/) { return Value{inputs[name]}; },
                  scratch.data())
      .ToNumber();
}

}  // namespace batchtime
