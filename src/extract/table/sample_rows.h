#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "extract/fields/field_reader.h"

// The first rows under a delimited header, and what they tell of the table as a whole.
namespace batchtime {

struct SampleRows {
  std::vector<FieldTexts> rows;  ///< Each has one cell for each heading.
  FieldTexts units;              ///< The row of units under the header; empty without one.
  bool too_long = false;         ///< Whether the rows had more cells than there were headings.
};

/// Samples the lines in `following`. If the rows have a last cell or, as R writes them, a first
/// that has no heading, an empty heading is added for it.
SampleRows TakeSampleRows(std::string_view following, char separator, FieldTexts& headings,
                          std::size_t most_rows = 200);

/// Whether `headings` is the header of the rows, and not a title or a row itself.
bool IsHeaderOf(const FieldTexts& headings, const SampleRows& sample);

/// The mark that the numbers leave no doubt about, or kEither.
DecimalMark GuessDecimalMark(const std::vector<FieldTexts>& rows);

bool IsNumberCell(std::string_view cell);
bool IsDurationCell(std::string_view cell);
inline bool IsValueCell(std::string_view cell) {
  return IsNumberCell(cell) || IsDurationCell(cell);
}

/// Whether `test` holds for at least half of the column's cells that have a value. A word such as
/// `OOM` or `failed` is none.
bool MostCells(const std::vector<FieldTexts>& rows, std::size_t column,
               bool (*test)(std::string_view));

/// Whether the column has numbers or durations, and mostly those.
bool HoldsValues(const std::vector<FieldTexts>& rows, std::size_t column);

}  // namespace batchtime
