#include "pattern/resemblance.h"

#include <algorithm>

#include "pattern/pattern_syntax.h"

namespace batchtime {
namespace {

/// Anything that starts like a number, Fortran's asterisks, and words for a missing value. Other
/// words are prose, as in `load checkpoint` for `load %{ms:t}`.
constexpr std::string_view kAnyValue =
    R"((?:[-+<>~.]*\d|PT?\d|\*\*|\?|(?i:n/?a|none|null|unknown|invalid)\b)\S*?)";
constexpr std::string_view kAnyUnits = R"((?: ?[a-zA-Zµμ]+)?(?:,? \d\S*(?: [a-zA-Zµμ]+)?)*)";

/// The number of tokens from `at` on that spell a unit, with the blanks before it.
std::size_t UnitTokens(const std::vector<PatternToken>& tokens, std::size_t at) {
  std::size_t end = at;
  while (end < tokens.size() && (tokens[end].text == " " || tokens[end].text == "\\s" ||
                                 (end > at && tokens[end].kind == PatternToken::Kind::kRepeat)))
    ++end;
  std::string word;
  for (; end < tokens.size() && tokens[end].kind == PatternToken::Kind::kLiteral; ++end) {
    if (!IsLetter(tokens[end].text[0]) && (tokens[end].text[0] & 0x80) == 0) break;
    word += tokens[end].text;
  }
  const bool repeated = end < tokens.size() && tokens[end].kind == PatternToken::Kind::kRepeat;
  return FindUnit(word) && !repeated ? end - at : 0;
}

}  // namespace

std::optional<Pattern> ResemblanceOf(const Pattern& pattern) {
  const std::vector<PatternToken> tokens = Tokenize(pattern.source());
  std::string source;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const auto [kind, text] = tokens[at];
    const std::optional<Field> field =
        kind == PatternToken::Kind::kShorthand
            ? std::optional(Field::Parse(text.substr(2, text.size() - 3)))
            : std::nullopt;
    if (!field || !field->is_metric() || field->type == FieldType::kTimestamp) {
      source += text;
      continue;
    }
    const std::size_t unit = UnitTokens(tokens, at + 1);
    const bool has_unit = unit > 0 || field->type == FieldType::kDuration;
    source.append("(?:").append(kAnyValue).append(has_unit ? kAnyUnits : "").append(")");
    at += unit;
  }
  if (source.size() > kMaxPatternSize / 2) return std::nullopt;
  Pattern resemblance(source);
  const auto is_word = [](const std::string& text) { return std::ranges::any_of(text, IsLetter); };
  const std::vector<std::string>& literals = resemblance.literals();
  if (literals.empty() || !std::ranges::all_of(literals, is_word)) return std::nullopt;
  return resemblance;
}

}  // namespace batchtime
