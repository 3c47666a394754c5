// What one rank's trace contributes to the comparison of ranks. It outlives the trace, and a saved
// summary holds it, so that ranks that were read by different processes can be compared.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sample/labels.h"
#include "trace/trace.h"

namespace batchtime::trace {

struct RankCollectives {
  /// What the collectives that are counted together have in common.
  struct Kind {
    Symbol device;  ///< Absent if the rank communicates from only one.
    Symbol process_group;
    Symbol name;

    friend bool operator==(const Kind&, const Kind&) = default;
  };
  struct Kernel {
    std::uint32_t kind;
    std::uint32_t step;  ///< In `steps`, or kNoIndex.
    Nanoseconds start;   ///< With the trace's base time added.
    Nanoseconds duration;

    friend bool operator==(const Kernel&, const Kernel&) = default;
  };

  Labels labels;
  Symbol source;
  std::vector<std::int64_t> steps;  ///< Their numbers.
  std::vector<Kind> kinds;
  std::vector<Kernel> kernels;  ///< In the order in which they were launched.

  static RankCollectives Of(const Trace& trace, Symbol source, Labels labels);

  /// As JSON.
  std::string Save() const;
  /// Throws Error unless it is what Save gives.
  static RankCollectives Load(std::string_view json);
};

}  // namespace batchtime::trace
