#pragma once

#include <string_view>
#include <vector>

#include "extract/fields/field_reader.h"
#include "pattern/field.h"
#include "query/query.h"

// What the first rows tell about a table whose columns no parser describes.
namespace batchtime {

using SampleRows = std::vector<FieldTexts>;

/// The next rows in `following` that have `cells` cells.
SampleRows TakeSampleRows(std::string_view following, char separator, std::size_t cells);

/// Takes the first row away if it holds the units of the others; otherwise empty.
FieldTexts TakeUnitRow(SampleRows& rows);

/// Whether `headings` is the header of `rows`, and not a title or a row itself.
bool IsHeaderOf(const FieldTexts& headings, const SampleRows& rows);

/// The mark that the numbers leave no doubt about, or kEither.
DecimalMark GuessDecimalMark(const SampleRows& rows);

/// A metric for a column of numbers, with the unit from `time_ms`, `time (ms)` or `unit_cell`; a
/// label for any other column, and for one that the query groups or selects by.
Field GuessField(std::string_view heading, std::string_view unit_cell, const SampleRows& rows,
                 std::size_t column, const Needs& needs);

}  // namespace batchtime
