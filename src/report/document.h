#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "report/rows/rows.h"
#include "sample/diagnostics.h"

// What every command produces and every output format renders.
namespace batchtime {

/// Programs get every row in long form. People get pivots, totals and a summary of many ranks,
/// and on a page also charts.
enum class Audience : std::uint8_t { kPrograms, kPeople, kPage };

/// A table whose columns are labels, then perhaps a unit, then figures, then remarks.
struct Grid {
  struct LabelColumn {
    std::string name;
    bool hide_if_constant = false;
  };
  struct FigureColumn {
    enum class Style : std::uint8_t { kPlain, kBar, kChange, kPercentChange };
    std::string name;
    std::optional<Symbol> dimension = {};  ///< Otherwise the row's.
    Style style = Style::kPlain;
    std::string scale_group = {};  ///< Columns of one group are shown in the same unit.
    bool names_unit = false;       ///< CSV gives its unit in a further column, NAME_unit.
  };
  struct Line {
    RowKey labels;
    Symbol dimension = {};
    std::vector<Figure> figures = {};
    boost::container::small_vector<Symbol, 1> remarks = {};
    bool is_total = false;
  };

  std::string name;
  std::string title;
  std::vector<LabelColumn> label_columns;
  bool has_unit = true;
  std::vector<FigureColumn> figure_columns;
  std::vector<std::string> remark_columns;
  std::vector<Line> lines;
  /// Programs read each line once, so theirs may be made only when they are written, on any thread.
  struct {
    std::size_t count = 0;
    std::function<void(std::size_t, Line&)> make;
  } lazy_lines;
  std::vector<std::string> notes;  ///< Sentences under the table.
  bool has_long_times = false;     ///< People may get them in minutes or hours.

  std::size_t size() const { return lines.size() + lazy_lines.count; }
  /// Made in `room` if need be.
  const Line& LineAt(std::size_t index, Line& room) const {
    if (index < lines.size()) return lines[index];
    lazy_lines.make(index - lines.size(), room);
    return room;
  }
};

struct Chart {
  enum class Kind : std::uint8_t {
    kStacked,
    kLines,
    kBars,
    kGroupedBars,
    kScaling,
    kTrend,
    kHeat,
    kTimeline
  };
  struct Series {
    std::string name;
    std::vector<std::optional<double>> values;  ///< In base units, one for each position.
    bool is_outline = false;                    ///< Drawn over a stack, not as a part of it.
  };

  Kind kind;
  std::string title;
  Symbol dimension;
  std::string value_axis;
  std::string position_axis;
  std::vector<std::string> positions = {};
  std::vector<Series> series = {};
  std::vector<std::pair<std::size_t, std::string>> marks = {};  ///< Lines where positions begin.
};

struct Document {
  struct Sentence {
    std::string text;
    std::string command = {};  ///< One that shows more.
  };

  std::string heading;
  std::vector<std::string> how_read;  ///< Lines under the heading, on how the input was read.
  std::vector<Sentence> opening;      ///< The answer, which people get before the tables.
  bool has_sections = false;          ///< Then CSV names the section of each row.
  std::vector<Grid> grids;
  /// What stands out. People get these after the tables, without those of the opening.
  std::vector<std::string> findings;
  std::vector<Chart> charts;
  Diagnostics diagnostics;
};

inline const Symbol kExactBasis("exact");
inline const Symbol kEstimatedBasis("estimated");
inline Symbol BasisOf(bool estimated) { return estimated ? kEstimatedBasis : kExactBasis; }

}  // namespace batchtime
