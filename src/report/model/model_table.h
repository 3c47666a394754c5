#pragma once

#include <vector>

#include "report/document.h"
#include "report/model/model.h"

// A model as sentences, tables and a chart.
namespace batchtime {

/// Whether `-m` names a figure of a model, such as r_squared, and not a metric of the input.
bool IsModelFigure(Symbol name);
/// The key that tells a model's terms and what-ifs apart.
inline const Symbol kTermKey("term");

/// With `metrics` or filters on kTermKey in `chosen`, only those figures. Throws Error with
/// kNothingFound if there is none.
Document MakeModelReport(const FittedModel& model, const View& chosen, Audience audience);

}  // namespace batchtime
