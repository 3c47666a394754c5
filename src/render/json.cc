#include <fmt/format.h>

#include "base/json_text.h"
#include "base/spelling.h"
#include "render/render.h"

namespace batchtime {
namespace {

/// Messages may quote bytes that are not UTF-8.
std::string JsonText(std::string_view text) {
  std::string quoted;
  AppendJsonString(quoted, IsUtf8(text) ? text : Symbol(text).text());
  return quoted;
}

std::string_view BeforeItem(std::size_t index) { return index == 0 ? "\n    " : ",\n    "; }

/// A member of the outermost object.
template <typename Item, typename Text>
std::string JsonList(const std::vector<Item>& items, const Text& text_of) {
  std::string list = "[";
  for (std::size_t i = 0; i < items.size(); ++i) list.append(BeforeItem(i)) += text_of(items[i]);
  return list + (items.empty() ? "]" : "\n  ]");
}

void WriteSection(const Grid& grid, const FigureWriter& figures, const Outlet& outlet) {
  std::vector<std::string> names;
  for (const Grid::LabelColumn& column : grid.label_columns) names.push_back(column.name);
  if (grid.has_unit) names.emplace_back("unit");
  for (const Grid::FigureColumn& column : grid.figure_columns) names.push_back(column.name);
  names.insert(names.end(), grid.remark_columns.begin(), grid.remark_columns.end());
  names = UniqueNames(names);
  for (std::string& name : names)
    name = (&name == names.data() ? "{" : ", ") + JsonText(name) + ": ";

  outlet.write(fmt::format(R"({{"name": {}, "title": {}, "rows": [)", JsonText(grid.name),
                           JsonText(grid.title)));
  WriteLines(grid, outlet, [&](std::string& out, const Grid::Line& line, std::size_t index) {
    out.append(BeforeItem(index)) += "  ";
    auto name = names.begin();
    for (const Symbol label : line.labels) AppendJsonLabel(out += *name++, label);
    if (grid.has_unit) AppendJsonString(out += *name++, figures.UnitName(line.dimension));
    for (std::size_t i = 0; i < line.figures.size(); ++i) {
      out += *name++;
      if (line.figures[i]) {
        figures.Append(out, *line.figures[i],
                       grid.figure_columns[i].dimension.value_or(line.dimension));
      } else {
        out += "null";
      }
    }
    for (const Symbol remark : line.remarks) AppendJsonLabel(out += *name++, remark);
    out += '}';
  });
  outlet.write(grid.size() == 0 ? "]}" : "\n    ]}");
}

}  // namespace

void AppendJsonLabel(std::string& out, Symbol value) {
  if (value && !value.integer()) return AppendJsonString(out, value.text());
  out += value ? value.str() : "null";
}

std::string DiagnosticsJson(const Diagnostics& diagnostics) {
  const std::string list = JsonList(diagnostics.entries(), [](const Diagnostic& entry) {
    return fmt::format(
        R"({{"kind": {}, "count": {}, "file": {}, "line": {}, "message": {}, "remedy": {}}})",
        JsonText(entry.kind), entry.count,
        entry.first.source ? JsonText(entry.first.source.str()) : "null",
        entry.first.line > 0 ? std::to_string(entry.first.line) : "null", JsonText(entry.message),
        JsonText(entry.remedy));
  });
  return fmt::format("  \"partial\": {},\n  \"diagnostics\": {}", diagnostics.partial(), list);
}

void WriteJson(const Document& document, const FigureWriter& figures, const Outlet& outlet) {
  outlet.write("{\n  \"sections\": [");
  for (std::size_t i = 0; i < document.grids.size(); ++i) {
    outlet.write(BeforeItem(i));
    WriteSection(document.grids[i], figures, outlet);
  }
  outlet.write(
      fmt::format("{}],\n  \"findings\": {},\n{}\n}}\n", document.grids.empty() ? "" : "\n  ",
                  JsonList(document.findings, JsonText), DiagnosticsJson(document.diagnostics)));
}

}  // namespace batchtime
