#include "read/recognition.h"

#include <algorithm>

#include "aggregate/summary_file.h"
#include "base/json_extent.h"
#include "extract/document_finder.h"
#include "trace/read/nsight_database.h"

namespace batchtime {
namespace {

/// A live pipe is looked at without waiting, unless it has begun a JSON document of several lines.
std::string_view HeadOf(Input& input) {
  const std::string_view head = input.bytes.Peek(kSignatureReach, input.control.live);
  const std::string_view start = SkipJsonSpace(head);
  if (!input.control.live || input.control.follow || FindJsonStart(start) != 0 ||
      JsonValueLength(start))
    return head;
  return input.bytes.Peek(kSignatureReach, false);
}

std::string RefusalOf(std::string_view head, const Catalogue& catalogue) {
  for (const auto& known : catalogue.parsers) {
    for (const auto& [pattern, message] : known->signature().lookalikes) {
      if (pattern.OccursIn(head)) return message;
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
  if (head.empty() && !input.control.live) return {kRefused, 0, "it is empty"};
  if (head.find('\0') != std::string_view::npos) {
    if (std::string refusal = RefusalOf(head, catalogue); !refusal.empty())
      return {kRefused, 0, std::move(refusal)};
  }
  const std::size_t json_start = FindJsonStart(head);
  if (json_start == std::string_view::npos || catalogue.parsers.empty()) return {kLines};

  const auto read_by = [&](std::size_t parser) {
    const bool documents = catalogue.parsers[parser]->signature().reads == Reads::kJson;
    return Recognition{documents ? kDocuments : kTrace, parser};
  };
  const bool any_reads_lines = catalogue.ReadsLines();
  const bool is_json = SkipJsonSpace(head.substr(0, json_start)).empty();
  // Further on in a log, the DocumentFinder will come upon a document.
  const std::string_view leading = any_reads_lines ? LeadingDocument(head) : head;
  for (std::size_t i = 0; i < catalogue.parsers.size(); ++i) {
    const Signature& signature = catalogue.parsers[i]->signature();
    if (signature.reads != Reads::kLines &&
        signature.IsIn(signature.reads == Reads::kJson ? leading : head))
      return read_by(i);
  }
  if (any_reads_lines && !is_json) return {kLines};
  std::string refusal = RefusalOf(head, catalogue);
  if (!refusal.empty()) return {kRefused, 0, std::move(refusal)};
  return any_reads_lines ? Recognition{kLines} : read_by(0);  // It was named with -p.
}

}  // namespace batchtime
