#pragma once

#include "sample/symbol.h"

// Tells rates from amounts where no parser says which a metric is, as in a CSV or with `-e`.
namespace batchtime {

/// Whether the unit or the name says that the metric is work per time, as `B/s`, `throughput`,
/// `img_s` and `tokens_per_sec` do. Rates are better when higher, and their sum means nothing.
bool IsRate(Symbol name, Symbol dimension);

}  // namespace batchtime
