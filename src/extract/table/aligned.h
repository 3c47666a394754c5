#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "extract/fields/field_reader.h"

// Reads the rows of a table whose cells are set apart by blanks.
namespace batchtime {

struct RowWord {
  std::string_view text;
  bool after_gap;  ///< First, or after more than one blank, a tab or a box-drawing bar.
};

/// Appends the words of a line.
void SplitWords(std::string_view line, std::vector<RowWord>& words);

/// The text from the start of one word to the end of a later one.
inline std::string_view Spanning(const RowWord& first, const RowWord& last) {
  return {first.text.begin(), last.text.end()};
}

/// Whether the line only draws, as `-----+----` does.
bool IsRuler(std::string_view line);

struct AlignedColumn {
  std::string heading;
  std::ptrdiff_t start = 0;  ///< Where the heading starts and ends in the header.
  std::ptrdiff_t end = 0;
  std::optional<Field> field = {};
  bool read = false;
  /// A pattern for its cells. Without it they are values of the field's type, or single words.
  std::optional<std::string> cell = {};
};

/// A row with too few cells is read too, if those that it has stand under their headings.
std::unique_ptr<FieldReader> MakeAlignedReader(std::vector<AlignedColumn> columns);

}  // namespace batchtime
