#include "pattern/probe.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/containers.h"
#include "base/text.h"
#include "pattern/pattern_syntax.h"

namespace batchtime {
namespace {

constexpr std::string_view kAlphanumerics =
    "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/// The expression with captures around all that its telling tokens can take, and no others.
std::optional<std::string> WithWildcard(const std::vector<PatternToken>& tokens, char wildcard,
                                        std::string_view alphabet) {
  using enum PatternToken::Kind;
  struct Item {
    std::size_t start;
    bool tells;
  };
  std::string source;
  std::vector<Item> open = {{0, false}};
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const PatternToken& token = tokens[at];
    Item item{source.size(), TellsApart(token, alphabet)};
    // A repeat that is met here stands after flags, apart from what it repeats.
    if (token.kind == kRepeat || (item.tells && token.may_be_long())) return std::nullopt;
    if (item.tells) source += fmt::format("({}|{})", token.text, wildcard);
    if (!item.tells) source += token.text == "(" ? "(?:" : token.text;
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

std::optional<std::vector<std::size_t>> Probe::WildcardsTaken(std::string_view text, char wildcard,
                                                              std::string_view alphabet,
                                                              Relaxed& relaxed) const {
  std::call_once(relaxed.once, [&] {
    if (auto source = WithWildcard(Tokenize(regex_.source()), wildcard, alphabet))
      relaxed.regex.emplace(*std::move(source));
  });
  if (!relaxed.regex || !relaxed.regex->is_valid()) return std::nullopt;
  std::vector<std::size_t> taken;
  std::vector<std::string_view> groups(relaxed.regex->group_count() + 1);
  if (!relaxed.regex->Search(text, 0, groups)) return taken;
  for (const std::string_view group : std::span(groups).subspan(1)) {
    for (const char& c : group) {
      if (c == wildcard) taken.push_back(&c - text.data());
    }
  }
  return taken;
}

bool Probe::FindTellingDigits(std::string_view line, std::vector<const char*>& telling) const {
  for (;;) {
    std::string kept;
    for (const char* place : telling) kept += *place;
    const std::size_t unused = kDigits.find_first_not_of(kept);
    if (unused == std::string_view::npos) return false;
    const char wildcard = kDigits[unused];
    std::string text(line);
    for (std::size_t at = 0; at < line.size(); ++at) {
      if (IsDigit(line[at]) && !Contains(telling, &line[at])) text[at] = wildcard;
    }
    const auto taken = WildcardsTaken(text, wildcard, kDigits, for_digits_[unused]);
    if (!taken || taken->empty()) return taken.has_value();
    for (const std::size_t at : *taken) {
      if (AddUnique(telling, &line[at]) == kMostTellingDigits) return false;
    }
  }
}

bool Probe::counts_long_runs() const {
  std::call_once(reach_known_, [&] { counts_long_runs_ = CountsLongRuns(regex_.source()); });
  return counts_long_runs_;
}

void Probe::KeepIgnoredIds(std::string_view line, std::vector<std::string_view>& ids) const {
  const auto id_at = [&](std::size_t at) {
    return std::ranges::find_if(
        ids, [&](std::string_view id) { return Overlap(id, line.substr(at, 1)); });
  };
  while (!ids.empty()) {
    std::string text(line);
    std::ranges::replace_if(text, IsDigit, '0');
    for (const std::string_view id : ids) {
      for (const char& c : id) {
        if (&c >= line.begin() && &c < line.end()) text[&c - line.begin()] = '1';
      }
    }
    const auto taken = WildcardsTaken(text, '1', kAlphanumerics, for_ids_);
    if (!taken) return ids.clear();
    if (taken->empty()) return;
    // One at a time, since a match may need several: the shortest is least likely to be a hash.
    ids.erase(
        id_at(std::ranges::min(*taken, {}, [&](std::size_t at) { return id_at(at)->size(); })));
  }
}

}  // namespace batchtime
