#pragma once

#include <cstdint>

#include "base/containers.h"

// Lines that a log prints more than once, as each rank or each logging handler does.

namespace batchtime {

/// Remembers the lines of a stream's latest batches.
class RepeatedLines {
 public:
  enum class Verdict : std::uint8_t { kNew, kSameAgain, kOtherValues };

  /// `subject` is a hash of a record's rule, labels and batch, and `digest` one of its text. `now`
  /// is Scopes::changes().
  Verdict Judge(std::uint64_t subject, std::uint64_t digest, std::int64_t line, std::int64_t now);
  /// The record that was last judged new has entered its batch.
  void Entered(std::int64_t now) { latest_->time = now; }

 private:
  struct Seen {
    std::uint64_t digest;
    std::int64_t line;
    std::int64_t time;
    std::int64_t copies;
  };

  HashMap<std::uint64_t, Seen> seen_;
  Seen* latest_ = nullptr;
  std::size_t kept_ = 0;  // After old ones were last dropped.
  std::int64_t most_copies_ = 1;
};

}  // namespace batchtime
