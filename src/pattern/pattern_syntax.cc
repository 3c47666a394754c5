#include "pattern/pattern_syntax.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "number/numeral.h"
#include "pattern/regex.h"

namespace batchtime {
namespace {

using Kind = PatternToken::Kind;

std::size_t LengthThrough(std::string_view text, std::string_view closer, std::size_t from) {
  const std::size_t at = text.find(closer, from);
  return at == std::string_view::npos ? text.size() : at + closer.size();
}

PatternToken EscapeToken(std::string_view text) {
  const char c = text.size() > 1 ? text[1] : '0';
  if (c == 'Q') return {Kind::kOther, text.substr(0, LengthThrough(text, "\\E", 2))};
  if (c == 'x' || c == 'p' || c == 'P') {
    const bool braced = text.substr(2).starts_with('{');
    return {Kind::kOther, text.substr(0, braced ? LengthThrough(text, "}", 2) : c == 'x' ? 4 : 3)};
  }
  if (IsDigit(c)) {
    return {Kind::kOther, text.substr(0, text.find_first_not_of(kDigits, 1))};
  }
  return {IsLetter(c) ? Kind::kOther : Kind::kLiteral, text.substr(0, 2)};
}

PatternToken ClassToken(std::string_view text) {
  std::size_t i = text.starts_with("[^") ? 2 : 1;
  for (const std::size_t first = i; i < text.size() && (text[i] != ']' || i == first);) {
    const bool named =
        text.substr(i).starts_with("[:") && text.find(":]", i) != std::string_view::npos;
    i = named ? LengthThrough(text, ":]", i) : i + (text[i] == '\\' ? 2 : 1);
  }
  return {Kind::kOther, text.substr(0, i + 1)};
}

PatternToken GroupToken(std::string_view text) {
  if (text.starts_with("(?P<") || text.starts_with("(?<")) {
    return {Kind::kOpen, text.substr(0, LengthThrough(text, ">", 0))};
  }
  if (!text.starts_with("(?")) return {Kind::kOpen, text.substr(0, 1)};
  const std::size_t end = std::min(text.find_first_of(":)"), text.size() - 1);
  return {text[end] == ')' ? Kind::kFlags : Kind::kOpen, text.substr(0, end + 1)};
}

/// RE2 takes a brace as a literal unless it starts `{n}`, `{n,}` or `{n,m}` without leading zeros.
bool IsRepeatCount(std::string_view inside) {
  const auto is_count = [](std::string_view digits) {
    return !digits.empty() && digits.size() < 5 && std::ranges::all_of(digits, IsDigit) &&
           (digits.size() == 1 || digits.front() != '0');
  };
  const std::size_t comma = inside.find(',');
  return is_count(inside.substr(0, comma)) &&
         (comma >= inside.size() - 1 || is_count(inside.substr(comma + 1)));
}

PatternToken NextToken(std::string_view text) {
  const auto repeat = [&](std::size_t size) {
    return PatternToken{Kind::kRepeat,
                        text.substr(0, size + (text.substr(size).starts_with('?') ? 1 : 0))};
  };
  switch (text.front()) {
    case '\\': return EscapeToken(text);
    case '[': return ClassToken(text);
    case '(': return GroupToken(text);
    case ')': return {Kind::kClose, text.substr(0, 1)};
    case '|': return {Kind::kAlternative, text.substr(0, 1)};
    case '*':
    case '+':
    case '?': return repeat(1);
    case '.':
    case '^':
    case '$': return {Kind::kOther, text.substr(0, 1)};
    default: break;
  }
  if (text.starts_with("%{") && text.size() > 2 && !IsDigit(text[2])) {
    return {Kind::kShorthand, text.substr(0, LengthThrough(text, "}", 0))};
  }
  if (const std::size_t close = text.starts_with('{') ? text.find('}') : std::string_view::npos;
      close != std::string_view::npos && IsRepeatCount(text.substr(1, close - 1))) {
    return repeat(close + 1);
  }
  return {Kind::kLiteral, text.substr(0, 1)};
}

/// A range that holds some digits and not others has a digit at one end, in some spelling. Seeing
/// that there is none, `0-9` aside, spares most patterns a call of RE2.
bool TreatsDigitsAlike(std::string_view token) {
  const std::size_t first = token.find_first_of(kDigits);
  if (first == std::string_view::npos) return true;
  return token.starts_with('[') && token.substr(first).starts_with("0-9") &&
         token[first - 1] != '-' && token[first - 1] != '\\' &&
         token.find_first_of(kDigits, first + 3) == std::string_view::npos;
}

using Literals = std::vector<std::string>;

/// The length of the shortest text, which is the one that lets most lines through.
std::size_t Strength(const Literals& literals) {
  return literals.empty() ? 0 : std::ranges::min(literals, {}, &std::string::size).size();
}

class LiteralFinder {
 public:
  explicit LiteralFinder(const std::vector<PatternToken>& tokens) : tokens_(tokens) {}

