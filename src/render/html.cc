#include <fmt/format.h>

#include <algorithm>

#include "render/escape.h"
#include "render/page_assets.h"
#include "render/render.h"
#include "render/sheet.h"
#include "render/svg.h"
#include "render/timeline_strip.h"

namespace batchtime {
namespace {

/// With the bounds on charts, this keeps a page of a million batches under 2 MB.
constexpr std::size_t kMostPageRows = 1000;

std::string HtmlCell(const Sheet::Cell& cell, const Sheet::Column& column, bool is_total) {
  std::string attributes = column.numeric ? " class=n" : "";
  if (cell.value) attributes += fmt::format(R"( data-v="{:.12g}")", *cell.value);
  if (!cell.full.empty())
    attributes += fmt::format(R"( title="{}")", EscapeHtml(cell.full.substr(0, 1000)));
  const double share = is_total ? 0 : std::clamp(cell.value.value_or(0), 0.0, 1.0);
  return fmt::format(
      "<td{}>{}{}</td>", attributes, EscapeHtml(cell.text),
      column.has_bar
          ? fmt::format(R"(<span class=bar><i style="width:{:.1f}%"></i></span>)", 100 * share)
          : "");
}

std::string HtmlSheet(const Sheet& sheet) {
  std::string html = fmt::format("<h2>{} <small>{}</small></h2>\n", EscapeHtml(sheet.title),
                                 EscapeHtml(sheet.caption));
  if (!sheet.lines.empty()) {
    html += "<div class=scroll><table><thead><tr>";
    for (const Sheet::Column& column : sheet.columns) {
      html += fmt::format("<th{}><button>{}</button></th>", column.numeric ? " class=n" : "",
                          EscapeHtml(column.name));
    }
    html += "</tr></thead><tbody>\n";
    for (const Sheet::Line& line : sheet.lines) {
      html += line.is_total ? "<tr class=total>" : "<tr>";
      for (std::size_t i = 0; i < line.cells.size(); ++i)
        html += HtmlCell(line.cells[i], sheet.columns[i], line.is_total);
      html += "</tr>\n";
    }
    html += "</tbody></table></div>\n";
  }
  for (const std::string& note : sheet.notes)
    html += fmt::format("<p class=note>{}</p>\n", EscapeHtml(note));
  return html;
}

std::string HtmlList(std::string_view name, const std::vector<std::string>& items) {
  std::string html;
  for (const std::string& item : items) html += fmt::format("<li>{}</li>\n", EscapeHtml(item));
  return items.empty() ? "" : fmt::format("<ul class={}>\n{}</ul>\n", name, html);
}

std::string HtmlOpening(const Document& document) {
  std::string html;
  for (const std::string& line : document.how_read)
    html += fmt::format("<p class=note>{}</p>\n", EscapeHtml(line));
  if (document.opening.empty()) return html;
  html += "<ul class=opening>\n";
  for (const auto& [text, command] : document.opening) {
    html += fmt::format("<li>{}{}</li>\n", EscapeHtml(text),
                        command.empty() ? "" : "<code>" + EscapeHtml(command) + "</code>");
  }
  return html + "</ul>\n";
}

}  // namespace

std::string RenderHtml(const Document& document, const FigureWriter& figures) {
  std::vector<std::string> warnings;
  for (const Diagnostic& diagnostic : document.diagnostics.entries())
    warnings.push_back("Warning: " + diagnostic.str());
  std::string body = HtmlOpening(document) + HtmlList("findings", document.findings) +
                     HtmlList("warnings", warnings);
  for (const Chart& chart : document.charts)
    body +=
        chart.kind == Chart::Kind::kTimeline ? DrawTimelineStrip(chart) : DrawChart(chart, figures);
  for (const Sheet& sheet : SheetsOf(document, figures, kMostPageRows)) body += HtmlSheet(sheet);

  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{0}</title>
<style>
{1}</style>
</head>
<body>
<h1>{0}</h1>
{2}<script>
{3}</script>
</body>
</html>
)",
                     EscapeHtml(HeadingOf(document)), PageAssets()[0].text, body,
                     PageAssets()[1].text);
}

}  // namespace batchtime
