#pragma once

#include <string_view>
#include <vector>

#include "extract/table/sample_rows.h"
#include "pattern/field.h"
#include "query/query.h"

// Chooses the fields of the columns that a parser reads as `auto`.
namespace batchtime {

/// The fields of each column. Numbers are a metric, with the unit of their heading or of a column
/// of units. Text is a label, and so are numbers that the query groups or selects by; a column has
/// both fields if the query also asks for it as a metric.
std::vector<std::vector<Field>> GuessFields(const FieldTexts& headings, const SampleRows& sample,
                                            const Needs& needs);

}  // namespace batchtime
