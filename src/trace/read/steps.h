// Finds a trace's steps from the ranges that mark them.
#pragma once

#include <vector>

#include "trace/trace.h"

namespace batchtime::trace {

struct MarkedRange {
  StepMark mark;
  Nanoseconds start;
  Nanoseconds end;
  std::uint32_t type;
  std::uint32_t thread;
  std::int64_t number = 0;  ///< Where the mark has one.
};

/// Sets the trace's steps from the ranges with the highest mark, and notes which threads hold
/// them. Steps without numbers count from zero.
void FindSteps(std::vector<MarkedRange> ranges, Trace& trace);

}  // namespace batchtime::trace
