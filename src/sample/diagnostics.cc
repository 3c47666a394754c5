#include "sample/diagnostics.h"

#include <fmt/format.h>

#include <algorithm>

namespace batchtime {

std::string Place::str() const {
  return line > 0 ? fmt::format("{}:{}", source.str(), line) : source.str();
}

std::string Diagnostic::str() const {
  return fmt::format("{}{}{}{}{}{}", first.str(), first.source ? ": " : "", message,
                     count > 1 ? fmt::format(" (and {} more)", count - 1) : "",
                     remedy.empty() ? "" : ". ", remedy);
}

void Diagnostics::Add(const Problem& problem, Place place, std::string_view message,
                      std::int64_t count) {
  Add({std::string(problem.kind), std::string(message), std::string(problem.remedy), place, count,
       problem.partial});
}

void Diagnostics::Add(const Diagnostic& diagnostic) {
  const auto entry = std::ranges::lower_bound(entries_, diagnostic.kind, {}, &Diagnostic::kind);
  if (entry == entries_.end() || entry->kind != diagnostic.kind) {
    entries_.insert(entry, diagnostic);
    return;
  }
  const std::int64_t count = entry->count + diagnostic.count;
  if (diagnostic.first < entry->first) *entry = diagnostic;
  entry->count = count;
}

void Diagnostics::AddAll(const Diagnostics& more) {
  for (const Diagnostic& diagnostic : more.entries_) Add(diagnostic);
}

bool Diagnostics::partial() const { return std::ranges::any_of(entries_, &Diagnostic::partial); }

}  // namespace batchtime
