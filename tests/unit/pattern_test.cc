#include "pattern/pattern.h"

#include <gtest/gtest.h>

#include <random>

#include "base/containers.h"
#include "batchtime/error.h"
#include "fuzz/targets.h"
#include "parser/catalogue.h"
#include "pattern/expression.h"

namespace batchtime {
namespace {

std::vector<std::string> Captures(std::string_view pattern, std::string_view line) {
  std::vector<std::string_view> texts;
  Pattern(pattern).Read(line, 0, texts);
  return {texts.begin(), texts.end()};
}

using Strings = std::vector<std::string>;

TEST(Pattern, TakesTheWholeNumber) {
  EXPECT_EQ(Captures(".*%{ms:t} ms", "took 12.5e-3 ms"), Strings{"12.5e-3"});
  EXPECT_EQ(Captures("t=%{ms:t}, x", "t=1,5, x"), Strings{"1,5"});
  EXPECT_EQ(Captures("%{number:a},%{number:b},", "1,2,3,"), (Strings{"1", "2"}));
  EXPECT_EQ(Captures("%{duration:t}", "5 samples in 2 s"), Strings{"2 s"});
}

TEST(Pattern, KnowsWhenDigitsMatter) {
  for (const char* blind : {R"(\d{3} (?P<x1>\w+) [0-9]+ %{ms:p99})", "a{2,10}", "[0-9.]+[^a-z0-9]"})
    EXPECT_TRUE(Pattern(blind).digit_blind()) << blind;
  for (const char* seeing :
       {"conv1", R"(\x{35})", R"(a\{3})", "[1-9]", R"(\065)", "a{03}", R"(\Q1\E)", "[+-5]"}) {
    EXPECT_FALSE(Pattern(seeing).digit_blind()) << seeing;
  }
}

/// The line with each digit that does not decide the match as `_`.
std::string Telling(std::string_view pattern, std::string_view line) {
  AllowedVariation variation;
  if (!Pattern(pattern).Narrow(line, variation)) return "unknown";
  std::string shown;
  for (const char& c : line)
    shown += IsDigit(c) && !Contains(variation.telling_digits, &c) ? '_' : c;
  return shown;
}

TEST(Pattern, FindsTheDigitsThatDecideAMatch) {
  constexpr std::string_view kTask = R"((?P<layer>\S+) \(task [0-3]\) %{ms:t})";
  EXPECT_EQ(Telling(kTask, "conv12 (task 2) 3.25"), "conv__ (task 2) _.__");
  EXPECT_EQ(Telling(kTask, "conv12 (task 7) 3.25"), "conv__ (task 7) _.__");
  EXPECT_EQ(Telling(kTask, "step 12"), "step __");
  EXPECT_EQ(Telling("p99=%{ms:t}", "p50=1 p99=25 n=3"), "p50=_ p99=__ n=_");
  EXPECT_EQ(Telling("(?:x[12])+ %{ms:t}", "x1x2 5"), "x1x2 _");
  EXPECT_EQ(Telling("[0-8]+x", "0123456789x"), "unknown");
  EXPECT_EQ(Telling(R"(\Q12\E)", "12"), "unknown");
}

Strings IgnoredWords(std::string_view pattern, std::string_view line) {
  AllowedVariation variation{{}, Split(line, " ")};
  std::erase_if(variation.ids,
                [](std::string_view word) { return std::ranges::none_of(word, IsDigit); });
  Pattern(pattern).Narrow(line, variation);
  return {variation.ids.begin(), variation.ids.end()};
}

TEST(Pattern, FindsTheIdsThatDoNotDecideAMatch) {
  EXPECT_EQ(IgnoredWords("took %{ms:t}ms", "job 3fa9c2 took 12ms by u7"),
            (Strings{"3fa9c2", "u7"}));
  EXPECT_EQ(IgnoredWords(R"(job (?P<id>\w+) took)", "job 3fa9c2 took"), Strings{"3fa9c2"});
  EXPECT_EQ(IgnoredWords("job [0-9a-f]+ took", "job 3fa9c2 took"), Strings{});
  EXPECT_EQ(IgnoredWords("fail", "job 3fa9c2 by u7"), Strings{"u7"});
}

TEST(Pattern, FindsRequiredLiterals) {
  EXPECT_EQ(Pattern("ab?cdef+ %{ms:t}").literals(), Strings{"cde"});
  EXPECT_EQ(Pattern("x(?:left|right)y").literals(), (Strings{"left", "right"}));
  EXPECT_EQ(Pattern("(?:optional)?z").literals(), Strings{"z"});
  EXPECT_EQ(Pattern(R"(some|\d)").literals(), Strings{});
}

TEST(Pattern, AnalysisHoldsForRandomPatterns) {
  const Strings parts = {"a",     "b",       "1",    "2",    " ",        ".",       "*",
                         "+",     "?",       "|",    "(",    ")",        "(?:",     "(?i)",
                         "[a1]",  "[0-9]",   "[^b]", "\\d",  "\\{",      "{2}",     "{1,}",
                         "}",     "\\x31",   "^",    "$",    "%{int:n}", "%{ms:t}", "A",
                         "[+-:]", "\\Qa\\E", "\\b",  "[^2]", "*?",       "(?P<k>",  ")*"};
  const auto targets = FuzzTargets();
  const auto check = std::ranges::find(targets, "patterns", &FuzzTarget::name)->run;
  std::mt19937 random(2);
  for (int round = 0; round < 8000; ++round) {
    std::string input;
    for (unsigned i = 1 + random() % 6; i > 0; --i) input += parts[random() % parts.size()];
    input += '\n';
    for (unsigned i = random() % 9; i > 0; --i) input += "abA1122 0{}."[random() % 12];
    ASSERT_NO_THROW(check(input)) << input;
  }
}

TEST(Pattern, BuiltInsStayOnTheFastPath) {
  for (const auto& known : Catalogue::Everything().parsers) {
    std::vector<Pattern> patterns = known->signature().detect;
    for (const Rule& rule : known->parser().rules) {
      if (rule.match && !rule.table) patterns.push_back(*rule.match);
    }
    for (const Pattern& pattern : patterns) {
      EXPECT_TRUE(pattern.digit_blind()) << pattern.source();
      const bool detects =
          std::ranges::count(known->signature().detect, pattern.source(), &Pattern::source) > 0;
      EXPECT_TRUE(!detects || known->signature().reads != Reads::kLines ||
                  !pattern.literals().empty())
          << pattern.source();
    }
  }
}

std::string Computed(std::string_view source) {
  const Expression expression(source);
  const auto value = expression.Compute(std::vector<const Decimal*>(expression.names().size()));
  return value ? value->ToString() : "none";
}

TEST(Expression, FollowsPrecedenceAndKeepsMissingValuesMissing) {
  EXPECT_EQ(Computed("1 + 2 * 3 - -4"), "11");
  EXPECT_EQ(Computed("10 - 3 - 2"), "5");
  EXPECT_EQ(Computed("-1 % 24"), "23");
  EXPECT_EQ(Computed("not 1 > 2 and 'a' != 'b'"), "1");
  EXPECT_EQ(Computed("absent + 1"), "none");
  EXPECT_EQ(Computed("1 / 0"), "none");
  EXPECT_EQ(Computed("(absent or 5e-1) + min(absent, 2) + if(missing(order), 1, 0)"), "3.5");
  EXPECT_THROW(Computed("1 +"), Error);
  EXPECT_THROW(Computed(std::string(100'000, '(')), Error);
}

}  // namespace
}  // namespace batchtime
