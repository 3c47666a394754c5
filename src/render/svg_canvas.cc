#include "render/svg_canvas.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "render/escape.h"

namespace batchtime {

double Canvas::WidthOf(std::string_view text) const {
  constexpr double kUsualLetter = 0.6;
  const auto letters = std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; });
  return kUsualLetter * font_size_ * static_cast<double>(letters);
}

void Canvas::Text(double x, double y, Anchor anchor, std::string_view text,
                  std::string_view attributes) {
  constexpr std::array<std::string_view, 3> kAnchors = {"start", "middle", "end"};
  markup_ += fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"{}\"{}{}>{}</text>\n", x,
                         y + font_size_ / 3, kAnchors[static_cast<std::size_t>(anchor)],
                         attributes.empty() ? "" : " ", attributes, EscapeHtml(text));
}

void Canvas::Rectangle(const Box& box, std::string_view paint, std::string_view hover) {
  markup_ += fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" {})", box.x,
                         box.y, box.width, box.height, paint);
  std::string lines;
  for (const std::string_view line : SplitUntrimmed(hover, "\n"))
    lines += (lines.empty() ? "" : "\n") + EscapeHtml(line);
  markup_ += lines.empty() ? "/>\n" : "><title>" + lines + "</title></rect>\n";
}

void Canvas::Dot(double x, double y, double radius, std::string_view colour) {
  markup_ += fmt::format("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"{:.1f}\" fill=\"{}\"/>\n", x, y,
                         radius, colour);
}

void Canvas::Path(std::string_view path, std::string_view paint) {
  if (!path.empty()) markup_ += fmt::format("<path {} d=\"{}\"/>\n", paint, path);
}

}  // namespace batchtime
