#pragma once

#include <string>

#include "render/figures.h"
#include "report/document.h"

namespace batchtime {

/// A heading, a legend and inline SVG whose titles give the values on hovering.
std::string DrawChart(const Chart& chart, const FigureWriter& figures);

}  // namespace batchtime
