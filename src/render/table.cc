#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "render/escape.h"
#include "render/render.h"
#include "render/sheet.h"

namespace batchtime {
namespace {

/// In terminal cells. fmt knows which characters are wide, and tells by how much it pads.
std::size_t WidthOf(const std::string& text) {
  if (std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; })) return text.size();
  return 2 * text.size() - fmt::formatted_size("{:{}}", text, text.size());
}

std::string Bar(double fraction) {
  constexpr int kCells = 12;
  constexpr std::array<std::string_view, 8> kEighths = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const long eighths = std::lround(std::clamp(fraction, 0.0, 1.0) * kCells * 8);
  std::string bar;
  for (long i = 0; i < eighths / 8; ++i) bar += "█";
  return bar.append(kEighths[eighths % 8]);
}

class TableWriter {
 public:
  explicit TableWriter(bool colour) : colour_(colour) {}

  void Paragraph() {
    if (!text_.empty()) text_ += '\n';
  }
  void Line(const std::string& line) { text_.append(line).push_back('\n'); }
  std::string Styled(std::string_view code, const std::string& text) const {
    return colour_ && !text.empty() ? fmt::format("\x1B[{}m{}\x1B[0m", code, text) : text;
  }

  void Write(const Sheet& sheet) {
    Paragraph();
    const std::string caption =
        sheet.title.empty() || sheet.caption.empty() ? sheet.caption : " (" + sheet.caption + ")";
    if (!sheet.title.empty() || !caption.empty())
      Line(Styled("1", Printable(sheet.title)) + Printable(caption));
    if (!sheet.lines.empty()) WriteLines(sheet);
    for (const std::string& note : sheet.notes) Line(Printable(note));
  }

  std::string Take() { return std::move(text_); }

 private:
  struct Layout {
    bool numeric;
    bool is_bar;
    std::size_t width = 0;
  };

  void WriteLines(const Sheet& sheet) {
    std::vector<Layout> columns;
    std::vector<std::vector<std::string>> rows(sheet.lines.size() + 1);
    for (std::size_t column = 0; column < sheet.columns.size(); ++column) {
      const Sheet::Column& spec = sheet.columns[column];
      columns.push_back({spec.numeric, false});
      rows[0].push_back(Printable(spec.name));
      if (spec.has_bar) {
        columns.push_back({false, true});
        rows[0].emplace_back();
      }
      for (std::size_t i = 0; i < sheet.lines.size(); ++i) {
        const Sheet::Cell& cell = sheet.lines[i].cells[column];
        rows[i + 1].push_back(Printable(cell.text));
        if (spec.has_bar)
          rows[i + 1].push_back(Bar(sheet.lines[i].is_total ? 0 : cell.value.value_or(0)));
      }
    }
    for (const auto& row : rows) {
      for (std::size_t i = 0; i < row.size(); ++i)
        columns[i].width = std::max(columns[i].width, WidthOf(row[i]));
    }
    Line(Styled("2", Join(rows[0], columns)));
    for (std::size_t i = 0; i < sheet.lines.size(); ++i) {
      const std::string line = Join(rows[i + 1], columns);
      Line(sheet.lines[i].is_total ? Styled("1", line) : line);
    }
  }

  std::string Join(const std::vector<std::string>& cells,
                   const std::vector<Layout>& columns) const {
    std::string line;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::size_t padding = columns[i].width - WidthOf(cells[i]);
      line.append((i > 0 ? 2 : 0) + (columns[i].numeric ? padding : 0), ' ');
      line += columns[i].is_bar ? Styled("36", cells[i]) : cells[i];
      line.append(columns[i].numeric ? 0 : padding, ' ');
    }
    return line.erase(line.find_last_not_of(' ') + 1);
  }

  bool colour_;
  std::string text_;
};

}  // namespace

std::string RenderTable(const Document& document, const FigureWriter& figures, bool colour) {
  TableWriter out(colour);
  if (const std::string heading = HeadingOf(document); !heading.empty())
    out.Line(out.Styled("1", Printable(heading)));
  for (const std::string& line : document.how_read) out.Line(out.Styled("2", Printable(line)));
  if (!document.opening.empty()) out.Paragraph();
  for (const auto& [text, command] : document.opening) {
    out.Line(out.Styled("33", "*") + " " + Printable(text));
    if (!command.empty()) out.Line(out.Styled("2", "  See: " + Printable(command)));
  }
  for (const Sheet& sheet : SheetsOf(document, figures, std::numeric_limits<std::size_t>::max()))
    out.Write(sheet);
  if (!document.findings.empty()) out.Paragraph();
  for (const std::string& finding : document.findings)
    out.Line(out.Styled("33", "*") + " " + Printable(finding));
  return out.Take();
}

}  // namespace batchtime
