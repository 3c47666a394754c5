#pragma once

#include <string>
#include <vector>

#include "aggregate/summary.h"
#include "report/document.h"

namespace batchtime {

/// "train.log: gxm, 400 batches"
std::string Heading(const Summary& summary);

/// The tables of a query, with findings and charts as far as the summary has timelines.
/// With `only`, just those of the summary's groups count.
Document MakeReport(const Summary& summary, const Query& query, Audience audience,
                    const std::vector<std::size_t>* only = nullptr);

/// Throws Error with kNothingFound, and says what the input offers instead.
[[noreturn]] void FailForNothingSelected(const Summary& summary, const Query& query);

/// The one figure of a document for `--value`, in the named or else the first column. Throws Error
/// with kNothingFound, and names the keys that tell several apart.
std::pair<Decimal, Symbol> SingleFigure(const Document& document, std::string_view column);

}  // namespace batchtime
