#include "definition/digit_probe.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "number/numeral.h"
#include "number/text.h"

namespace batchtime {
namespace {

/// `\Q12\E` and `\0611` may stand for several characters.
bool IsOneCharacter(const PatternToken& token) {
  return !token.text.starts_with('\\') || (token.text[1] != 'Q' && !IsDigit(token.text[1]));
}

/// The pattern with captures around all that its digit-telling tokens can take.
std::optional<std::string> WithWildcard(const std::vector<PatternToken>& tokens,
                                        const std::vector<std::string>& spellings, char wildcard) {
  using enum PatternToken::Kind;
  struct Item {
    std::size_t start;
    bool tells;
  };
  std::string source;
  std::vector<Item> open = {{0, false}};
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const PatternToken& token = tokens[at];
    Item item{source.size(), TellsDigitsApart(token)};
    // A repeat that is met here stands after flags, apart from what it repeats.
    if (token.kind == kRepeat || (item.tells && !IsOneCharacter(token))) return std::nullopt;
    source += item.tells ? fmt::format("({}|{})", token.text, wildcard) : spellings[at];
    if (token.kind == kOpen) open.push_back(item);
    if (token.kind == kOpen || token.kind == kFlags) continue;
    if (token.kind == kClose && open.size() > 1) {
      item = open.back();
      open.pop_back();
    }
    if (at + 1 < tokens.size() && tokens[at + 1].kind == kRepeat) {
      source += tokens[++at].text;
      // A capture inside a loop keeps only the last round.
      if (item.tells && !tokens[at].text.starts_with('?')) source.insert(item.start, "(") += ')';
    }
    open.back().tells |= item.tells;
  }
  return source.size() <= kMaxPatternSize ? std::optional(source) : std::nullopt;
}

}  // namespace

DigitProbe::DigitProbe(const std::vector<PatternToken>& tokens,
                       const std::vector<std::string>& spellings) {
  for (const char wildcard : kDigits) {
    if (auto source = WithWildcard(tokens, spellings, wildcard))
      by_wildcard_.emplace_back(*std::move(source));
  }
}

bool DigitProbe::FindTellingDigits(std::string_view line, DigitPlaces& telling) const {
  for (std::size_t known = SIZE_MAX; std::exchange(known, telling.size()) != telling.size();) {
    const auto* wildcard = std::ranges::find_if(kDigits, [&](char digit) {
      return std::ranges::none_of(telling, [&](const char* place) { return *place == digit; });
    });
    if (by_wildcard_.empty() || wildcard == kDigits.end() || known > kMostTellingDigits)
      return false;
    const Regex& regex = by_wildcard_[*wildcard - '0'];
    if (regex.group_count() == 0) return false;  // RE2 found it too large.

    std::string probe(line);
    std::ranges::replace_if(probe, IsDigit, *wildcard);
    for (const char* place : telling) {
      if (place >= line.begin() && place < line.end()) probe[place - line.begin()] = *place;
    }
    std::vector<std::string_view> taken(regex.group_count() + 1);
    if (!regex.Search(probe, 0, taken)) break;
    std::string unseen = probe;
    for (const std::string_view text : std::span(taken).subspan(1)) {
      for (const char& c : text) {
        const std::ptrdiff_t at = &c - probe.data();
        if (std::exchange(unseen[at], ' ') == *wildcard) telling.push_back(&line[at]);
      }
    }
  }
  return true;
}

}  // namespace batchtime
