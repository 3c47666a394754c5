#pragma once

#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "base/containers.h"

// Lines that a log prints more than once, as each rank or each logging handler does.

namespace batchtime {

/// Remembers the lines of a stream's latest batches.
class RepeatedLines {
 public:
  enum class Verdict : std::uint8_t {
    kNew,
    kSameAgain,
    kOtherValues,
    kMuchLater,  ///< With other values, and so far on that the job must have started again.
  };

  /// What makes two records the same one.
  struct Subject {
    std::int64_t batch;
    std::uint64_t identity;  ///< A hash of the rule and the labels.

    friend bool operator==(const Subject&, const Subject&) = default;
  };

  /// `digest` is that of the record's text, and `now` is Scopes::changes().
  [[gnu::always_inline]] Verdict Judge(Subject subject, std::uint64_t digest, std::int64_t line,
                                       std::int64_t now) {
    // Most lines begin a higher batch than any before.
    if (subject.batch <= highest_) return JudgeKnownBatch(subject, digest, line, now);
    highest_ = subject.batch;
    latest_ = &StartBatch(subject, {digest, line, now, 1}).first;
    return Verdict::kNew;
  }
  bool has_repeats() const { return most_copies_ > 1; }
  /// The record that was last judged new has entered its batch.
  void Entered(std::int64_t now) {
    if (latest_ != nullptr) std::exchange(latest_, nullptr)->time = now;
  }

 private:
  /// How far one rank's lines may trail another's.
  static constexpr std::size_t kLongestLag = 16;

  struct Seen {
    std::uint64_t digest;
    std::int64_t line;
    std::int64_t time;
    std::int64_t copies;
  };
  struct Batch {
    Subject subject;  // Of its first line. Most batches have no other, and need no table.
    Seen first;
    HashMap<std::uint64_t, Seen> others;
  };

  Verdict JudgeKnownBatch(Subject subject, std::uint64_t digest, std::int64_t line,
                          std::int64_t now);
  [[gnu::always_inline]] Batch& StartBatch(Subject subject, Seen first) {
    if (batches_.empty()) batches_.resize(kLongestLag);
    Batch& batch = batches_[++newest_ % kLongestLag];
    batch.subject = subject;
    batch.first = first;
    if (!batch.others.empty()) batch.others.clear();
    return batch;
  }

  std::vector<Batch> batches_;  // A ring.
  std::size_t newest_ = 0;
  std::size_t first_repeated_ = 0;
  std::int64_t highest_ = std::numeric_limits<std::int64_t>::min();
  Seen* latest_ = nullptr;
  std::int64_t most_copies_ = 1;
};

}  // namespace batchtime
