#include "render/sheet.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <span>

#include "base/containers.h"
#include "render/short_names.h"
#include "report/insight/phrases.h"
#include "report/rows/ranking.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

constexpr std::size_t kWidestLabel = 72;

/// The magnitudes in a column.
struct Range {
  Decimal smallest;  // Zero aside.
  Decimal largest;

  void Add(const Decimal& magnitude) {
    if (!magnitude.is_zero() && (smallest.is_zero() || magnitude < smallest)) smallest = magnitude;
    largest = std::max(largest, magnitude);
  }
  /// Leans to the smaller unit, as long as the largest figure has at most four digits before the
  /// point.
  Decimal Typical() const {
    return std::clamp(smallest * Decimal(50), largest * Decimal(1, -1), largest);
  }
};

class SheetMaker {
 public:
  SheetMaker(const Grid& grid, const FigureWriter& figures, std::size_t most_lines)
      : grid_(grid),
        figures_(figures),
        lines_(std::span(grid.lines).first(std::min(most_lines, grid.lines.size()))) {}

  Sheet Make() {
    sheet_.title = grid_.title;
    sheet_.notes = grid_.notes;
    if (lines_.size() < grid_.lines.size()) {
      sheet_.notes.push_back(fmt::format("The first {} of {} rows. CSV and JSON have them all.",
                                         lines_.size(), grid_.lines.size()));
    }
    if (lines_.empty()) return sheet_;
    for (const Grid::Line& line : lines_) sheet_.lines.push_back({{}, line.is_total});
    for (std::size_t column = 0; column < grid_.label_columns.size(); ++column) AddLabels(column);
    FindRanges();
    for (std::size_t column = 0; column < grid_.figure_columns.size(); ++column) AddFigures(column);
    for (std::size_t column = 0; column < grid_.remark_columns.size(); ++column) AddRemarks(column);
    sheet_.caption = fmt::format("{}", fmt::join(shared_, ", "));
    return std::move(sheet_);
  }

 private:
  void AddLabels(std::size_t column) {
    const std::string& name = grid_.label_columns[column].name;
    const Symbol first = lines_.front().labels[column];
    const bool constant = std::ranges::all_of(grid_.lines, [&](const Grid::Line& line) {
      return line.labels[column] == first ||
             (line.is_total && !line.labels[column] && &line != &grid_.lines.front());
    });
    if (constant && (!first || grid_.label_columns[column].hide_if_constant)) {
      const bool goes_without_saying =
          !first || name == "source" || name == "parser" || (name == "run" && first.integer() == 1);
      if (!goes_without_saying)
        shared_.push_back(name == "metric" || name == "stat" ? first.str() : SayLabel(name, first));
      return;
    }
    sheet_.columns.push_back({name});
    if (name == key::kSource.text() && !constant) return AddPaths(column);
    std::vector<std::string> full;
    for (const Grid::Line& line : lines_) {
      const Symbol label = line.labels[column];
      full.push_back(label ? SayValue(name, label) : line.is_total ? "" : "-");
    }
    const std::vector<std::string> shown = ShortenedApart(full, kWidestLabel);
    for (std::size_t i = 0; i < lines_.size(); ++i)
      sheet_.lines[i].cells.push_back({shown[i], shown[i] == full[i] ? "" : full[i]});
  }

  /// A column of paths. The folder that they share is said once, in the caption.
  void AddPaths(std::size_t column) {
    std::vector<Symbol> paths;
    for (const Grid::Line& line : lines_) {
      if (line.labels[column] && !line.is_total) paths.push_back(line.labels[column]);
    }
    const std::string folder = CommonFolder(paths);
    if (!folder.empty()) shared_.push_back("in " + folder);
    for (std::size_t i = 0; i < lines_.size(); ++i) {
      const std::string path = lines_[i].labels[column].str();
      sheet_.lines[i].cells.push_back({path.substr(path.starts_with(folder) ? folder.size() : 0)});
    }
  }

