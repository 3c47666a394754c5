#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "extract/fields/field_reader.h"

namespace batchtime {

/// Appends the cells of a CSV line, without blanks and quotes around them. False if a quote is
/// left open or is followed by text.
bool SplitCells(std::string_view line, char separator, FieldTexts& cells);

struct DelimitedColumn {
  bool read = false;
  bool may_be_left_out = false;  ///< Rows may lack this cell altogether.
};

/// Reads the rows under `header` and its row of `units`, if it has one. A row with another number
/// of cells has no record.
std::unique_ptr<RecordReader> MakeDelimitedReader(std::string_view header, const FieldTexts& units,
                                                  char separator,
                                                  std::vector<DelimitedColumn> columns);

}  // namespace batchtime
