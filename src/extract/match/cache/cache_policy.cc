#include "extract/match/cache/cache_policy.h"

#include <algorithm>

namespace batchtime {
namespace {

constexpr int kChunksAside = 128;

}  // namespace

bool CachePolicy::TakeProbe() {
  if (probes_left_ == 0) return false;
  --probes_left_;
  return true;
}

/// Cutting costs time on each line, so it starts only where the shapes do not come to an end.
void CachePolicy::AdaptCutting(const ChunkCounts& counts, bool cache_full) {
  constexpr std::size_t kManyShapes = 1000;
  if (!cuts_fractions_) {
    shapes_with_long_fractions_ += counts.new_with_long_fractions;
    cuts_fractions_ =
        chunks_without_cutting_ == 0 && shapes_with_long_fractions_ >= kManyShapes &&
        (cache_full || 8 * counts.new_with_long_fractions > counts.looked_up + counts.guessed);
  } else if (4 * counts.found_short < counts.new_shapes || counts.found_short == 0) {
    cuts_fractions_ = false;
    shapes_with_long_fractions_ = 0;
    chunks_without_cutting_ = kChunksAside;
  }
}

/// Looking each line up is quicker where guesses often miss, or where new lines never cease, as
/// when each epoch has its own. A long loop brings new lines too, but only for a while.
void CachePolicy::AdaptGuessing(const ChunkCounts& counts) {
  constexpr std::size_t kGuessesPerMiss = 6;
  constexpr int kChunksToLearnOrder = 4;
  constexpr std::size_t kGuessesPerNewLine = 200;
  constexpr int kChunksToLearnLines = 32;
  const bool misses = counts.guessed < kGuessesPerMiss * counts.looked_up;
  const bool learns = counts.guessed < kGuessesPerNewLine * counts.new_lines;
  chunks_guessed_badly_ = misses ? chunks_guessed_badly_ + 1 : 0;
  chunks_with_new_lines_ = learns ? chunks_with_new_lines_ + 1 : 0;
  if (chunks_guessed_badly_ >= kChunksToLearnOrder || chunks_with_new_lines_ >= kChunksToLearnLines)
    chunks_without_guesses_ = kChunksAside;
}

void CachePolicy::Adapt(const ChunkCounts& counts, bool cache_full) {
  constexpr std::size_t kEnoughToJudge = 16 << 10;
  constexpr int kChunksWithMasks = 1024;
  constexpr std::size_t kMostProbes = 256;
  constexpr std::size_t kLinesPerProbe = 64;
  if (counts.bytes < kEnoughToJudge && !cache_full) return;
  const bool masked = masks();
  dense_ = 3 * counts.candidate_bytes > counts.bytes;
  for (int* chunks : {&chunks_without_shapes_, &chunks_with_masks_, &chunks_without_guesses_,
                      &chunks_without_cutting_})
    *chunks = std::max(0, *chunks - 1);
  probes_left_ = std::min(
      kMostProbes, probes_left_ + 1 + (counts.looked_up - counts.new_shapes) / kLinesPerProbe);

  AdaptCutting(counts, cache_full);
  if (counts.tried_guesses) AdaptGuessing(counts);
  const bool shapes_repeat = 2 * counts.new_shapes <= counts.looked_up + counts.guessed;
  if (!cache_full || shapes_repeat) return;
  if (masked) chunks_without_shapes_ = kChunksAside;
  chunks_with_masks_ = kChunksWithMasks;
  probes_left_ = kMostProbes;
}

}  // namespace batchtime
