#pragma once

#include <string>
#include <vector>

#include "report/compare/comparison.h"
#include "report/document.h"

namespace batchtime {

Document MakeDiff(const std::vector<Comparison>& comparisons, Audience audience);

/// A sentence for each row that got worse by more than `percent` and that noise does not explain.
std::vector<std::string> Regressions(const std::vector<Comparison>& comparisons,
                                     const Decimal& percent);

}  // namespace batchtime
