#pragma once

#include "report/document.h"
#include "report/model/points.h"

// Which metrics move with a target.
namespace batchtime {

/// The other metrics, ranked by their Spearman correlation with `target`; with `top` above zero,
/// that many. Throws Error with kNothingFound for too few points.
Grid Correlate(const Points& points, Symbol target, std::size_t top);

}  // namespace batchtime
