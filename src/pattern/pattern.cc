#include "pattern/pattern.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/container/small_vector.hpp>

#include "batchtime/error.h"
#include "number/timestamp.h"
#include "pattern/pattern_syntax.h"
#include "sample/diagnostics.h"

namespace batchtime {
namespace {

using Tokens = std::vector<PatternToken>;

bool IsComma(const PatternToken& token) {
  return token.kind == PatternToken::Kind::kLiteral && token.text.back() == ',';
}

/// `a,%{ms:t}` and `%{ms:t},b` are fields between commas. In `%{ms:t}, b` the comma is punctuation,
/// and `1,5, b` must not read as 5.
bool StandsBetweenCommas(const Tokens& tokens, std::size_t at) {
  if (at > 0 && IsComma(tokens[at - 1])) return true;
  if (at + 2 >= tokens.size() || !IsComma(tokens[at + 1])) return false;
  return tokens[at + 2].text != " " && tokens[at + 2].text != "\\s";
}

bool FollowsGreedyWildcard(const Tokens& tokens, std::size_t at) {
  if (at >= 2 && tokens[at - 2].text == "\\s" && tokens[at - 1].text == "*") at -= 2;
  if (at < 2 || (tokens[at - 1].text != "*" && tokens[at - 1].text != "+")) return false;
  const std::string_view repeated = tokens[at - 2].text;
  return repeated == "." || repeated == "\\S" || repeated.starts_with("[^");
}

/// The longest text that ends where `tail` does, starts at or after `earliest` and is a number.
std::string_view Widen(std::string_view tail, const char* earliest, const Regex& whole_number) {
  std::string_view widest = tail;
  const char* const end = tail.data() + tail.size();
  for (const char* start = tail.data(); start > earliest && end - start <= kMaxNumeralDigits;) {
    const char c = *--start;
    if (!IsDigit(c) && std::string_view(".,:eE+-hm").find(c) == std::string_view::npos) break;
    const bool dash_after_word =
        c == '-' && start > earliest && start[-1] >= 'A' && start[-1] <= 'z';
    if (!dash_after_word && whole_number.MatchesWhole({start, end})) widest = {start, end};
  }
  return widest;
}

/// The timestamp in `line` that `tail` is a part of, since `.*` would leave only the time of day.
std::string_view WidenTimestamp(std::string_view line, std::string_view tail, const char* earliest,
                                const Regex& timestamp) {
  std::string_view whole(earliest, 0);
  while (timestamp.Search(line, whole.data() + whole.size() - line.data(), {&whole, 1})) {
    if (Overlap(whole, tail)) return whole;
  }
  return tail;
}

}  // namespace

std::string FieldExpression(FieldType type, bool with_commas) {
  const std::string_view marks = with_commas ? "[.,']|\u00A0|\u202F" : R"(\.)";
  const std::string finite =
      fmt::format(R"([-+]?(?:\d+(?:(?:{})\d+)*\.?|\.\d+)(?:[eE][-+]?\d+)?)", marks);
  constexpr std::string_view kNotFinite = R"([-+]?(?i:nan|inf(?:inity)?))";
  constexpr std::string_view kTimeUnit =
      "(?:(?:nano|micro|milli)?seconds?|(?:[num]|µ|μ|\xB5)?s(?:ecs?)?|min(?:ute)?s?|h(?:(?:ou)?rs?)"
      "?)\\b";
  switch (type) {
    case FieldType::kText: return R"(\S+)";
    case FieldType::kPairs: return R"([^=]+=.*\S)";
    case FieldType::kInteger: return with_commas ? R"(-?\d+(?:,\d{3}\b)*)" : R"(-?\d+)";
    case FieldType::kTimestamp: return std::string(TimestampExpression());
    case FieldType::kDuration:
      return fmt::format(
          R"((?:\d+ days?, )?\d+:\d\d(?::\d\d)?(?:[.,]\d+)?|(?:\d+h ?)?(?:\d+m ?)?(?:{}|{})[ \t]*{})",
          finite, kNotFinite, kTimeUnit);
    default: return fmt::format("{}|{}", finite, kNotFinite);
  }
}

Pattern::Pattern(std::string_view source, Groups groups) : source_(source) {
  CheckPatternSize(source);
  const Tokens tokens = Tokenize(source);
  std::string expanded;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const std::string_view text = tokens[at].text;
    if (tokens[at].kind == PatternToken::Kind::kShorthand) {
      if (!text.ends_with('}')) throw Error(Excerpt(text) + " lacks its closing brace");
      Field field = Field::Parse(text.substr(2, text.size() - 3));
      const std::string expression = FieldExpression(field.type, !StandsBetweenCommas(tokens, at));
      expanded += fmt::format("({})", expression);
      const bool widens = field.type != FieldType::kText && FollowsGreedyWildcard(tokens, at);
      AddCapture(std::move(field), {0, widens ? std::optional(Regex(expression)) : std::nullopt});
    } else if (tokens[at].kind == PatternToken::Kind::kOpen && text.ends_with('>')) {
      const std::size_t start = text.find('<') + 1;
      expanded += '(';
      AddCapture(Field::Parse(fmt::format("text:{}", text.substr(start, text.size() - start - 1))),
                 {});
    } else if (text == "(" && groups == Groups::kCapture) {
      expanded += '(';
      AddCapture({Symbol("_"), FieldType::kText, {}}, {});
    } else {
      expanded += text == "(" ? "(?:" : text;
    }
  }
  regex_ = Regex(std::move(expanded));
  probe_ = std::make_shared<Probe>(regex_);
  digit_blind_ = std::ranges::none_of(
      tokens, [](const PatternToken& token) { return TellsApart(token, kDigits); });
  ignores_case_ = IgnoresCase(tokens);
  literals_ = RequiredLiterals(tokens);
}

