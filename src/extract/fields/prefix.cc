#include "extract/fields/prefix.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/blame.h"
#include "base/text.h"
#include "parser/shared_part.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

const Symbol kInnerRank("inner");

// Most lines start with a plain word. These tests spare them RE2, and a small log the time to
// compile the patterns. parsers/shared/launchers.toml states what they assume.
bool MayHaveTag(std::string_view line) {
  const std::size_t first_end = line.find(' ');
  if (first_end == 3 || line[0] == '[' || line[0] == '(' || line[0] == '<') return true;
  if (!IsAlphanumeric(line.front())) return false;
  if (IsDigit(line.front())) {
    const auto* after = std::ranges::find_if_not(line, IsDigit);
    return after != line.end() && *after == ':';
  }
  const std::string_view words =
      line.substr(0, line.find(' ', line.find_first_not_of(' ', first_end)));
  const auto* mark =
      std::ranges::find_if(words, [](char c) { return c == ':' || c == '|' || c == '>'; });
  return mark != words.end() && std::any_of(words.begin(), mark, IsDigit);
}

bool MayHaveClock(std::string_view line) {
  return IsDigit(line.front()) || line.front() == '[' || line.find(' ') == 3;
}

bool MayHaveHost(std::string_view line) {
  const std::size_t end = line.find(' ');
  return end != std::string_view::npos &&
         (line[end - 1] == ':' || Trim(line.substr(end)).starts_with('|'));
}

std::optional<Prefix::Parts> TakeOff(const Pattern& prefix, std::string_view line) {
  thread_local std::vector<std::string_view> texts;
  texts.clear();
  const std::optional<std::string_view> match = prefix.Read(line, 0, texts);
  if (!match) return std::nullopt;
  Prefix::Parts parts{Trim(line.substr(match->size()))};
  for (std::size_t i = 0; i < texts.size(); ++i) {
    if (prefix.fields()[i].name == key::kRank) parts.rank = texts[i];
    if (prefix.fields()[i].name == kInnerRank) parts.inner_rank = texts[i];
  }
  return parts;
}

}  // namespace

Prefix::Prefix(std::string_view spelling) {
  if (spelling == "auto") {
    const TomlTable file = SharedPart("launchers");
    const auto any = [&](std::string_view key) {
      return fmt::format("(?:{})", fmt::join(file.Texts(key), "|"));
    };
    known_.emplace(Known{
        Regex(any("clock")), Pattern("^" + any("launchers")),
        Pattern(fmt::format("^(?:{} *)?(?:{}{}?)?", any("clock"), any("launchers"), any("inner"))),
        Pattern(fmt::format("^{}{}?", any("hosts"), any("inner"))), Pattern("^" + any("no_rank"))});
    for (const TomlTable& notice : file.Tables("notice")) {
      notices_.push_back({Pattern(notice.Text("match")), notice.Text("kind"),
                          notice.Text("message"), notice.Text("hint")});
    }
  } else if (spelling != "none") {
    WithCulprit("--prefix", [&] {
      Pattern(spelling).Check();
      given_.emplace(fmt::format("^(?:{})", spelling));
    });
  }
}

Prefix::Parts Prefix::Split(std::string_view line) const {
  const Parts whole{Trim(line)};
  if (whole.body.empty()) return whole;
  if (given_) return TakeOff(*given_, whole.body).value_or(whole);
  if (!known_) return whole;
  std::optional<Parts> parts;
  // RE2 tells whether a pattern matches far sooner than where its parts are.
  if (MayHaveHost(whole.body) && known_->host.Matches(whole.body))
    parts = TakeOff(known_->host, whole.body);
  if (!parts) {
    const std::size_t clock =
        MayHaveClock(whole.body) ? known_->clock.MatchBytesAtStart(whole.body).size() : 0;
    const std::string_view rest = Trim(whole.body.substr(clock));
    const bool has_tag = !rest.empty() && MayHaveTag(rest) && known_->launcher.Matches(rest);
    parts = has_tag ? TakeOff(known_->tag, whole.body) : Parts{rest};
  }
  if (!parts || (!parts->rank.empty() && known_->no_rank.Matches(whole.body))) return whole;
  return *parts;
}

bool Prefix::Narrow(std::string_view line, AllowedVariation& variation) const {
  const auto narrow = [&](const Pattern& pattern) { return pattern.Narrow(Trim(line), variation); };
  if (known_) return narrow(known_->tag) && narrow(known_->host) && narrow(known_->no_rank);
  return !given_ || narrow(*given_);
}

Symbol RankOf(std::string_view rank, std::string_view inner_rank) {
  if (!inner_rank.empty()) return Symbol(fmt::format("{}/{}", rank, inner_rank));
  const std::optional<std::int64_t> number = ParseInteger(rank);
  return number ? Symbol::Integer(*number) : Symbol(Trim(rank));
}

}  // namespace batchtime
