// The wall clock's strip on the HTML page.
#pragma once

#include <string>

#include "report/document.h"

namespace batchtime {

/// A Chart::Kind::kTimeline as HTML, which unlike SVG keeps its text legible on a narrow screen.
/// page.css colours each series by its name.
std::string DrawTimelineStrip(const Chart& chart);

}  // namespace batchtime
