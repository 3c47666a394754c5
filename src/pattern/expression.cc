#include "pattern/expression.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>

#include "base/containers.h"
#include "base/spelling.h"
#include "base/text.h"
#include "batchtime/error.h"
#include "number/numeral.h"
#include "sample/diagnostics.h"

namespace batchtime {

Value Value::OfText(Symbol label, Decimal& room) {
  return label.is_number() ? Value{&(room = *ParseDecimal(label.text()))} : Value{nullptr, label};
}

Symbol Value::ToLabel() const {
  if (number == nullptr) return text;
  const std::optional<std::int64_t> integer = number->ToInteger();
  return integer ? Symbol::Integer(*integer) : Symbol(number->ToString());
}

class ExpressionParser {
 public:
  ExpressionParser(Expression& expression, const Definitions& definitions)
      : expression_(expression),
        steps_(expression.steps_),
        definitions_(definitions),
        rest_(expression.source_) {}

  void Parse() {
    if (rest_.size() > kLongest) {
      throw Error(fmt::format("the expression is longer than the limit of {} bytes", kLongest));
    }
    Binary(0);
    if (!Trim(rest_).empty()) Fail("an operator");
    expression_.is_name_ = steps_.size() == 1 && steps_[0].op == Op::kName;
  }

 private:
  using Op = Expression::Op;

  // In bytes of source this bounds the recursion of parsing, and in steps the time of evaluation.
  static constexpr std::size_t kLongest = 1000;

