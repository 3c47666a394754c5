#include <fmt/format.h>

#include "input/json_text.h"
#include "render/render.h"
#include "sample/spelling.h"

namespace batchtime {
namespace {

/// Messages may quote bytes that are not UTF-8.
std::string JsonText(std::string_view text) {
  std::string quoted;
  AppendJsonString(quoted, IsUtf8(text) ? text : Symbol(text).text());
  return quoted;
}

template <typename Range, typename Append>
void AppendList(std::string& out, const Range& items, std::string_view indent,
                const Append& append) {
  out += '[';
  for (const auto& item : items) {
    out.append(out.back() == '[' ? "\n  " : ",\n  ").append(indent);
    append(item);
  }
  if (out.back() != '[') out.append("\n").append(indent);
  out += ']';
}

void AppendSection(std::string& out, const Grid& grid, const FigureWriter& figures) {
  std::vector<std::string> names;
  for (const Grid::LabelColumn& column : grid.label_columns) names.push_back(column.name);
  if (grid.has_unit) names.emplace_back("unit");
  for (const Grid::FigureColumn& column : grid.figure_columns) names.push_back(column.name);
  names.insert(names.end(), grid.remark_columns.begin(), grid.remark_columns.end());
  names = UniqueNames(names);
  for (std::string& name : names)
    name = (&name == names.data() ? "{" : ", ") + JsonText(name) + ": ";

  out += fmt::format(R"({{"name": {}, "title": {}, "rows": )", JsonText(grid.name),
                     JsonText(grid.title));
  AppendList(out, grid.lines, "    ", [&](const Grid::Line& line) {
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
  out += '}';
}

}  // namespace

void AppendJsonLabel(std::string& out, Symbol value) {
  if (value && !value.integer()) return AppendJsonString(out, value.text());
  out += value ? value.str() : "null";
}

std::string DiagnosticsJson(const Diagnostics& diagnostics) {
  std::string out = fmt::format("  \"partial\": {},\n  \"diagnostics\": ", diagnostics.partial());
  AppendList(out, diagnostics.entries(), "  ", [&](const Diagnostic& entry) {
    out += fmt::format(
        R"({{"kind": {}, "count": {}, "file": {}, "line": {}, "message": {}, "remedy": {}}})",
        JsonText(entry.kind), entry.count,
        entry.first.source ? JsonText(entry.first.source.str()) : "null",
        entry.first.line > 0 ? std::to_string(entry.first.line) : "null", JsonText(entry.message),
        JsonText(entry.remedy));
  });
  return out;
}

std::string RenderJson(const Document& document, const FigureWriter& figures) {
  std::string out = "{\n  \"sections\": ";
  AppendList(out, document.grids, "  ",
             [&](const Grid& grid) { AppendSection(out, grid, figures); });
  out += ",\n  \"findings\": ";
  AppendList(out, document.findings, "  ",
             [&](const std::string& finding) { out += JsonText(finding); });
  out += ",\n" + DiagnosticsJson(document.diagnostics) + "\n}\n";
  return out;
}

}  // namespace batchtime
