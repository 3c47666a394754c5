// Finds the tables with a header among the lines of a text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "extract/fields/prefix.h"
#include "infer/table/found_table.h"

namespace batchtime::infer::table {

/// Owns the text that its tables point into.
class TextTables {
 public:
  /// Only the first `header_lines` lines are tried as headers. In a log that `has_reading`
  /// already, a line with a timestamp is not.
  TextTables(std::string_view sample, const Prefix& prefix, std::size_t header_lines,
             bool has_reading);
  TextTables(const TextTables&) = delete;
  TextTables& operator=(const TextTables&) = delete;

  const std::vector<FoundTable>& tables() const { return tables_; }
  const FieldTexts& bare_lines() const { return bare_lines_; }

 private:
  std::string whole_;
  std::string bare_;  // The same, with blanks in place of launchers' and loggers' prefixes.
  FieldTexts bare_lines_;
  std::vector<FoundTable> tables_;
};

}  // namespace batchtime::infer::table
