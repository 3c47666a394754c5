#pragma once

#include <string>

#include "render/figures.h"
#include "report/document.h"

// Charts as SVG, within a page or as a file of their own.
namespace batchtime {

/// For a page: a heading and inline SVG, whose titles give the values on hovering.
std::string DrawChart(const Chart& chart, const FigureWriter& figures);

/// The document's first chart in the shape of a slide. Throws Error if it has none.
std::string RenderSvg(const Document& document, const FigureWriter& figures);

}  // namespace batchtime
