#include "extract/apply/repeats.h"

#include <algorithm>

namespace batchtime {

RepeatedLines::Verdict RepeatedLines::JudgeKnownBatch(Subject subject, std::uint64_t digest,
                                                      std::int64_t line, std::int64_t now) {
  constexpr std::int64_t kLinesOfAStart = 100;
  // No copies are due of the batches before the first that had any.
  if (!has_repeats()) first_repeated_ = std::max<std::size_t>(newest_, 1);
  const std::size_t reach = std::min(newest_ + 1 - first_repeated_, kLongestLag);
  for (std::size_t age = 0; age < reach; ++age) {
    Batch& batch = batches_[(newest_ - age) % kLongestLag];
    if (batch.subject.batch != subject.batch) continue;
    Seen& seen = batch.subject == subject ? batch.first : batch.others[subject.identity];
    // An earlier batch is a repeat only while it has had fewer copies than others. If it has had
    // them all, the job has gone back to it.
    const bool repeats =
        seen.copies > 0 && seen.line != line && (seen.time == now || seen.copies < most_copies_);
    if (repeats && most_copies_ == 1 && seen.digest != digest &&
        line - seen.line > kLinesOfAStart) {
      *(latest_ = &seen) = {digest, line, now, 1};
      return Verdict::kMuchLater;
    }
    if (repeats) {
      most_copies_ = std::max(most_copies_, ++seen.copies);
      return seen.digest == digest ? Verdict::kSameAgain : Verdict::kOtherValues;
    }
    if (age > 0 && seen.copies > 0) break;
    *(latest_ = &seen) = {digest, line, now, 1};
    return Verdict::kNew;
  }
  latest_ = &StartBatch(subject, {digest, line, now, 1}).first;
  return Verdict::kNew;
}

}  // namespace batchtime
