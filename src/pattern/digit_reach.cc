#include "pattern/digit_reach.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "base/text.h"
#include "number/numeral.h"
#include "pattern/pattern_syntax.h"
#include "pattern/regex.h"

namespace batchtime {
namespace {

/// The most digits in a row that a part of an expression counts out, up to kLongFraction. What a
/// loop over one character takes beyond its least is not counted.
struct Reach {
  std::optional<std::size_t> whole = 0;  // In a match of digits alone, if it has one.
  std::size_t start = 0;
  std::size_t end = 0;
  std::size_t anywhere = 0;
};

Reach ReachOfDigits(std::size_t count) {
  count = std::min(count, kLongFraction);
  return {count, count, count, count};
}

Reach Either(const Reach& a, const Reach& b) {
  return {std::max(a.whole, b.whole), std::max(a.start, b.start), std::max(a.end, b.end),
          std::max(a.anywhere, b.anywhere)};
}

Reach Then(const Reach& a, const Reach& b) {
  const auto sum = [](std::size_t x, std::size_t y) { return std::min(x + y, kLongFraction); };
  return {a.whole && b.whole ? std::optional(sum(*a.whole, *b.whole)) : std::nullopt,
          std::max(a.start, a.whole ? sum(*a.whole, b.start) : 0),
          std::max(b.end, b.whole ? sum(a.end, *b.whole) : 0),
          std::max({a.anywhere, b.anywhere, sum(a.end, b.start)})};
}

Reach ReachOfAtom(const PatternToken& token) {
  if (token.may_be_long()) return ReachOfDigits(kLongFraction);
  if (token.kind == PatternToken::Kind::kLiteral)
    return IsDigit(token.text.back()) ? ReachOfDigits(1) : Reach{std::nullopt};
  const Regex atom{std::string(token.text)};
  if (atom.MatchesWhole("") || token.text == "\\b") return {};
  const auto takes = [&](char digit) { return atom.MatchesWhole(std::string_view(&digit, 1)); };
  return std::ranges::any_of(kDigits, takes) ? ReachOfDigits(1) : Reach{std::nullopt};
}

Reach Repeated(const Reach& one, bool is_single, std::string_view repeat) {
  const auto count_at = [&](std::size_t at) {
    return ParseInteger(repeat.substr(at, repeat.find_first_of(",}", at) - at));
  };
  const std::int64_t least = repeat[0] == '{' ? *count_at(1) : repeat[0] == '+' ? 1 : 0;
  const std::optional<std::int64_t> most = repeat[0] == '{'
                                               ? count_at(repeat.find_last_of("{,") + 1)
                                           : repeat[0] == '?' ? std::optional<std::int64_t>(1)
                                                              : std::nullopt;
  constexpr auto kEnough = static_cast<std::int64_t>(kLongFraction);
  // Even a loop that may take nothing must be seen to take a digit, or a group around it could
  // loop.
  const std::int64_t rounds = most ? *most : is_single ? std::max<std::int64_t>(least, 1) : kEnough;
  Reach reach = one;
  for (std::int64_t round = 1; round < std::min(rounds, kEnough); ++round)
    reach = Either(reach, Then(reach, one));
  return least == 0 ? Either(reach, {}) : reach;
}

}  // namespace

bool CountsLongRuns(std::string_view expression) {
  using enum PatternToken::Kind;
  struct Group {
    Reach earlier_alternatives{std::nullopt};
    Reach sequence = {};
  };
  const std::vector<PatternToken> tokens = Tokenize(expression);
  std::vector<Group> open(1);
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const PatternToken& token = tokens[at];
    // A repeat that is met here stands after flags, apart from what it repeats.
    if (token.kind == kRepeat || (token.kind == kClose && open.size() == 1)) return true;
    if (token.kind == kOpen) open.emplace_back();
    const Reach so_far = Either(open.back().earlier_alternatives, open.back().sequence);
    if (token.kind == kAlternative) open.back() = {so_far};
    if (token.kind == kOpen || token.kind == kFlags || token.kind == kAlternative) continue;
    if (token.kind == kClose) open.pop_back();
    Reach item = token.kind == kClose ? so_far : ReachOfAtom(token);
    if (at + 1 < tokens.size() && tokens[at + 1].kind == kRepeat)
      item = Repeated(item, token.kind != kClose, tokens[++at].text);
    open.back().sequence = Then(open.back().sequence, item);
  }
  return Either(open[0].earlier_alternatives, open[0].sequence).anywhere == kLongFraction;
}

}  // namespace batchtime
