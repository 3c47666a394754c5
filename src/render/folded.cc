// Folded stacks, as flamegraph.pl and speedscope read them: `outer;inner 1234` on each line.

#include "render/render.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

/// The frames are the keys that were asked for, and any others that differ between rows.
std::vector<std::size_t> FrameColumns(const Grid& grid) {
  std::vector<bool> is_frame(grid.label_columns.size());
  Grid::Line room;
  const RowKey first = grid.LineAt(0, room).labels;
  for (std::size_t index = 1; index < grid.size(); ++index) {
    const RowKey& labels = grid.LineAt(index, room).labels;
    for (std::size_t column = 0; column < first.size(); ++column) {
      if (labels[column] != first[column]) is_frame[column] = true;
    }
  }
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < first.size(); ++column) {
    const Grid::LabelColumn& key = grid.label_columns[column];
    if (is_frame[column] || (!key.hide_if_constant && key.name != "metric"))
      columns.push_back(column);
  }
  return columns;
}

/// The label `stack` is already folded.
void AppendFrame(std::string& stack, std::string_view key, Symbol label) {
  if (!label) return;
  if (!stack.empty()) stack += ';';
  if (label.is_number() && key != "stack") stack.append(key).append("=");
  for (const char c : label.str()) {
    const bool control = static_cast<unsigned char>(c) < ' ' || c == '\x7F';
    stack += control ? ' ' : c == ';' && key != "stack" ? ':' : c;
  }
}

}  // namespace

void WriteFolded(const Document& document, const FigureWriter& figures, const Outlet& outlet) {
  for (const Grid& grid : document.grids) {
    if (grid.size() == 0) continue;
    const std::vector<std::size_t> columns = FrameColumns(grid);
    Grid::Line room;
    for (std::size_t index = 0; index < grid.size(); ++index) {
      const Grid::Line& line = grid.LineAt(index, room);
      const Unit* unit = figures.ChosenUnit(line.dimension);
      const Decimal usual(1, line.dimension == dimension::kTime ? -9 : 0);
      const Decimal weight = line.figures[0]
                                 .value_or(Decimal())
                                 .DividedBy(unit != nullptr ? unit->scale : usual)
                                 .WithDecimals(0);
      if (weight <= Decimal()) continue;
      std::string stack = document.has_sections ? grid.name : "";
      for (const std::size_t column : columns)
        AppendFrame(stack, grid.label_columns[column].name, line.labels[column]);
      // flamegraph.pl would take a number at the end of a name for the weight of a second profile.
      const std::size_t before_number = stack.find_last_not_of("0123456789.");
      if (before_number != std::string::npos && stack[before_number] == ' ')
        stack[before_number] = '_';
      outlet.write((stack.empty() ? "all" : stack) + " " + weight.ToFixed() + "\n");
    }
  }
}

}  // namespace batchtime
