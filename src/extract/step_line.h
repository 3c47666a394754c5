#pragma once

#include <algorithm>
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
  /// So many lines right after it are like it, each `stride` batches further.
  std::int64_t followers = 0;
  std::int64_t stride = 0;
  bool redraws = false;  ///< Those are states of a bar, all on this line.

  std::int64_t last_line() const { return redraws ? line : line + followers; }
  StepLine Last() const {
    return {last_line(), batch + followers * stride, epoch, stream, evaluates};
  }
  /// Those of its lines that are among these. There is at least one.
  StepLine Within(std::int64_t first, std::int64_t last) const {
    if (redraws) return *this;
    StepLine part = *this;
    part.line = std::max(first, line);
    part.batch += (part.line - line) * stride;
    part.followers = std::min(last, last_line()) - part.line;
    return part;
  }
};

}  // namespace batchtime
