#include "extract/document_finder.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/json_extent.h"
#include "base/json_text.h"
#include "base/text.h"
#include "extract/fields/clean_text.h"

namespace batchtime {
namespace {

constexpr Problem kDamagedDocument{"damaged_document", ""};

/// After so many that no parser reads, it is a log of JSON lines. Judging each would take longer
/// than reading it, so only a document of several lines is then looked for.
constexpr int kManyForeignDocuments = 1000;

bool ReadsDocuments(const std::shared_ptr<const KnownParser>& known) {
  return known->signature().reads == Reads::kJson;
}

/// A document that was cut off must not swallow the log after it.
bool MayBeJson(std::string_view line) {
  if (line.empty() || IsBlank(line[0]) || EndsLine(line[0])) return true;
  if (line[0] == '[') return line.size() == 1 || !IsAlphanumeric(line[1]);
  return std::string_view(R"("{}],)").find(line[0]) != std::string_view::npos;
}

/// The length of the line, or of its part up to where `depth` comes to zero.
std::size_t FollowBrackets(std::string_view line, int& depth) {
  bool quoted = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (c == '"') quoted = !quoted;
    if (quoted) {
      i += c == '\\' ? 1 : 0;
    } else if (c == '{' || c == '[') {
      ++depth;
    } else if ((c == '}' || c == ']') && --depth == 0) {
      return i + 1;
    }
  }
  return line.size();
}

/// Where the bracket stands that `text` ends with, white space aside; npos if it ends otherwise.
std::size_t FinalBracket(std::string_view text) {
  const std::size_t last = text.find_last_not_of(kJsonSpace);
  return last != std::string_view::npos && text[last] == '[' ? last : std::string_view::npos;
}

}  // namespace

DocumentFinder::DocumentFinder(const Catalogue& catalogue, Symbol source, Diagnostics& diagnostics)
    : catalogue_(catalogue),
      source_(source),
      diagnostics_(diagnostics),
      any_reads_documents_(std::ranges::any_of(catalogue.parsers, ReadsDocuments)) {}

std::size_t DocumentFinder::FindStart(std::string_view text) const {
  for (std::size_t at = 0; (at = text.find('{', at)) != std::string_view::npos; ++at) {
    const std::size_t bracket = FinalBracket(text.substr(0, at));
    const auto* next = std::ranges::find_if_not(text.substr(at + 1), IsBlank);
    const bool spans_lines = next == text.end() || EndsLine(*next) ||
                             (bracket != std::string_view::npos && EndsLine(text[bracket + 1]));
    if (spans_lines || (*next == '"' && foreign_documents_ < kManyForeignDocuments))
      return std::min(at, bracket);
  }
  return FinalBracket(text);  // Its first object may be in the next chunk.
}

void DocumentFinder::Take(std::string_view text, std::int64_t first_line) {
  const char* counted = text.begin();
  while (any_reads_documents_ && !text.empty()) {
    if (!open_) {
      const std::size_t start = FindStart(text);
      if (start == std::string_view::npos) return;
      text.remove_prefix(start);
      first_line += CountByte({std::exchange(counted, text.begin()), text.begin()}, '\n');
      open_.emplace(Open{first_line});
    }
    Continue(text);
  }
}

void DocumentFinder::Continue(std::string_view& text) {
  while (open_ && !text.empty()) {
    if (open_->depth > 0 && !MayBeJson(text)) return Close();
    const auto end = static_cast<std::size_t>(std::ranges::find_if(text, EndsLine) - text.begin());
    const std::size_t size = FollowBrackets(text.substr(0, end + 1), open_->depth);
    if (!open_->judged || open_->parser) open_->text += text.substr(0, size);
    text.remove_prefix(size);
    if (open_->text.size() >= kSignatureReach) Judge();
    if (open_->text.size() > kMaxDocumentSize) {
      throw Error(fmt::format("{}: a JSON document is larger than the limit of {} MiB",
                              Place{source_, open_->line}.str(), kMaxDocumentSize >> 20));
    }
    if (open_->depth == 0) Close();
  }
}

void DocumentFinder::Judge() {
  if (std::exchange(open_->judged, true)) return;
  const std::string_view head = std::string_view(open_->text).substr(0, kSignatureReach);
  for (std::size_t i = 0; i < catalogue_.parsers.size() && !open_->parser; ++i) {
    const auto& known = catalogue_.parsers[i];
    if (ReadsDocuments(known) && known->signature().IsIn(head)) open_->parser = i;
  }
}

void DocumentFinder::Close() {
  Judge();
  const Open document = *std::exchange(open_, std::nullopt);
  if (!document.parser) {
    const bool one_line = document.depth == 0 && std::ranges::none_of(document.text, EndsLine);
    if (one_line && foreign_documents_ < kManyForeignDocuments) ++foreign_documents_;
    return;
  }
  std::string cause = "it is cut off";
  if (document.depth == 0) {
    const auto fault = JsonTree().Parse(document.text);
    if (!fault) {
      documents_[*document.parser] += document.text;
      return;
    }
    cause = fault->cause;
  }
  diagnostics_.Add(
      kDamagedDocument, {source_, document.line},
      fmt::format("left out a JSON document of {}: {}",
                  catalogue_.parsers[*document.parser]->signature().name.str(), cause));
}

std::map<std::size_t, std::string> DocumentFinder::Finish() {
  if (open_) Close();
  return std::move(documents_);
}

}  // namespace batchtime
