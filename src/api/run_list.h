#pragma once

#include <vector>

#include "read/scan_alike.h"

// Which runs a trend has, and in what order.
namespace batchtime {

/// The first path label but `rank`, which then names and orders the runs; absent if there is none.
Symbol RunKeyOf(const Query& query);

/// Each input is a run, or each entry of the only folder; with `--path-labels`, the files that
/// share their value of RunKeyOf. They come in the natural order of their names.
std::vector<RunInput> ListRuns(const CheckedRequest& checked, Diagnostics& diagnostics);

}  // namespace batchtime
