// The names that the analyses of a trace share with parsers/kineto.toml, which declares them.
#pragma once

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string_view>

#include "sample/symbol.h"

namespace batchtime::trace {

/// Every metric that an analysis emits. A test holds this list against the parser file.
inline constexpr auto kTraceMetrics = std::to_array<std::string_view>(
    {// Host and device time.
     "step_time", "data_time", "layer_time", "kernel_time", "op_time", "op_self_time", "self_time",
     "timer_time", "range_time", "stack_time", "module_time", "module_inclusive", "class_inclusive",
     "sequence_device_time", "sequence_host_time", "path_time", "bound_time",
     // Devices and streams.
     "device_span", "device_busy", "device_idle", "compute_time", "comm_time", "comm_exposed",
     "comm_hidden", "idle_time", "launch_time", "launched_time", "launch_delay", "short_kernels",
     "launch_outliers", "delay_outliers", "queue_length", "queued_time", "queue_span", "copy_time",
     "copy_bytes", "sized_copy_time",
     // Arithmetic.
     "flop", "flop_time", "operand_bytes", "sized_flop", "peak_flop", "peak_bytes",
     "no_formula_time", "counted_flop", "counter_value",
     // Collectives.
     "collective_time", "collective_bytes", "sized_collective_time", "bus_bytes", "bus_time",
     "comm_wait", "comm_transfer", "comm_unmatched", "kept_waiting", "arrival_delay",
     "arrived_last",
     // Allocations.
     "memory_peak", "memory_growth", "memory_reserved", "allocations", "largest_allocation"});

/// One of kTraceMetrics; any other name fails to compile.
struct TraceMetric {
  consteval TraceMetric(const char* spelling) : name(spelling) {
    if (std::find(kTraceMetrics.begin(), kTraceMetrics.end(), name) == kTraceMetrics.end())
      throw std::logic_error("not in kTraceMetrics");
  }

  std::string_view name;
};

namespace trace_key {
inline const Symbol kCause("cause");
inline const Symbol kStream("stream");
}  // namespace trace_key

namespace label {
inline const Symbol kHost("host");
inline const Symbol kDevice("device");
inline const Symbol kForward("fwd");
inline const Symbol kBackward("bwd");
inline const Symbol kRecompute("recompute");
inline const Symbol kData("data");
inline const Symbol kOther("other");
}  // namespace label

}  // namespace batchtime::trace
