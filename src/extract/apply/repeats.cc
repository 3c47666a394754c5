#include "extract/apply/repeats.h"

#include <algorithm>
#include <iterator>
#include <vector>

namespace batchtime {

RepeatedLines::Verdict RepeatedLines::Judge(std::uint64_t subject, std::uint64_t digest,
                                            std::int64_t line, std::int64_t now) {
  constexpr std::int64_t kLongestLag = 16;  // How far one rank's lines may trail another's.
  constexpr std::size_t kSpareLines = 256;
  if (seen_.size() > 2 * kept_ + kSpareLines) {
    const auto recent = [&](const auto& entry) { return now - entry.second.time <= kLongestLag; };
    std::vector<std::pair<std::uint64_t, Seen>> kept;
    std::ranges::copy_if(seen_, std::back_inserter(kept), recent);
    seen_.clear();
    seen_.insert(kept.begin(), kept.end());
    kept_ = kept.size();
  }
  Seen& seen = *(latest_ = &seen_[subject]);
  // An earlier batch is a repeat only while it has had fewer copies than others. If it has had them
  // all, the job has gone back to it.
  const bool repeats =
      seen.copies > 0 && seen.line != line &&
      (seen.time == now || (seen.copies < most_copies_ && now - seen.time <= kLongestLag));
  if (!repeats) {
    seen = {digest, line, now, 1};
    return Verdict::kNew;
  }
  most_copies_ = std::max(most_copies_, ++seen.copies);
  return seen.digest == digest ? Verdict::kSameAgain : Verdict::kOtherValues;
}

}  // namespace batchtime
