#pragma once

#include <string>
#include <vector>

#include "report/compare/comparison.h"
#include "report/document.h"

// A comparison as tables, charts and the sentences of a failed gate.
namespace batchtime {

Document MakeDiff(const Comparison& comparison, Audience audience);

/// A sentence for each row that got worse by more than `percent` and that noise does not explain,
/// and for all that has no partner.
std::vector<std::string> Regressions(const Comparison& comparison, const Decimal& percent);

}  // namespace batchtime
