// What the formats for people share: a table with its figures already rounded and worded.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "render/figures.h"
#include "report/document.h"

namespace batchtime {

/// A grid as people read it: rounded, with units, and without the columns that say nothing.
/// Its text is not escaped yet.
struct Sheet {
  struct Cell {
    std::string text;
    std::string full = {};             ///< The whole text, if it was shortened.
    std::optional<double> value = {};  ///< In base units.
  };
  struct Column {
    std::string name;
    bool numeric = false;
    bool has_bar = false;
  };
  struct Line {
    std::vector<Cell> cells;
    bool is_total = false;
  };

  std::string title;
  std::string caption;  ///< What all lines share.
  std::vector<Column> columns;
  std::vector<Line> lines;
  std::vector<std::string> notes;
};

/// Grids with nothing to say are left out. Each sheet has at most `most_lines` lines.
std::vector<Sheet> SheetsOf(const Document& document, const FigureWriter& figures,
                            std::size_t most_lines);

/// The heading, marked if the report is partial.
std::string HeadingOf(const Document& document);

}  // namespace batchtime
