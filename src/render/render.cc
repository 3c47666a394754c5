#include "render/render.h"

namespace batchtime {

Audience AudienceOf(Format format) {
  if (format == Format::kHtml) return Audience::kPage;
  return format == Format::kTable || format == Format::kMarkdown ? Audience::kPeople
                                                                 : Audience::kPrograms;
}

std::string Render(const Document& document, const Style& style) {
  const FigureWriter figures(style);
  switch (style.format) {
    case Format::kCsv: return RenderCsv(document, figures, ',');
    case Format::kTsv: return RenderCsv(document, figures, '\t');
    case Format::kJson: return RenderJson(document, figures);
    case Format::kMarkdown: return RenderMarkdown(document, figures);
    case Format::kHtml: return RenderHtml(document, figures);
    case Format::kTable: break;
  }
  return RenderTable(document, figures, style.colour);
}

}  // namespace batchtime
