#pragma once

#include <cstddef>

#include "input/input.h"
#include "trace/trace.h"

namespace batchtime {

inline constexpr std::size_t kMaxEventSize = std::size_t{16} << 20;
inline constexpr std::size_t kMaxHeaderValueSize = std::size_t{512} << 20;

/// Reads a trace in windows, which threads parse side by side. A window that is not plain events
/// is walked one value at a time, with repairs.
void ReadTraceFile(Input& input, TraceBuilder& builder, std::size_t threads,
                   std::size_t window_size, Diagnostics& diagnostics);

}  // namespace batchtime
