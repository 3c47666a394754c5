#include "pattern/expression.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "batchtime/error.h"
#include "parser/parser_file.h"

namespace batchtime {
namespace {

/// The value of `when` in a parser's rule, where `name` is "load-checkpoint" and `n` is 12.
std::string WhenOf(const std::string& file_let, const std::string& rule_let,
                   const std::string& when) {
  const Parser parser = ReadParser("name = 'p'\nlet = {" + file_let + "}\n[[rule]]\nlet = {" +
                                       rule_let + "}\nwhen = \"" + when +
                                       "\"\nmatch = '(?P<name>.) (?P<n>.) (?P<absent>.)? %{s:t}'\n",
                                   "p.toml", Checking::kCompileNow);
  const Expression& expression = *parser.rules[0].when;
  std::vector<Expression::Slot> scratch(expression.scratch_size());
  const auto look_up = [&](std::size_t index, Decimal& room) {
    const std::string_view name = expression.names()[index].text();
    if (name == "absent") return Value();
    return Value::Of(Symbol(name == "n" ? "12" : "load-checkpoint"), room);
  };
  const Value value = expression.Evaluate(look_up, scratch.data());
  return value.missing() ? "none" : value.ToLabel().str();
}

struct LetCase {
  std::string file_let, rule_let, when, want;
};

TEST(Expression, MatchesPatternsAndWritesOutLet) {
  std::string many = "a0 = 'n + 0 + 0'";
  std::string sum_of_many = "a0";
  for (int i = 1; i < 70; ++i) {
    many += fmt::format(", a{0} = 'n + {0} + 0'", i);
    sum_of_many += fmt::format(" + a{}", i);
  }
  const std::vector<LetCase> cases = {
      {"", "", "name ~ 'check'", "1"},
      {"", "", "name ~ '^check'", "0"},
      {"", "", "not name ~ '^check' and n > 1", "1"},
      {"", "", "n + 1 ~ '^13$'", "1"},
      {"", "", "absent ~ ''", "none"},
      {"", "", "floor(n / 5) + floor(-0.5) + missing(floor(name))", "2"},
      {"", "", "n % 5", "2"},
      {"", "", "-n % 5", "3"},
      {"", "", "n % -5", "-3"},
      {"", "", "n % 2.5", "2"},
      {"", "", "n % 0", "none"},
      {"", "", "1e+2 + 1e-1 + n", "112.1"},
      {"", "", "if(absent, 1, 2) * if(n, 3, 4) - (absent or 5) / (n and 2)", "3.5"},
      {"", "", "min(if(n > 20, 1, if(n > 10, 7, 3)), absent and 2) + -(0 or n)", "-5"},
      {"", "a = \"name ~ 'x' or name ~ 'ck'\"", "(name ~ 'y') + a + a", "2"},
      {"", "a = 'n + 1'", "a * a", "169"},
      {"", "a = 'n + 1'", "a", "13"},
      {"", "z = '2', a = 'z * n'", "if(name, a - z, 0)", "22"},
      {"", "n = 'n * 2'", "n + 1", "25"},
      // One that is used several times is worked out where it is first reached.
      {"", "a = 'n * 2 + 1'", "if(absent, a, 1) + a * a", "626"},
      {"", "a = 'n * 2 + 1', b = 'a + a + 1'", "(absent and b) or b - a", "26"},
      {"", "a = 'absent * 2 + 1'", "(a or 3) + (a or 4)", "7"},
      {"a = 'n * 2 + 1', b = 'a + 1 + 1'", "a = 'a + n + n'", "a - b + a", "71"},
      {"", many, sum_of_many + " - a69 - a0", "3162"},
      {"a = '1', b = 'a + 1'", "a = 'a + 10'", "a * b", "22"},
      {"loads = \"name ~ '^load'\"", "", "n * loads", "12"},
  };
  for (const LetCase& one : cases)
    EXPECT_EQ(WhenOf(one.file_let, one.rule_let, one.when), one.want) << one.when;
}

TEST(Expression, NamesTheFaultInAMatchOrALet) {
  std::string doubling = "a0 = 'n'";
  for (int i = 1; i < 40; ++i) doubling += fmt::format(", a{0} = 'a{1} + a{1}'", i, i - 1);
  const std::vector<LetCase> cases = {
      {"", "", "name ~ n", "p.toml:5: key 'when': bad expression: expected a pattern"},
      {"", "", "name ~ '('", "p.toml:5: key 'when': bad pattern"},
      {"", "a = '1 +'", "a", "p.toml:4: key 'a': bad expression"},
      {"", "early = 'late', late = '1'", "early", "unknown name 'late'"},
      {"", doubling, "1", "limit of 2000 terms"},
  };
  for (const LetCase& one : cases) {
    try {
      WhenOf(one.file_let, one.rule_let, one.when);
      ADD_FAILURE() << one.want;
    } catch (const Error& error) {
      EXPECT_NE(std::string(error.what()).find(one.want), std::string::npos) << error.what();
    }
  }
}

TEST(Expression, KnowsWhenItAsksOnlyIfANameIsPositive) {
  EXPECT_TRUE(Expression("a > 0 and (b > 1 or a > 0)").AsksOnlyIfPositive(0));
  for (const char* source :
       {"a", "a > 1", "a < 0", "a > 0 and a < 9", "a - 5 > 0", "a > 'x'", "(a or 0) > 0"})
    EXPECT_FALSE(Expression(source).AsksOnlyIfPositive(0)) << source;
}

TEST(Expression, ListsTheTermsOfASum) {
  const Expression sum("a - 0.5 + b");
  const auto terms = sum.Terms();
  ASSERT_EQ(terms.size(), 3);
  EXPECT_EQ(terms[0].name, 0);
  EXPECT_EQ(*terms[1].constant.number, Decimal(5, -1));
  EXPECT_TRUE(terms[1].is_subtracted);
  EXPECT_FALSE(terms[2].is_subtracted);
  for (const char* source :
       {"a * b", "a - (b + c)", "a + b * c", "not a", "a or b", "floor(a + b)"})
    EXPECT_TRUE(Expression(source).Terms().empty()) << source;
}

TEST(Expression, KnowsWhenItAsksOnlyIfANameIsMissing) {
  EXPECT_TRUE(Expression("not missing(a) and b > 1").AsksOnlyIfMissing(0));
  for (const char* source : {"a", "missing(a) or a", "missing(1 / a)", "missing(a or b)"})
    EXPECT_FALSE(Expression(source).AsksOnlyIfMissing(0)) << source;
}

}  // namespace
}  // namespace batchtime
