// Reads a trace in the Chrome format, which Kineto, TensorFlow, JAX and many other tracers write.
#pragma once

#include <cstddef>

#include "input/input.h"
#include "trace/read/trace_builder.h"

namespace batchtime::trace {

inline constexpr std::size_t kMaxEventSize = std::size_t{16} << 20;
inline constexpr std::size_t kMaxHeaderValueSize = std::size_t{512} << 20;
inline constexpr Problem kCutTrace{"cut_off_trace", "The complete events are reported.", true};

/// Reads in windows, which threads parse side by side. A window that is not plain events is walked
/// one value at a time, with repairs.
Trace ReadChromeFile(Input& input, const TraceBuilder::Setup& setup, std::size_t threads,
                     std::size_t window_size);

}  // namespace batchtime::trace