void Pattern::AddCapture(Field field, Capture capture) {
  if (field.type == FieldType::kAuto ||
      (field.name == kNamedByHeading && field.type != FieldType::kPairs)) {
    throw Error("'auto' and '*' are for table columns, not for patterns");
  }
  // Alternatives may capture one label in several places. Each capture of a metric is a sample.
  const auto same = std::ranges::find_if(fields_, [&](const Field& known) {
    return !field.is_metric() && known.name == field.name && known.type == field.type &&
           known.unit.name == field.unit.name;
  });
  capture.field = static_cast<std::size_t>(same - fields_.begin());
  if (same == fields_.end()) fields_.push_back(std::move(field));
  captures_.push_back(std::move(capture));
}

void Pattern::Check() const { regex_.Check(); }

bool Pattern::Narrow(std::string_view line, Leeway& leeway) const {
  const auto widens = [](const Capture& capture) { return capture.whole_number.has_value(); };
  if (!digit_blind_ || std::ranges::any_of(captures_, widens)) leeway.ids.clear();
  probe_->KeepIgnoredIds(line, leeway.ids);
  return digit_blind_ || probe_->FindTellingDigits(line, leeway.telling_digits);
}

std::optional<std::string_view> Pattern::Read(std::string_view line, std::size_t from,
                                              std::vector<std::string_view>& texts) const {
  boost::container::small_vector<std::string_view, 16> groups(captures_.size() + 1);
  if (!regex_.Search(line, from, {groups.data(), groups.size()})) return std::nullopt;
  const std::size_t first = texts.size();
  texts.resize(first + fields_.size());
  const char* earliest = groups[0].data();
  for (std::size_t i = 0; i < captures_.size(); ++i) {
    const Capture& capture = captures_[i];
    std::string_view text = groups[i + 1];
    if (text.data() == nullptr) continue;
    if (capture.whole_number) {
      text = fields_[capture.field].type == FieldType::kTimestamp
                 ? WidenTimestamp(line, text, earliest, *capture.whole_number)
                 : Widen(text, earliest, *capture.whole_number);
    }
    if (texts[first + capture.field].data() == nullptr) texts[first + capture.field] = text;
    earliest = text.data() + text.size();
  }
  return groups[0];
}

}  // namespace batchtime