  Literals Alternatives(int depth) {
    Literals all = Sequence(depth);
    bool each_has_one = !all.empty();
    while (At(Kind::kAlternative)) {
      ++next_;
      const Literals more = Sequence(depth);
      each_has_one &= !more.empty();
      all.insert(all.end(), more.begin(), more.end());
    }
    return each_has_one ? all : Literals();
  }

  bool finished() const { return next_ >= tokens_.size(); }

 private:
  bool At(Kind kind) const { return !finished() && tokens_[next_].kind == kind; }

  Literals Sequence(int depth) {
    constexpr int kDeepest = 100;
    Literals best;
    std::string run;
    const auto offer = [&](const Literals& candidate) {
      if (Strength(candidate) > Strength(best)) best = candidate;
    };
    while (!finished() && !At(Kind::kAlternative) && !At(Kind::kClose)) {
      const PatternToken& token = tokens_[next_++];
      Literals inside;
      if (token.kind == Kind::kOpen) {
        if (depth == kDeepest) next_ = tokens_.size();
        inside = Alternatives(depth + 1);
        ++next_;
      }
      while (At(Kind::kFlags)) ++next_;  // A repeat after flags applies to what stood before them.
      const bool repeated = At(Kind::kRepeat);
      const char c = token.text.back();
      const bool usable = (c & 0x80) == 0 && !IsDigit(c);
      if (token.kind == Kind::kLiteral && usable && !repeated) {
        run += c;
        continue;
      }
      if (run.size() > Strength(best)) best = {run};
      run.clear();
      if (!repeated) offer(inside);
    }
    offer({run});
    return best;
  }

  const std::vector<PatternToken>& tokens_;
  std::size_t next_ = 0;
};

}  // namespace

std::vector<PatternToken> Tokenize(std::string_view pattern) {
  std::vector<PatternToken> tokens;
  tokens.reserve(pattern.size());
  for (; !pattern.empty(); pattern.remove_prefix(tokens.back().text.size())) {
    tokens.push_back(NextToken(pattern));
  }
  return tokens;
}

bool PatternToken::may_be_long() const {
  return text.size() > 1 && text[0] == '\\' && (text[1] == 'Q' || IsDigit(text[1]));
}

bool TellsApart(const PatternToken& token, std::string_view alphabet) {
  if (token.kind == Kind::kLiteral)
    return alphabet.find(token.text.back()) != std::string_view::npos;
  if (token.kind != Kind::kOther || (alphabet == kDigits && TreatsDigitsAlike(token.text)))
    return false;
  if (token.may_be_long()) return true;
  const Regex set{std::string(token.text)};
  const auto held = std::ranges::count_if(
      alphabet, [&](char c) { return set.MatchesWhole(std::string_view(&c, 1)); });
  return held != 0 && held != std::ssize(alphabet);
}

std::vector<std::string> RequiredLiterals(const std::vector<PatternToken>& tokens) {
  const bool quotes = std::ranges::any_of(
      tokens, [](const PatternToken& token) { return token.text.starts_with("\\Q"); });
  LiteralFinder finder(tokens);
  Literals literals = finder.Alternatives(0);
  return finder.finished() && !quotes ? literals : Literals();
}

bool IgnoresCase(const std::vector<PatternToken>& tokens) {
  return std::ranges::any_of(tokens, [](const PatternToken& token) {
    return (token.kind == Kind::kFlags ||
            (token.kind == Kind::kOpen && token.text.ends_with(':'))) &&
           token.text.find('i') != std::string_view::npos;
  });
}

}  // namespace batchtime