  struct Operator {
    std::string_view spelling;
    Op op;
    int precedence;
  };
  static constexpr int kComparison = 3;
  static constexpr int kTightest = 6;
  static constexpr std::array<Operator, 14> kOperators = {{
      {"or", Op::kSkipIfTrue, 1},
      {"and", Op::kSkipIfFalse, 2},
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

  /// Returns the step's position.
  std::size_t Add(Op op, std::size_t index = 0) {
    steps_.push_back({op, 0, static_cast<std::uint32_t>(index)});
    return steps_.size() - 1;
  }
  void Constant(Value value) { steps_[Add(Op::kConstant)].constant.Set(value); }
  /// The right operand is all steps from `right` on.
  void Combine(Op op, std::size_t right) { Add(op, steps_.size() - right + 1); }
  /// Makes the step at `skip` pass over all steps that have been added since.
  void EndSkip(std::size_t skip) {
    steps_[skip].index = static_cast<std::uint32_t>(steps_.size() - skip - 1);
  }

  void Binary(int weakest) {
    for (Operand();;) {
      const auto* found = std::ranges::find_if(kOperators, [&](const Operator& candidate) {
        return candidate.precedence >= weakest && Take(candidate.spelling);
      });
      if (found == kOperators.end()) return;
      const std::size_t right = steps_.size();
      if (found->op == Op::kMatches) {
        Match();
      } else if (found->precedence < kComparison) {
        Add(found->op);
        Binary(found->precedence + 1);
        EndSkip(right);
      } else {
        Binary(found->precedence + 1);
        Combine(found->op, right);
      }
    }
  }

  void Match() {
    if (!Take("'")) Fail("a pattern in single quotes");
    Add(Op::kMatches, expression_.patterns_.size());
    expression_.patterns_.emplace_back(std::string(TakeQuoted()));
  }

  /// The text up to the closing quote.
  std::string_view TakeQuoted() {
    const std::string_view text = rest_.substr(0, rest_.find('\''));
    rest_.remove_prefix(text.size());
    Expect("'");
    return text;
  }

  void Operand() {
    if (Take("not")) {
      Binary(kComparison);
      Add(Op::kNot);
    } else if (Take("-")) {
      Constant(Expression::Truth(false));
      const std::size_t right = steps_.size();
      Binary(kTightest);
      Combine(Op::kSubtract, right);
    } else if (Take("none")) {
      Constant({});
    } else if (Take("(")) {
      Argument(")");
    } else if (Take("'")) {
      Decimal room;
      Constant(Value::Of(Symbol(TakeQuoted()), room));
    } else if (const std::string_view word = TakeWord(); IsDigit(word[0]) || word[0] == '.') {
      const std::optional<Decimal> number = ParseDecimal(word);
      if (!number) throw Error(fmt::format("bad expression: {} is no number", Excerpt(word)));
      Constant({&*number});
    } else {
      Take("(") ? Call(word) : Name(Symbol(word));
    }
  }

  void Argument(std::string_view end) {
    Binary(0);
    Expect(end);
  }

  void Name(Symbol name) {
    const auto defined = std::ranges::find(definitions_.rbegin(), definitions_.rend(), name,
                                           &Definitions::value_type::first);
    if (defined != definitions_.rend()) return Insert(defined->second);
    Add(Op::kName, AddUnique(expression_.names_, name));
  }

  static std::size_t CountTerms(const std::vector<Expression::Step>& steps) {
    return steps.size() - 2 * std::ranges::count(steps, Op::kRecall, &Expression::Step::op);
  }

  void Insert(const Expression& other) {
    if (CountTerms(steps_) + CountTerms(other.steps_) > 2 * kLongest) {
      throw Error(fmt::format(
          "with the names of 'let' written out, the expression has more than the limit of {} terms",
          2 * kLongest));
    }
    constexpr std::size_t kWorthRemembering = 4;  // Steps.
    const bool remembers =
        other.steps_.size() >= kWorthRemembering && other.steps_.back().op != Op::kRemember;
    const std::size_t start = steps_.size();
    if (remembers) AddMemory(Op::kRecall, other.identity_);
    for (const Expression::Step& step : other.steps_) {
      if (step.op == Op::kName) {
        Add(step.op, AddUnique(expression_.names_, other.names_[step.index]));
      } else if (step.op == Op::kMatches) {
        Add(step.op, expression_.patterns_.size());
        expression_.patterns_.push_back(other.patterns_[step.index]);
      } else if (step.op == Op::kRecall || step.op == Op::kRemember) {
        AddMemory(step.op, other.definitions_[step.definition], step.index);
      } else {
        steps_.push_back(step);
      }
    }
    if (!remembers) return;
    AddMemory(Op::kRemember, other.identity_);
    if (steps_[start].op == Op::kRecall) EndSkip(start);
  }

  /// Past the most that an evaluation can remember, the step does nothing.
  void AddMemory(Op op, std::uint64_t definition, std::size_t skipped = 0) {
    constexpr std::size_t kMostRemembered = 64;
    std::vector<std::uint64_t>& all = expression_.definitions_;
    if (all.size() == kMostRemembered && !Contains(all, definition)) {
      Add(Op::kSkip);
    } else {
      steps_[Add(op, skipped)].definition = static_cast<std::uint8_t>(AddUnique(all, definition));
    }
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

  void Call(std::string_view name) {
    if (name == "if") {
      Argument(",");
      const std::size_t over_first = Add(Op::kSkipIfFalse);
      Argument(",");
      const std::size_t over_second = Add(Op::kSkip);
      EndSkip(over_first);
      Argument(")");
      EndSkip(over_second);
    } else if (name == "min" || name == "max") {
      Argument(",");
      const std::size_t right = steps_.size();
      Argument(")");
      Combine(name == "min" ? Op::kMin : Op::kMax, right);
    } else if (name == "missing" || name == "floor") {
      Argument(")");
      Add(name == "floor" ? Op::kFloor : Op::kMissing);
    } else {
      throw Error(UnknownName("function", name, {"if", "min", "max", "floor", "missing"}));
    }
  }

  Expression& expression_;
  std::vector<Expression::Step>& steps_;
  const Definitions& definitions_;
  std::string_view rest_;
};

Expression::Expression(std::string_view source, const Definitions& definitions) : source_(source) {
  static std::atomic<std::uint64_t> made = 0;
  identity_ = ++made;
  ExpressionParser(*this, definitions).Parse();
}

bool Expression::AsksOnlyIfMissing(std::size_t name) const {
  const auto is_name = [&](const Step& step) { return step.op == Op::kName && step.index == name; };
  const auto uses_value = [&](const Step& step, const Step& next) {
    return is_name(step) && next.op != Op::kMissing;
  };
  return !is_name(steps_.back()) && std::ranges::adjacent_find(steps_, uses_value) == steps_.end();
}

bool Expression::AsksOnlyIfPositive(std::size_t name) const {
  for (std::size_t at = 0; at < steps_.size(); ++at) {
    if (steps_[at].op != Op::kName || steps_[at].index != name) continue;
    if (at + 2 >= steps_.size() || steps_[at + 1].op != Op::kConstant ||
        steps_[at + 2].op != Op::kGreater)
      return false;
    const Decimal* bound = steps_[at + 1].constant.Get().number;
    if (bound == nullptr || !bound->is_zero()) return false;
  }
  return true;
}

boost::container::small_vector<Expression::Term, 4> Expression::Terms() const {
  boost::container::small_vector<Term, 4> terms;
  // In postfix order, each term but the first comes before its sign.
  for (std::size_t at = 0; at < steps_.size(); at += at == 0 ? 1 : 2) {
    const Step& term = steps_[at];
    const Op sign = at == 0 ? Op::kAdd : steps_[std::min(at + 1, steps_.size() - 1)].op;
    if ((term.op != Op::kName && term.op != Op::kConstant) ||
        (sign != Op::kAdd && sign != Op::kSubtract))
      return {};
    terms.push_back({term.op == Op::kName ? std::optional<std::size_t>(term.index) : std::nullopt,
                     term.constant.Get(), sign == Op::kSubtract});
  }
  return terms;
}

void Expression::Check() const {
  for (const Regex& pattern : patterns_) pattern.Check();
}

Value Expression::Match(const Regex& pattern, Value value) {
  if (value.missing()) return {};
  return Truth(value.number != nullptr ? pattern.Matches(value.number->ToString())
                                       : pattern.Matches(value.text.text()));
}

Value Expression::Divide(Op op, const Decimal& a, const Decimal& b, Decimal& room) {
  if (b.is_zero()) return {};
  if (op == Op::kDivide) return {&(room = *Quotient(a, b))};
  if (a.exponent() == 0 && b.exponent() == 0) {  // Mostly a count, which needs no long division.
    const std::int64_t count = a.IntegerOr(-1);
    const std::int64_t period = b.IntegerOr(0);
    if (count >= 0 && period > 0) return {&(room = Decimal(count % period))};
  }
  return {&(room = a - a.DividedBy(b).Floor() * b)};
}

std::optional<Decimal> Expression::Compute(const std::vector<const Decimal*>& inputs) const {
  std::vector<Slot> scratch(scratch_size());
  return Evaluate([&](std::size_t name, Decimal& /*room*/) { return Value{inputs[name]}; },
                  scratch.data())
      .ToNumber();
}

}  // namespace batchtime
