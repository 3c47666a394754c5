#include "extract/table/heading.h"

#include <algorithm>

#include "base/spelling.h"
#include "base/text.h"
#include "pattern/regex.h"

namespace batchtime {
namespace {

std::optional<Unit> UnitInAnyCase(std::string_view spelling) {
  if (std::optional<Unit> unit = FindUnit(spelling)) return unit;
  const std::string lower = ToLower(spelling);
  return FindTimeScale(lower) != nullptr ? FindUnit(lower) : std::nullopt;
}

/// Whether a unit after these words would be what they are divided by.
bool NamesWork(std::string_view words) {
  static const Regex kWork(
      "(?:^|_)(?:per|tok|toks|tokens|it|its|iters|steps|samples|img|imgs|images|items|frames|ops|"
      "req|requests|queries|rows|seq|[kmgt]i?b|bytes|[gt]?flop)$");
  return kWork.Matches(ToIdentifier(words));
}

/// Where a last word starts that may be a unit: after a separator, or at a capital.
std::size_t StartOfLastWord(std::string_view text) {
  std::size_t start = text.size();
  while (start > 0 && std::string_view("_ /.-,").find(text[start - 1]) == std::string_view::npos)
    --start;
  if (UnitInAnyCase(text.substr(start))) return start;
  for (std::size_t at = text.size(); at > start + 1; --at) {
    if (!IsUpper(text[at - 1]) || !IsLower(text[at - 2])) continue;
    const bool is_time = FindTimeScale(ToLower(text.substr(at - 1))) != nullptr;
    return is_time && at < text.size() ? at - 1 : start;
  }
  return start;
}

}  // namespace

Heading ReadHeading(std::string_view heading) {
  std::string_view text = heading;
  if (text.ends_with(')') || text.ends_with(']')) {
    const std::size_t open = text.find_last_of("([");
    if (open == std::string_view::npos) return {heading, {}};
    text = Trim(text.substr(open + 1, text.size() - open - 2));
    const std::string_view before = Trim(heading.substr(0, open));
    if (!before.empty()) {
      const std::optional<Unit> unit =
          UnitInAnyCase(text.starts_with("in ") ? text.substr(3) : text);
      return {unit ? before : heading, unit};
    }
  }
  const std::size_t space = text.find_last_of("_ ");
  const bool ratio = space != std::string_view::npos && FindUnit(text.substr(space + 1));
  const std::size_t start = ratio ? space + 1 : StartOfLastWord(text);
  const std::string word = ToLower(text.substr(start));
  const std::optional<Unit> unit = UnitInAnyCase(text.substr(start));
  const bool divides = word == "s" || word == "sec" || word == "second" ||
                       ToIdentifier(text.substr(0, start)).ends_with("per");
  if (!unit || word == "min" || word == "h" || word == "count" ||
      (start == 0 && (word.size() < 2 || unit->dimension != "s")) ||
      (divides && NamesWork(text.substr(0, start))))
    return {heading, {}};
  return {start == 0 ? text : text.substr(0, start), unit};
}

std::optional<Unit> UnitInCell(std::string_view cell) {
  const bool bracketed = cell.size() > 2 && (cell.front() == '(' || cell.front() == '[');
  if (bracketed) cell = cell.substr(1, cell.size() - 2);
  return cell.empty() ? std::nullopt : UnitInAnyCase(cell);
}

bool IsCountHeading(std::string_view heading) {
  static const Regex kCount(
      "^(?:(?:n|no|nr|num|number|of|total|call|hit|op|exec|run|kernel|node)_?)*(?:calls|counts?|"
      "cnt|instances|invocations|launches|hits|iterations|iters|occurrences|executions|runs|reps|"
      "times_called|called_times|called)$");
  return kCount.Matches(ToIdentifier(heading));
}

}  // namespace batchtime