  /// The figures of a column share a unit, and so do columns that are read together.
  using ScaleKey = std::pair<std::string_view, Symbol>;
  ScaleKey ScaleOf(const Grid::Line& line, std::size_t column) const {
    const Grid::FigureColumn& spec = grid_.figure_columns[column];
    return {spec.scale_group, spec.dimension.value_or(line.dimension)};
  }

  void FindRanges() {
    for (const Grid::Line& line : lines_) {
      // A sum of many rows must not cost the single ones their digits.
      const bool is_sum = line.is_total || Contains(line.labels, kRestLabel);
      for (std::size_t column = 0; column < line.figures.size(); ++column) {
        const Decimal figure = line.figures[column].value_or(Decimal());
        Range& range = ranges_[ScaleOf(line, column)];
        if (!is_sum || range.largest.is_zero()) range.Add(std::max(figure, -figure));
      }
    }
  }

  Unit UnitOf(const ScaleKey& key) {
    const Range& range = ranges_[key];
    if (grid_.has_long_times && key.second == dimension::kTime &&
        figures_.ChosenUnit(key.second) == nullptr)
      return UnitOfDuration(range.largest.ToDouble());
    return figures_.UnitForPeople(key.second, range.Typical());
  }

  void AddFigures(std::size_t column) {
    using ColumnStyle = Grid::FigureColumn::Style;
    const Grid::FigureColumn& spec = grid_.figure_columns[column];
    const auto missing = [&](const Grid::Line& line) { return !line.figures[column]; };
    if (!grid_.title.empty() && std::ranges::all_of(lines_, missing))
      return;  // In a section, nobody asked for it.
    sheet_.columns.push_back({spec.name, true, spec.style == ColumnStyle::kBar});
    for (std::size_t i = 0; i < lines_.size(); ++i) {
      const Figure& figure = lines_[i].figures[column];
      if (!figure) {
        sheet_.lines[i].cells.push_back({"-"});
        continue;
      }
      const auto key = ScaleOf(lines_[i], column);
      const Unit unit = spec.style == ColumnStyle::kPercentChange ? Unit{"%", ""} : UnitOf(key);
      std::string text = figures_.ForPeople(*figure, unit);
      if (spec.style >= ColumnStyle::kChange && *figure > Decimal() && !text.starts_with('<'))
        text.insert(0, "+");
      sheet_.lines[i].cells.push_back({std::move(text), "", figure->ToDouble()});
    }
  }

  void AddRemarks(std::size_t column) {
    const auto all_are = [&](Symbol remark) {
      return std::ranges::all_of(
          lines_, [&](const Grid::Line& line) { return line.remarks[column] == remark; });
    };
    if (all_are(kExactBasis) || all_are({})) return;
    sheet_.columns.push_back({grid_.remark_columns[column]});
    for (std::size_t i = 0; i < lines_.size(); ++i)
      sheet_.lines[i].cells.push_back({lines_[i].remarks[column].str()});
  }

  const Grid& grid_;
  const FigureWriter& figures_;
  std::span<const Grid::Line> lines_;
  Sheet sheet_;
  std::vector<std::string> shared_;
  std::map<ScaleKey, Range> ranges_;
};

}  // namespace

std::vector<Sheet> SheetsOf(const Document& document, const FigureWriter& figures,
                            std::size_t most_lines) {
  std::vector<Sheet> sheets;
  HashSet<std::string> said;
  for (const Grid& grid : document.grids) {
    Sheet sheet = SheetMaker(grid, figures, most_lines).Make();
    if (!sheet.lines.empty())
      std::erase_if(sheet.notes,
                    [&](const std::string& note) { return !said.insert(note).second; });
    if (!sheet.lines.empty() || !sheet.notes.empty()) sheets.push_back(std::move(sheet));
  }
  return sheets;
}

std::string HeadingOf(const Document& document) {
  if (!document.diagnostics.partial()) return document.heading;
  return document.heading.empty() ? "Partial report" : document.heading + " (partial)";
}

}  // namespace batchtime
