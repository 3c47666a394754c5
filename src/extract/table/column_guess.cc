#include "extract/table/column_guess.h"

#include <algorithm>

#include "base/spelling.h"
#include "base/text.h"
#include "extract/table/delimited.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

bool IsNumberCell(std::string_view cell) {
  const NumeralFault fault = ReadNumber(cell, DecimalMark::kEither).fault;
  return fault != NumeralFault::kAbsent && fault != NumeralFault::kMalformed;
}

bool IsDurationCell(std::string_view cell) { return ReadDuration(cell, DecimalMark::kEither).ok(); }

/// Whether `test` holds for at least half of the cells that have a value.
bool MostCells(const SampleRows& rows, std::size_t column, bool (*test)(std::string_view)) {
  std::size_t filled = 0;
  std::size_t passed = 0;
  for (const FieldTexts& row : rows) {
    filled += ReadNumber(row[column], DecimalMark::kEither).fault == NumeralFault::kAbsent ? 0 : 1;
    passed += test(row[column]) ? 1 : 0;
  }
  return 2 * passed >= filled;
}

/// Takes a unit off the end of the heading.
std::optional<Unit> TakeUnit(std::string_view& heading) {
  const bool bracketed = heading.ends_with(')') || heading.ends_with(']');
  const std::size_t start = heading.find_last_of(bracketed ? "([" : "_ ");
  if (start == 0 || start == std::string_view::npos) return std::nullopt;
  const std::string_view spelling =
      Trim(heading.substr(start + 1, heading.size() - start - (bracketed ? 2 : 1)));
  // `time_min` is a minimum, `image_h` a height, and `items_per_s` no time.
  const std::string lower = ToLower(spelling);
  if (!bracketed && (lower == "min" || lower == "h" || lower == "count" ||
                     ToIdentifier(heading.substr(0, start)).ends_with("per"))) {
    return std::nullopt;
  }
  std::optional<Unit> unit = FindUnit(spelling);
  if (!unit && FindTimeScale(lower) != nullptr) unit = FindUnit(lower);
  if (unit) heading = heading.substr(0, start);
  return unit;
}

std::optional<Unit> UnitInCell(std::string_view cell) {
  const bool bracketed = cell.size() > 2 && (cell.front() == '(' || cell.front() == '[');
  return cell.empty() ? std::nullopt : FindUnit(bracketed ? cell.substr(1, cell.size() - 2) : cell);
}

}  // namespace

SampleRows TakeSampleRows(std::string_view following, char separator, std::size_t cells) {
  constexpr std::size_t kMostRows = 200;
  SampleRows rows;
  for (const std::string_view line : SplitKeepingBlanks(following, "\r\n")) {
    FieldTexts row;
    if (!SplitCells(line, separator, row)) continue;
    while (row.size() > cells && row.back().empty()) row.pop_back();
    if (row.size() == cells && !std::ranges::all_of(row, &std::string_view::empty)) {
      rows.push_back(std::move(row));
    }
    if (rows.size() == kMostRows) break;
  }
  return rows;
}

FieldTexts TakeUnitRow(SampleRows& rows) {
  if (rows.size() < 2) return {};
  bool has_unit = false;
  for (std::size_t column = 0; column < rows[0].size(); ++column) {
    const std::string_view cell = rows[0][column];
    const bool over_number = IsNumberCell(rows[1][column]);
    // Over a column of text, a word makes it the header under a title.
    const bool word =
        std::ranges::any_of(cell, IsAlphanumeric) && !ToLower(cell).starts_with("unit");
    if (IsNumberCell(cell) || (word && !over_number)) return {};
    has_unit |= over_number && UnitInCell(cell).has_value();
  }
  if (!has_unit) return {};
  FieldTexts units = std::move(rows.front());
  rows.erase(rows.begin());
  return units;
}

bool IsHeaderOf(const FieldTexts& headings, const SampleRows& rows) {
  const auto has_number = [](const FieldTexts& row) {
    return std::ranges::any_of(row, IsNumberCell) || std::ranges::any_of(row, IsDurationCell);
  };
  const auto named = std::ranges::count_if(headings, [](std::string_view heading) {
    return !heading.empty() && !IsNumberCell(heading);
  });
  return !rows.empty() && has_number(rows.front()) && !IsNumberCell(headings.front()) &&
         named >= std::min<std::ptrdiff_t>(2, std::ssize(headings) - (headings[0].empty() ? 1 : 0));
}

DecimalMark GuessDecimalMark(const SampleRows& rows) {
  bool point = false;
  bool comma = false;
  for (const FieldTexts& row : rows) {
    for (const std::string_view cell : row) {
      const bool with_point = ReadNumber(cell, DecimalMark::kPoint).ok();
      const bool with_comma = ReadNumber(cell, DecimalMark::kComma).ok();
      point |= with_point && !with_comma;
      comma |= with_comma && !with_point;
    }
  }
  if (point == comma) return DecimalMark::kEither;
  return point ? DecimalMark::kPoint : DecimalMark::kComma;
}

Field GuessField(std::string_view heading, std::string_view unit_cell, const SampleRows& rows,
                 std::size_t column, const Needs& needs) {
  // The query may spell a column as it stands in the file, as an identifier, or without its unit.
  const std::array spellings = {Symbol(heading), Symbol(ToIdentifier(heading))};
  const Symbol name = spellings[1];
  const bool numbers = MostCells(rows, column, IsNumberCell);
  if (name == key::kBatch) {
    return numbers ? Field{name, FieldType::kInteger, {}}
                   : Field{Symbol("batch_name"), FieldType::kText, {}};
  }
  for (const Symbol spelling : spellings) {
    if (needs.NamesKey(spelling)) return {spelling, FieldType::kText, {}};
  }
  const bool durations = !numbers && MostCells(rows, column, IsDurationCell);
  if (key::IsPartition(name) || name == key::kEpoch || (!numbers && !durations)) {
    return {name, FieldType::kText, {}};
  }

  std::optional<Unit> unit = durations ? FindUnit("s") : TakeUnit(heading);
  if (!unit) unit = UnitInCell(unit_cell);
  Field field{Symbol(ToIdentifier(heading)), durations ? FieldType::kDuration : FieldType::kNumber,
              unit.value_or(Unit())};
  for (const Symbol spelling : spellings) {
    if (needs.NamesMetric(spelling)) field.name = spelling;
  }
  return field;
}

}  // namespace batchtime
