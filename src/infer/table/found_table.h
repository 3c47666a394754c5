// A table that was found in the first part of an input, before anything is known of its meaning.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "extract/fields/field_reader.h"

namespace batchtime::infer::table {

/// A table whose header is within so many lines opens its input.
inline constexpr std::int64_t kMostTitleLines = 6;

struct FoundColumn {
  std::string heading;    ///< As the header has it; for JSON, its path within a record.
  std::string caption;    ///< The heading with what the lines above and below it add.
  std::string cell = {};  ///< For aligned tables, the pattern of its cells.
};

/// The views point into the text that was searched.
struct FoundTable {
  enum class Form : std::uint8_t {
    kText,
    kJsonDocument,
    kJsonLines,
    kLines,  ///< Without a header. Each heading is the pattern of the words before its cell.
  };

  Form form = Form::kText;
  char separator = ' ';
  std::int64_t line = 0;  ///< Of the header.
  std::string_view header;
  std::string_view title;  ///< The few lines above the header.
  std::string_view next;   ///< The first line after the rows; empty if the text ends there.
  std::string each;        ///< The path of a document's records.
  std::vector<FoundColumn> columns;
  std::vector<FieldTexts> rows;
  std::string example;   ///< A short input that has such a table, for the test of a drafted parser.
  bool is_tree = false;  ///< Whether some rows are indented under others.
};

}  // namespace batchtime::infer::table
