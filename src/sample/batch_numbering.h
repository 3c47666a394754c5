#pragma once

#include <algorithm>
#include <cstdint>

#include "sample/symbol.h"

// The one owner of a batch's ordinal, which `--skip`, `per_batch` and the timelines go by.

namespace batchtime {

/// Counts the batches of one run and phase. They come in stretches of rising numbers, such as one
/// for each epoch.
///
/// Invariant: a batch's ordinal is the number of batches before it. Those are all of the earlier
/// stretches, and in its own the numbers from the lowest that a sample covers. So ordinals start at
/// zero, rise with the printed numbers, and count the batches between two lines too.
class BatchNumbering {
 public:
  void StartStretch(std::int64_t batch) {
    before_ = stretches_++ > 0 ? OrdinalOf(highest_) + 1 : 0;
    lowest_ = highest_ = batch;
  }
  /// A sample of the current stretch covers the `span` batches up to `batch`.
  void Cover(std::int64_t batch, std::int64_t span = 1) {
    lowest_ = std::min(lowest_, batch - span + 1);
    highest_ = std::max(highest_, batch);
  }
  /// Covers and numbers the next of batches that are sorted by epoch and number.
  std::int64_t Next(Symbol epoch, std::int64_t batch, std::int64_t span) {
    if (stretches_ == 0 || epoch != epoch_) StartStretch(batch);
    epoch_ = epoch;
    Cover(batch, span);
    return OrdinalOf(batch);
  }

  std::int64_t OrdinalOf(std::int64_t batch) const { return before_ + batch - lowest_; }
  std::int64_t highest() const { return highest_; }
  /// How many have started.
  std::int64_t stretches() const { return stretches_; }

 private:
  std::int64_t stretches_ = 0;
  std::int64_t before_ = 0;  // The batches of the earlier stretches.
  std::int64_t lowest_ = 0;
  std::int64_t highest_ = 0;
  Symbol epoch_;
};

}  // namespace batchtime
