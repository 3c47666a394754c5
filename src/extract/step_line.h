#pragma once

#include <cstdint>
#include <optional>

namespace batchtime {

/// A line on which a parser read a batch number or opened a batch.
struct StepLine {
  std::int64_t line = 0;
  std::int64_t batch = 0;
  std::optional<std::int64_t> epoch = {};  ///< Only if the log prints it.
  std::uint32_t stream = 0;                ///< As in Context: one for each parser and rank.
  bool evaluates = false;
};

}  // namespace batchtime
