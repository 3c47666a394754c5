#pragma once

#include <vector>

#include "parser/parser.h"
#include "sample/sample_sink.h"

// `--batch-marker` does what it says or is refused, but an input's formats show only at its end.
namespace batchtime {

/// Warns if one of the parsers that read an input cannot follow a marker. Throws Error if none can,
/// and the user has `named` the input.
void CheckMarkerApplies(const std::vector<const Parser*>& used, bool named,
                        const Destination& destination);

}  // namespace batchtime
