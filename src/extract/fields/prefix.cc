#include "extract/fields/prefix.h"

#include <fmt/format.h>

#include "base/blame.h"
#include "base/text.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

// Kubernetes, CI systems and ts(1).
constexpr std::string_view kClock =
    R"(\[?(?:\d{4}-\d\d-\d\d[T ]|[A-Z][a-z][a-z] [ \d]\d )?\d\d:\d\d:\d\d(?:[.,]\d+)?)"
    R"((?:Z|[-+]\d\d:?\d\d)?\]? +(?:std(?:out|err) [FP] )?)";

constexpr std::string_view kLauncher =
    R"((?P<rank>\d+): )"                              // srun --label
    R"(|\[[^\],]+,(?P<rank>\d+)\]<std(?:out|err)>:)"  // mpirun --tag-output
    R"(|\[(?P<rank>\d+)\] )"                          // mpiexec.hydra -l
    R"(|\[[A-Za-z_]+(?P<rank>\d+)\]:)"                // torchrun --tee
    R"(|\([^()]*pid=(?P<rank>\d+)[^()]*\) )";         // Ray, which shows no rank

constexpr std::string_view kInnerLauncher = R"(\[[A-Za-z_]+(?P<inner>\d+)\]:)";

}  // namespace

Prefix::Prefix(std::string_view spelling) : guessed_(spelling == "auto") {
  if (guessed_) {
    pattern_.emplace(
        fmt::format("^(?:{} *)?(?:(?:{})(?:{})?)?", kClock, kLauncher, kInnerLauncher));
  } else if (spelling != "none") {
    Blaming("--prefix", [&] {
      Pattern(spelling).Check();
      pattern_.emplace(fmt::format("^(?:{})", spelling));
    });
  }
}

Prefix::Parts Prefix::Split(std::string_view line) const {
  Parts parts{Trim(line)};
  if (!pattern_ || parts.body.empty()) return parts;
  // Most lines start with a word, which spares them RE2 and a small log its compilation.
  const char first = parts.body.front();
  const bool month = parts.body.size() > 9 && parts.body[3] == ' ' && parts.body[9] == ':';
  if (guessed_ && !IsDigit(first) && first != '[' && first != '(' && !month) return parts;

  thread_local std::vector<std::string_view> texts;
  texts.clear();
  const std::optional<std::string_view> match = pattern_->Read(parts.body, 0, texts);
  if (!match) return parts;
  parts.body = Trim(parts.body.substr(match->size()));
  for (std::size_t i = 0; i < texts.size(); ++i) {
    if (pattern_->fields()[i].name == key::kRank) parts.rank = texts[i];
  }
  if (guessed_) parts.inner_rank = texts.back();
  return parts;
}

Symbol RankOf(std::string_view rank, std::string_view inner_rank) {
  if (!inner_rank.empty()) return Symbol(fmt::format("{}/{}", rank, inner_rank));
  const std::optional<std::int64_t> number = ParseInteger(rank);
  return number ? Symbol::Integer(*number) : Symbol(Trim(rank));
}

}  // namespace batchtime
