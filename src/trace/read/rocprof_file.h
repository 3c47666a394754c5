// Reads the JSON that `rocprofv3 --output-format json` writes.
#pragma once

#include <vector>

#include "input/input.h"
#include "trace/read/trace_builder.h"

namespace batchtime::trace {

bool IsRocprofFile(std::string_view head);

/// One trace for each process; with several, they are ranks in the order of the file. It holds one
/// record's text at a time. Throws Error for damage other than a cut.
std::vector<Trace> ReadRocprofFile(Input& input, const TraceBuilder::Setup& setup);

}  // namespace batchtime::trace
