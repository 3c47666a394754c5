#include "render/render.h"

#include "render/svg.h"

namespace batchtime {

Audience AudienceOf(Format format) {
  if (format == Format::kHtml || format == Format::kSvg) return Audience::kPage;
  return format == Format::kTable || format == Format::kMarkdown ? Audience::kPeople
                                                                 : Audience::kPrograms;
}

void Render(const Document& document, const Style& style, const Outlet& outlet) {
  const FigureWriter figures(style);
  switch (style.format) {
    case Format::kCsv: return WriteCsv(document, figures, ',', outlet);
    case Format::kTsv: return WriteCsv(document, figures, '\t', outlet);
    case Format::kJson: return WriteJson(document, figures, outlet);
    case Format::kFolded: return WriteFolded(document, figures, outlet);
    case Format::kMarkdown: return outlet.write(RenderMarkdown(document, figures));
    case Format::kHtml: return outlet.write(RenderHtml(document, figures));
    case Format::kSvg: return outlet.write(RenderSvg(document, figures));
    case Format::kTable: return outlet.write(RenderTable(document, figures, style.colour));
  }
}

std::string Render(const Document& document, const Style& style) {
  std::string text;
  Render(document, style, {[&](std::string_view piece) { text += piece; }});
  return text;
}

}  // namespace batchtime
