// Finds arrays of records in JSON, and JSON lines, and presents them as tables.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "infer/table/found_table.h"

namespace batchtime::infer::table {

/// Owns the text that its tables point into.
class JsonTables {
 public:
  /// `sample` may end inside a document. There are no tables unless it starts with one.
  explicit JsonTables(std::string_view sample);
  JsonTables(const JsonTables&) = delete;
  JsonTables& operator=(const JsonTables&) = delete;

  const std::vector<FoundTable>& tables() const { return tables_; }

 private:
  std::string text_;
  std::vector<FoundTable> tables_;
};

}  // namespace batchtime::infer::table
