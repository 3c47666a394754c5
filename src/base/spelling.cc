#include "base/spelling.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "base/text.h"

namespace batchtime {
namespace {

std::size_t EditDistance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (c == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({row[i] + 1, row[i - 1] + 1, replaced}));
    }
  }
  return row.back();
}

}  // namespace

std::string Excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 90;
  if (text.size() <= kLongest) return fmt::format("'{}'", text);
  std::size_t end = kLongest;
  while (end > 0 && (text[end] & 0xC0) == 0x80) --end;  // Not inside a UTF-8 character.
  return fmt::format("'{}...'", text.substr(0, end));
}

std::string QuoteForShell(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
  return quoted + "'";
}

std::string UnknownName(std::string_view what, std::string_view name,
                        const std::vector<std::string>& valid) {
  std::string suggestion = ".";
  std::size_t nearest = std::min<std::size_t>(name.size() / 2 + 1, 4);
  for (const std::string& candidate : valid) {
    const std::size_t distance = EditDistance(ToLower(name), ToLower(candidate));
    if (distance < nearest) {
      nearest = distance;
      suggestion = fmt::format("; did you mean '{}'?", candidate);
    }
  }
  return fmt::format("unknown {} {}{} Valid: {}", what, Excerpt(name), suggestion,
                     ListNames(valid));
}

std::string ListNames(const std::vector<std::string>& names) {
  constexpr std::ptrdiff_t kMostNames = 80;
  if (names.empty()) return "(none)";
  const auto end = names.begin() + std::min(std::ssize(names), kMostNames);
  return fmt::format("{}{}", fmt::join(names.begin(), end, ", "),
                     end == names.end() ? "" : ", ...");
}

std::vector<std::string> UniqueNames(std::vector<std::string> names) {
  std::set<std::string> taken;
  for (std::string& name : names) {
    const std::string base = name;
    for (int copy = 2; !taken.insert(name).second; ++copy) name = fmt::format("{}_{}", base, copy);
  }
  return names;
}

std::string ToIdentifier(std::string_view text) {
  std::string name;
  for (const char c : ToLower(text)) {
    if (IsAlphanumeric(c) || (c & 0x80) != 0) {
      name += c;
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  if (name.ends_with('_')) name.pop_back();
  return name;
}

}  // namespace batchtime
