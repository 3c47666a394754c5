#include "read/recognition.h"

#include <algorithm>

#include "aggregate/summary_file.h"
#include "base/json_extent.h"
#include "base/text.h"
#include "trace/read/nsight_database.h"

namespace batchtime {
namespace {

constexpr std::size_t kHeadSize = std::size_t{64} << 10;

bool FoundIn(const Pattern& pattern, std::string_view head) {
  const auto present = [&](const std::string& literal) {
    return FindText(head, literal) != std::string_view::npos;
  };
  const bool possible = pattern.ignores_case() || pattern.literals().empty() ||
                        std::ranges::any_of(pattern.literals(), present);
  return possible && pattern.Matches(head);
}

/// A live pipe is looked at without waiting, unless it has begun a JSON document of several lines.
std::string_view HeadOf(Input& input) {
  const std::string_view head = input.bytes.Peek(kHeadSize, input.control.live);
  const std::string_view start = SkipJsonSpace(head);
  if (!input.control.live || input.control.follow || FindJsonStart(start) != 0 ||
      JsonValueLength(start))
    return head;
  return input.bytes.Peek(kHeadSize, false);
}

std::string RefusalOf(std::string_view head, const Catalogue& catalogue) {
  for (const auto& known : catalogue.parsers) {
    for (const auto& [pattern, message] : known->signature().lookalikes) {
      if (FoundIn(pattern, head)) return message;
    }
  }
  return "";
}

}  // namespace

Recognition Recognise(Input& input, const Catalogue& catalogue) {
  using enum Recognition::Kind;
  const std::string_view head = HeadOf(input);
  if (head.starts_with(kSummaryMagic)) return {kSummary};
  for (std::size_t i = 0; trace::IsDatabase(head) && i < catalogue.parsers.size(); ++i) {
    if (catalogue.parsers[i]->signature().reads == Reads::kTrace) return {kTrace, i};
  }
  const std::size_t json_start = FindJsonStart(head);
  if (json_start == std::string_view::npos || catalogue.parsers.empty()) return {kLines};

  const auto read_by = [&](std::size_t parser) {
    const bool documents = catalogue.parsers[parser]->signature().reads == Reads::kJson;
    return Recognition{documents ? kDocuments : kTrace, parser};
  };
  const auto found = [&](const Pattern& pattern) { return FoundIn(pattern, head); };
  bool any_reads_lines = false;
  for (std::size_t i = 0; i < catalogue.parsers.size(); ++i) {
    const Signature& signature = catalogue.parsers[i]->signature();
    any_reads_lines |= signature.reads == Reads::kLines;
    if (signature.reads != Reads::kLines && std::ranges::any_of(signature.detect, found))
      return read_by(i);
  }
  const bool is_json = SkipJsonSpace(head.substr(0, json_start)).empty();
  if (any_reads_lines && !is_json) return {kLines};
  std::string refusal = RefusalOf(head, catalogue);
  if (!refusal.empty()) return {kLookalike, 0, std::move(refusal)};
  return any_reads_lines ? Recognition{kLines} : read_by(0);  // It was named with -p.
}

}  // namespace batchtime
