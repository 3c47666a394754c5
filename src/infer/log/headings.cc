#include "infer/log/headings.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "number/timestamp.h"

namespace batchtime::infer {
namespace {

constexpr std::size_t kFewestColumns = 3;

/// The bytes of the blanks and borders that `text` starts with.
std::size_t GapSize(std::string_view text) {
  Cursor cursor(text);
  const auto take = [&](std::string_view border) { return cursor.Take(border); };
  while (!cursor.TakeAny(" \t").empty() || std::ranges::any_of(kCellBorders, take)) {
  }
  return text.size() - cursor.rest().size();
}

/// With `joins_words`, a single blank is part of a cell, as in `Train Loss`.
std::vector<std::string_view> CellsOf(std::string_view text, bool joins_words) {
  std::vector<std::string_view> cells;
  for (std::size_t at = GapSize(text); at < text.size();) {
    std::size_t end = at;
    while (end < text.size() && GapSize(text.substr(end)) == 0) ++end;
    const std::string_view word = text.substr(at, end - at);
    if (joins_words && !cells.empty() && cells.back().end() + 1 == word.begin() &&
        text[at - 1] == ' ') {
      cells.back() = {cells.back().begin(), word.end()};
    } else {
      cells.push_back(word);
    }
    at = end + GapSize(text.substr(end));
  }
  return cells;
}

/// Of headings that are more or fewer than the cells, only the first is sure of its place.
void NameByLooseHeadings(Family& family) {
  family.senses |= sense::kEpoch | sense::kScore;
  Number& first = family.columns[0].first;
  const std::string_view heading = CellsOf(family.loose_headings, false)[0];
  if (SensesOf(heading) != sense::kEpoch || HasAny(SensesOf(family.loose_headings), sense::kStep) ||
      first.form != Form::kInteger)
    return;
  first.key = heading;
  first.name = NameOf(heading, "");
}

}  // namespace

std::vector<std::string_view> HeadingsFor(const Line& row, std::string_view above) {
  const auto is_bare = [](const Number& number) {
    return GapSize(number.before) == number.before.size();
  };
  if (row.bar || row.numbers.size() < kFewestColumns) return {};
  // A logger puts the same before the headings as before each row.
  const bool stamped = row.numbers[0].form == Form::kTimestamp;
  const std::size_t first = stamped ? 1 : 0;
  if (stamped) {
    const std::optional<FoundTimestamp> stamp = FindTimestamp(above);
    const std::string_view logger = Trim(row.numbers[1].before);
    above = stamp ? Trim({stamp->text.end(), above.end()}) : "";
    if (!above.starts_with(logger)) return {};
    above.remove_prefix(logger.size());
  }
  if (!std::ranges::all_of(std::span(row.numbers).subspan(2 * first), is_bare) ||
      !HasAny(SensesOf(above), sense::kLoss | sense::kEpoch))
    return {};
  for (const bool joins_words : {true, false}) {
    std::vector<std::string_view> cells = CellsOf(above, joins_words);
    const bool has_values =
        std::ranges::any_of(cells, [](std::string_view cell) { return IsDigit(cell[0]); });
    cells.insert(cells.begin(), first, "");
    if (cells.size() == row.numbers.size() && !has_values) return cells;
  }
  return {};
}

bool IsBareRow(const Line& line) {
  const auto is_bare = [](const Number& number) { return number.key.empty(); };
  return !line.bar &&
         std::cmp_greater(std::ranges::count_if(line.numbers, is_bare), kFewestColumns);
}

bool HeadsColumnsOfTraining(std::string_view text) {
  const Senses senses = SensesOf(text);
  if (!HasAny(senses, sense::kEpoch) || !HasAny(senses, sense::kStep | sense::kLoss)) return false;
  Line heading;
  CutLine(text, heading);
  const auto is_stamp = [](const Number& number) { return number.form == Form::kTimestamp; };
  return std::ranges::all_of(heading.numbers, is_stamp) &&
         CellsOf(text, true).size() > kFewestColumns;
}

void NameByHeadings(Family& family) {
  if (!family.loose_headings.empty()) NameByLooseHeadings(family);
  if (family.headings.size() != family.columns.size()) family.headings.clear();
  for (std::size_t i = 0; i < family.headings.size(); ++i) {
    Number& first = family.columns[i].first;
    first.key = family.headings[i];
    first.name = NameOf(first.key, "");
    if (first.form == Form::kDuration) first.name.quantity = Quantity::kTime;
    family.senses |= first.name.senses;
  }
}

}  // namespace batchtime::infer
