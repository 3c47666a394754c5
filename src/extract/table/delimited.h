#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "extract/fields/field_reader.h"

// Reads the rows of a table whose cells are set apart by a comma, semicolon, tab or bar.
namespace batchtime {

inline constexpr std::string_view kCellSeparators = "\t;,|";

/// Appends the cells of a CSV line, without blanks and quotes around them. False if a quote is
/// left open or is followed by text.
bool SplitCells(std::string_view line, char separator, FieldTexts& cells);

/// Whether a line under a header is the header of a file that was joined to it.
bool IsAnotherHeader(const FieldTexts& cells, std::string_view first_heading);

struct DelimitedColumn {
  /// Which labels in this column make a row a summary of the others.
  enum class Summaries : std::uint8_t { kNone, kTotals, kTotalsAndStatistics };

  bool may_be_left_out = false;  ///< Rows may lack this cell altogether.
  bool is_label = false;
  Summaries summaries = Summaries::kNone;
};

struct DelimitedTable {
  std::string header;
  std::string first_heading;
  std::vector<std::string> units;  ///< The row under the header, if it holds units.
  char separator = ',';
  bool has_prefix = false;  ///< Whether its lines come through a logger or launcher.
  std::vector<DelimitedColumn> columns;
  std::vector<std::size_t> field_columns;  ///< The column of each field.
  /// Whether a last field follows, which has the label of a summary row and is otherwise empty.
  bool marks_summaries = false;
  std::optional<std::size_t> phase_column;  ///< Emptied in a summary, which is a phase of its own.
};

/// A row with another number of cells has no record.
std::unique_ptr<FieldReader> MakeDelimitedReader(DelimitedTable table);

}  // namespace batchtime
