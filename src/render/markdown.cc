#include <fmt/format.h>

#include <limits>

#include "render/escape.h"
#include "render/render.h"
#include "render/sheet.h"

namespace batchtime {
namespace {

std::string MarkdownTable(const Sheet& sheet) {
  std::string text = "|";
  std::string rule = "|";
  for (const Sheet::Column& column : sheet.columns) {
    text += " " + EscapeMarkdown(column.name) + " |";
    rule += column.numeric ? " ---: |" : " --- |";
  }
  text += "\n" + rule + "\n";
  for (const Sheet::Line& line : sheet.lines) {
    text += '|';
    for (const Sheet::Cell& cell : line.cells) {
      const std::string_view mark = line.is_total && !cell.text.empty() ? "**" : "";
      text.append(" ").append(mark).append(EscapeMarkdown(cell.text)).append(mark).append(" |");
    }
    text += '\n';
  }
  return text;
}

}  // namespace

std::string RenderMarkdown(const Document& document, const FigureWriter& figures) {
  std::string text;
  const auto add = [&](const std::string& block) {
    text.append(text.empty() ? "" : "\n").append(block);
  };
  if (const std::string heading = HeadingOf(document); !heading.empty())
    add("### " + EscapeMarkdown(heading) + "\n");
  for (const std::string& line : document.how_read) add(EscapeMarkdown(line) + "\n");
  if (!document.opening.empty()) add("");
  for (const auto& [sentence, command] : document.opening) {
    text += fmt::format("- {}{}{}\n", EscapeMarkdown(sentence),
                        command.empty() ? "" : " See: ", EscapeMarkdown(command));
  }
  for (const Sheet& sheet : SheetsOf(document, figures, std::numeric_limits<std::size_t>::max())) {
    const std::string title = sheet.title.empty() ? "" : "**" + EscapeMarkdown(sheet.title) + "**";
    const std::string caption =
        sheet.caption.empty() ? "" : "(" + EscapeMarkdown(sheet.caption) + ")";
    if (!title.empty() || !caption.empty())
      add(fmt::format("{}{}{}\n", title, title.empty() || caption.empty() ? "" : " ", caption));
    if (!sheet.lines.empty()) add(MarkdownTable(sheet));
    for (const std::string& note : sheet.notes) add(EscapeMarkdown(note) + "\n");
  }
  if (!document.findings.empty()) add("");
  for (const std::string& finding : document.findings)
    text += "- " + EscapeMarkdown(finding) + "\n";
  return text;
}

}  // namespace batchtime
