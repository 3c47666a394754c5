#include "extract/table/column_guess.h"

#include <algorithm>

#include "base/spelling.h"
#include "base/text.h"
#include "extract/table/heading.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

std::vector<Field> GuessColumn(std::string_view text, const SampleRows& sample, std::size_t column,
                               const Needs& needs) {
  // The query may spell a column as it stands in the file, as an identifier, or without its unit.
  const std::array spellings = {Symbol(text), Symbol(ToIdentifier(text))};
  const Symbol name = spellings[1];
  const bool numbers = MostCells(sample.rows, column, IsNumberCell);
  if (name == key::kBatch) {
    return {numbers ? Field{name, FieldType::kInteger, {}}
                    : Field{Symbol("batch_name"), FieldType::kText, {}}};
  }
  const auto* as_key =
      std::ranges::find_if(spellings, [&](Symbol spelling) { return needs.NamesKey(spelling); });
  const Field label{as_key != spellings.end() ? *as_key : name, FieldType::kText, {}};
  const bool durations = !numbers && MostCells(sample.rows, column, IsDurationCell);
  if (key::IsPartition(name) || name == key::kEpoch || (!numbers && !durations)) return {label};

  Heading heading = ReadHeading(text);
  if (durations) heading.unit = FindUnit("s");
  if (!heading.unit && !sample.units.empty()) heading.unit = UnitInCell(sample.units[column]);
  Field metric{Symbol(ToIdentifier(heading.name)),
               durations ? FieldType::kDuration : FieldType::kNumber,
               heading.unit.value_or(Unit())};
  for (const Symbol spelling : spellings) {
    if (needs.NamesMetric(spelling)) metric.name = spelling;
  }
  if (as_key == spellings.end()) return {metric};
  if (needs.NamesMetric(metric.name)) return {label, metric};
  return {label};
}

/// `time_unit` holds the unit of the columns with `time` in their names, or else of the one before
/// it. `unit` alone is for all that are not counts.
void TieToUnitColumn(std::vector<std::vector<Field>>& fields, const FieldTexts& headings,
                     const SampleRows& sample) {
  const auto is_unit = [](std::string_view cell) { return FindUnit(cell).has_value(); };
  const auto holds_units = [&](std::size_t column) {
    const std::string name = ToIdentifier(headings[column]);
    return name == "unit" ||
           ((name.ends_with("unit") || name.ends_with("units")) &&
            !fields[column].back().is_metric() && MostCells(sample.rows, column, is_unit));
  };
  std::size_t units = 0;
  while (units < headings.size() && !holds_units(units)) ++units;
  if (units == headings.size()) return;
  std::string stem = ToIdentifier(headings[units]);
  stem = ToIdentifier(stem.substr(0, stem.rfind("unit")));
  if (fields[units].front().name != key::kUnit) {
    fields[units].push_back({key::kUnit, FieldType::kText, {}});
  }

  const auto is_meant = [&](std::size_t column) {
    return fields[column].back().is_metric() && !IsCountHeading(headings[column]) &&
           ToIdentifier(headings[column]).find(stem) != std::string::npos;
  };
  bool any = false;
  for (std::size_t column = 0; column < fields.size(); ++column) {
    fields[column].back().takes_row_unit = is_meant(column);
    any |= is_meant(column);
  }
  if (!any && units > 0) fields[units - 1].back().takes_row_unit = true;
}

}  // namespace

std::vector<std::vector<Field>> GuessFields(const FieldTexts& headings, const SampleRows& sample,
                                            const Needs& needs) {
  std::vector<std::vector<Field>> fields;
  for (std::size_t column = 0; column < headings.size(); ++column)
    fields.push_back(GuessColumn(Unquote(headings[column], Quoting::kCsv), sample, column, needs));
  TieToUnitColumn(fields, headings, sample);
  return fields;
}

}  // namespace batchtime
