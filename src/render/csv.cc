#include <algorithm>

#include "base/containers.h"
#include "base/spelling.h"
#include "render/escape.h"
#include "render/render.h"

namespace batchtime {
namespace {

/// One header serves all sections, so it holds the columns of each.
struct Header {
  std::vector<std::string> labels;
  bool has_unit = false;
  std::vector<std::string> figures;
  std::vector<std::string> remarks;
  std::vector<std::string> units;  // The figures whose unit has a column of its own.

  explicit Header(const Document& document) {
    HashSet<std::string_view> listed;  // A pivot may have thousands.
    for (const Grid& grid : document.grids) {
      for (const Grid::LabelColumn& column : grid.label_columns) AddUnique(labels, column.name);
      for (const Grid::FigureColumn& column : grid.figure_columns) {
        if (!listed.insert(column.name).second) continue;
        figures.push_back(column.name);
        if (column.names_unit) units.push_back(column.name);
      }
      AddAllUnique(remarks, grid.remark_columns);
      has_unit |= grid.has_unit;
    }
    std::stable_partition(labels.begin(), labels.end(), [](const std::string& name) {
      return name != "metric" && name != "stat";
    });
  }
};

/// The index in `columns` of each of the header's `names`; their number where one is missing.
template <typename Columns, typename Name>
std::vector<std::size_t> Positions(const std::vector<std::string>& names, const Columns& columns,
                                   Name name) {
  HashMap<std::string_view, std::size_t> own;
  for (std::size_t i = 0; i < columns.size(); ++i) own.emplace(std::invoke(name, columns[i]), i);
  std::vector<std::size_t> positions;
  positions.reserve(names.size());
  for (const std::string& wanted : names)
    positions.push_back(own.contains(wanted) ? own[wanted] : columns.size());
  return positions;
}

void WriteGrid(const Grid& grid, const Header& header, bool names_section,
               const FigureWriter& writer, char separator, const Outlet& outlet) {
  const auto labels = Positions(header.labels, grid.label_columns, &Grid::LabelColumn::name);
  const auto figures = Positions(header.figures, grid.figure_columns, &Grid::FigureColumn::name);
  const auto remarks = Positions(header.remarks, grid.remark_columns, std::identity());
  const Symbol section(grid.name);
  std::string units;
  for (const std::size_t i :
       Positions(header.units, grid.figure_columns, &Grid::FigureColumn::name)) {
    if (i < grid.figure_columns.size() && grid.figure_columns[i].dimension)
      AppendCell(units, Symbol(writer.UnitName(*grid.figure_columns[i].dimension)), separator);
    units += separator;
  }
  WriteLines(grid, outlet, [&](std::string& out, const Grid::Line& line, std::size_t /*index*/) {
    const auto cell = [&](Symbol value) {
      AppendCell(out, value, separator);
      out += separator;
    };
    if (names_section) cell(section);
    for (const std::size_t i : labels) cell(i < line.labels.size() ? line.labels[i] : Symbol());
    if (header.has_unit) {
      const Unit* chosen = writer.ChosenUnit(line.dimension);
      if (chosen != nullptr && grid.has_unit) out += chosen->name;
      cell(chosen == nullptr && grid.has_unit ? line.dimension : Symbol());
    }
    for (const std::size_t i : figures) {
      if (i < line.figures.size() && line.figures[i]) {
        writer.Append(out, *line.figures[i],
                      grid.figure_columns[i].dimension.value_or(line.dimension));
      }
      out += separator;
    }
    for (const std::size_t i : remarks) cell(i < line.remarks.size() ? line.remarks[i] : Symbol());
    out += units;
    out.back() = '\n';
  });
}

}  // namespace

void WriteCsv(const Document& document, const FigureWriter& figures, char separator,
              const Outlet& outlet) {
  const Header header(document);
  std::vector<std::string> names = header.labels;
  if (document.has_sections) names.insert(names.begin(), "section");
  if (header.has_unit) names.emplace_back("unit");
  names.insert(names.end(), header.figures.begin(), header.figures.end());
  names.insert(names.end(), header.remarks.begin(), header.remarks.end());
  for (const std::string& figure : header.units) names.push_back(figure + "_unit");

  std::string out;
  for (const std::string& name : UniqueNames(names)) {
    AppendCell(out, Symbol(name), separator);
    out += separator;
  }
  if (!out.empty()) out.back() = '\n';
  outlet.write(out);
  for (const Grid& grid : document.grids)
    WriteGrid(grid, header, document.has_sections, figures, separator, outlet);
}

}  // namespace batchtime
