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

bool RepeatsFreely(const Tokens& tokens, std::size_t at) {
  return at + 1 < tokens.size() && tokens[at + 1].kind == PatternToken::Kind::kRepeat &&
         !tokens[at + 1].text.starts_with('?');
}

bool IsWideClass(std::string_view text) {
  return text == "." || text == "\\S" || text == "\\w" || text.starts_with("[^");
}

/// Whether the next token in that direction (1 or -1) that can take a digit is a wildcard: `.*` at
/// any distance, or `\S*` and its like right beside the capture.
bool WildcardBeside(const Tokens& tokens, std::size_t at, int direction) {
  using enum PatternToken::Kind;
  bool adjacent = true;
  for (at += direction; at < tokens.size(); at += direction) {
    const auto [kind, text] = tokens[at];
    if (kind == kOther && IsWideClass(text))
      return RepeatsFreely(tokens, at) && (text == "." || adjacent);
    const bool is_atom = kind == kLiteral || kind == kOther;
    const bool takes_digits = text.find_first_of(kDigits) != std::string_view::npos ||
                              text.find("\\d") != std::string_view::npos ||
                              text.find("\\w") != std::string_view::npos;
    if (kind == kShorthand || (is_atom && takes_digits)) return false;
    const bool optional = at + 1 < tokens.size() && tokens[at + 1].text.starts_with('*');
    adjacent &= optional || !is_atom;
  }
  return false;
}

/// Whether what stands right before the capture would take a sign or a point from it.
bool MayTakeSign(const Tokens& tokens, std::size_t at) {
  if (at >= 2 && tokens[at - 2].text == "\\s" && tokens[at - 1].text == "*") at -= 2;
  if (at < 2 || !RepeatsFreely(tokens, at - 2)) return false;
  const std::string_view text = tokens[at - 2].text;
  return IsWideClass(text) || text == "\\D" || text == "\\W";
}

ValueSyntax::Kind ValueKindOf(const Field& field) {
  if (field.type != FieldType::kInteger) return ValueSyntax::Kind::kMeasure;
  return field.is_numeric() ? ValueSyntax::Kind::kCounter : ValueSyntax::Kind::kLabel;
}

bool HoldsValue(FieldType type) { return type != FieldType::kText && type != FieldType::kPairs; }

/// The timestamp in `room` that `tail` is a part of, since `.*` would leave only the time of day.
std::string_view WholeTimestamp(std::string_view tail, std::string_view room) {
  static const Regex kTimestamp{std::string(TimestampExpression())};
  const SearchText text(room);
  std::string_view whole = room.substr(0, 0);
  while (kTimestamp.Search(text, whole.end() - room.begin(), {&whole, 1})) {
    if (Overlap(whole, tail)) return whole;
  }
  return tail;
}

}  // namespace

Pattern::Pattern(std::string_view source, Groups groups) : source_(source) {
  CheckPatternSize(source);
  const Tokens tokens = Tokenize(source);
  std::string expanded;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const std::string_view text = tokens[at].text;
    if (tokens[at].kind == PatternToken::Kind::kShorthand) {
      if (!text.ends_with('}')) throw Error(Excerpt(text) + " lacks its closing brace");
      Field field = Field::Parse(text.substr(2, text.size() - 3));
      const ValueSyntax syntax{
          ValueKindOf(field), !StandsBetweenCommas(tokens, at), MayTakeSign(tokens, at),
          field.type != FieldType::kInteger && field.type != FieldType::kCount};
      expanded += fmt::format("({})", FieldExpression(field.type, syntax.with_commas));
      const bool is_value = HoldsValue(field.type);
      AddCapture(std::move(field), {0, is_value && WildcardBeside(tokens, at, -1),
                                    is_value && WildcardBeside(tokens, at, 1), syntax});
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
  captures_.push_back(capture);
}

void Pattern::Check() const { regex_.Check(); }

bool Pattern::OccursIn(std::string_view text) const {
  const auto present = [&](const std::string& literal) {
    return FindText(text, literal) != std::string_view::npos;
  };
  const bool possible =
      ignores_case_ || literals_.empty() || std::ranges::any_of(literals_, present);
  return possible && Matches(text);
}

bool Pattern::Narrow(std::string_view line, AllowedVariation& variation) const {
  const auto widens = [](const Capture& capture) { return capture.wildcard_before; };
  if (!digit_blind_ || std::ranges::any_of(captures_, widens)) variation.ids.clear();
  probe_->KeepIgnoredIds(line, variation.ids);
  variation.longer_fractions = variation.longer_fractions && takes_any_fraction();
  return digit_blind_ || probe_->FindTellingDigits(line, variation.telling_digits);
}

void Pattern::Widen(std::size_t index, std::string_view line,
                    std::span<std::string_view> groups) const {
  const Capture& capture = captures_[index];
  const std::string_view match = groups[0];
  std::string_view& text = groups[index + 1];
  const auto digits_in = [](const char* start, const char* end) {
    return start < end && std::any_of(start, end, IsDigit);
  };
  const bool open_after = capture.wildcard_after || !digits_in(text.end(), match.end());
  const bool open_before = capture.wildcard_before || !digits_in(match.begin(), text.begin());
  const char* earliest = open_before ? line.begin() : text.begin();
  if (!open_before && capture.syntax.takes_sign) {
    while (!IsDigit(earliest[-1])) --earliest;  // To the digits that the pattern spells out.
  }
  for (std::size_t i = 0; i < index; ++i) {
    const std::string_view other = groups[i + 1];
    if (other.data() != nullptr && HoldsValue(fields_[captures_[i].field].type))
      earliest = std::clamp(other.end(), earliest, text.begin());
  }
  const std::string_view room(earliest, line.end());
  if (fields_[capture.field].type == FieldType::kTimestamp) {
    if (capture.wildcard_before) text = WholeTimestamp(text, room);
    return;
  }
  ValueSyntax syntax = capture.syntax;
  syntax.takes_sign |= text.begin() == match.begin();
  const std::string_view whole = WholeValue(text, room, syntax);
  // A label such as `(?P<name>.*)` gives back what it took of the value.
  for (std::string_view& label : groups.subspan(1, index)) {
    if (label.data() != nullptr && label.begin() <= whole.begin() && label.end() > whole.begin() &&
        label.end() <= text.begin())
      label = Trim({label.begin(), whole.begin()});
  }
  text = {whole.begin(), open_after ? whole.end() : text.end()};
}

std::optional<std::string_view> Pattern::Read(const SearchText& line, std::size_t from,
                                              std::vector<std::string_view>& texts) const {
  boost::container::small_vector<std::string_view, 16> storage(captures_.size() + 1);
  const std::span groups(storage.data(), storage.size());
  if (!regex_.Search(line, from, groups)) return std::nullopt;
  std::string_view extent = groups[0];
  for (std::size_t i = 0; i < captures_.size(); ++i) {
    const std::string_view& text = groups[i + 1];
    if (text.data() == nullptr || !HoldsValue(fields_[captures_[i].field].type)) continue;
    Widen(i, line.bytes().substr(from), groups);
    extent = {std::min(extent.begin(), text.begin()), std::max(extent.end(), text.end())};
  }
  const std::size_t first = texts.size();
  texts.resize(first + fields_.size());
  for (std::size_t i = 0; i < captures_.size(); ++i) {
    std::string_view& text = texts[first + captures_[i].field];
    if (text.data() == nullptr) text = groups[i + 1];
  }
  return extent;
}

}  // namespace batchtime
