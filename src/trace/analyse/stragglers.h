#pragma once

#include <vector>

#include "trace/analyse/host_analysis.h"
#include "trace/emitter.h"

namespace batchtime {

/// What one rank's trace contributes to the search for stragglers.
struct Collectives {
  struct Kernel {
    Symbol stream;
    Symbol name;
    std::uint32_t step;
    Nanoseconds start;
    Nanoseconds duration;
  };
  Labels labels;
  Nanoseconds base_time = 0;
  std::vector<Emitter::Step> steps;
  std::vector<Kernel> kernels;
};

Collectives CollectivesOf(const Trace& trace, const Launches& launches, const Emitter& out,
                          Labels labels);

struct Arrival {
  std::uint32_t step;
  Symbol name;
  Decimal::Int128 delay;  ///< After the first rank.
  bool last;
};

/// Takes the collective whose duration differs most between ranks, and gives each rank's arrival
/// at it in each step: the others wait for the rank that comes last.
std::vector<std::vector<Arrival>> FindStragglers(const std::vector<Collectives>& ranks);

}  // namespace batchtime
