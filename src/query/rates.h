#pragma once

#include "query/schema.h"

// What a metric's name and unit say of it where no parser does, as in a CSV or with `-e`.
namespace batchtime {

/// Whether the unit or the name says that the metric is work per time, as `B/s`, `throughput`,
/// `img_s` and `tokens_per_sec` do. Rates are better when higher, and their sum means nothing.
bool IsRate(Symbol name, Symbol dimension);

/// Higher for a rate or a score, neither for a counter or a setting, and otherwise lower.
Better GuessBetter(Symbol name, Symbol dimension);

}  // namespace batchtime
