#pragma once

#include <cstddef>

namespace batchtime {

/// Which of the matcher's short cuts pay for the lines at hand. One that stops paying steps aside
/// for some chunks. No choice changes a result.
class CachePolicy {
 public:
  /// How one chunk went.
  struct ChunkCounts {
    std::size_t bytes = 0;
    std::size_t candidate_bytes = 0;  ///< In lines that have a test's literal.
    std::size_t guessed = 0;          ///< The rest count lines.
    std::size_t looked_up = 0;
    std::size_t new_shapes = 0;
    std::size_t new_lines = 0;  ///< That can be guessed from now on.
    std::size_t new_with_long_fractions = 0;
    std::size_t found_short = 0;  ///< By a copy in which a fraction was cut.
    std::size_t found_shapes = 0;
    std::size_t found_variants = 0;
    bool tried_guesses = false;
  };

  /// Whether to take every line, and not only those that a search for literals finds.
  bool dense() const { return dense_; }
  bool shapes() const { return chunks_without_shapes_ == 0; }
  bool masks() const { return shapes() && chunks_with_masks_ > 0; }
  bool cuts_fractions() const { return cuts_fractions_; }
  bool guesses() const {
    return shapes() && !masks() && !cuts_fractions_ && chunks_without_guesses_ == 0;
  }
  /// Probing a line for IDs is dear, so it is paid for by lines that were found in the cache.
  bool TakeProbe();

  void Adapt(const ChunkCounts& counts, bool cache_full);

 private:
  void AdaptCutting(const ChunkCounts& counts, bool cache_full);
  void AdaptGuessing(const ChunkCounts& counts);

  bool dense_ = false;
  bool cuts_fractions_ = false;
  std::size_t shapes_with_long_fractions_ = 0;
  int chunks_without_cutting_ = 0;
  int chunks_without_shapes_ = 0;
  int chunks_with_masks_ = 0;
  int chunks_without_guesses_ = 0;
  int chunks_guessed_badly_ = 0;
  int chunks_with_new_lines_ = 0;
  std::size_t probes_left_ = 0;
};

}  // namespace batchtime
