#pragma once

#include <string>
#include <vector>

#include "report/document.h"

// The colours of charts. They read on light and dark paper, and with any colour vision.
namespace batchtime {

/// One for each series. A kind, pass or activity has the same colour in every chart, unless the
/// chart has another series that is entitled to it.
std::vector<std::string> ColoursOf(const Chart& chart);

/// For a value from 0 to 1.
std::string HeatColour(double fraction);

}  // namespace batchtime
