#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sample/symbol.h"

namespace batchtime {

/// A batch as the user knows it.
struct BatchId {
  Symbol epoch;
  std::int64_t batch = 0;
};

/// A value over the batches of a run, in bounded memory: when the buckets run out, neighbours
/// merge. It feeds charts, findings and tests for noise, never a reported sum, and so uses doubles.
struct Track {
  struct Bucket {
    double sum = 0;
    double peak = 0;  ///< The largest single batch.
    std::int64_t batches = 0;
    BatchId peak_at;

    double mean() const { return sum / static_cast<double>(batches); }
    void NotePeak(double total, std::int64_t span, BatchId batch_id) {
      const double each = span > 1 ? total / static_cast<double>(span) : total;
      if (each < peak) return;
      peak = each;
      peak_at = batch_id;
    }
  };

  /// A `total` that is spread over the `span` batches that end at `ordinal`.
  struct Step {
    std::int64_t ordinal;
    std::int64_t span;
    double total;
  };

  std::size_t capacity = 0;
  int shift = 0;          ///< Each bucket covers 2^shift batches.
  std::int64_t base = 0;  ///< buckets[0] starts at ordinal base << shift.
  std::vector<Bucket> buckets = {};
  std::optional<Bucket> first = {};  ///< The run's first batch, apart since it is often warm-up.

  /// `total` is spread over the `span` batches that end at `ordinal`.
  [[gnu::always_inline]] void Add(std::int64_t ordinal, std::int64_t span, double total,
                                  BatchId batch_id) {
    if (ordinal == 0) [[unlikely]]
      return AddFirst(total, batch_id);
    // A mean over many batches is one observation, and must not fill many buckets.
    while ((std::int64_t{1} << shift) < span) CoarsenTo(shift + 1);
    const bool is_new = ordinal > latest;
    latest_total = ordinal == latest ? latest_total + total : total;
    if (is_new) latest = ordinal;

    const auto index = static_cast<std::size_t>((ordinal >> shift) - base);
    Bucket& bucket = index < buckets.size() ? buckets[index] : BucketOf(ordinal);
    bucket.sum += total;
    if (is_new || bucket.batches == 0) bucket.batches += span;
    bucket.NotePeak(shift == 0 ? bucket.sum : latest_total, span, batch_id);
  }
  /// Add for each step. Batch numbers rise with the ordinals, from `at_zero` on.
  void AddEach(std::span<const Step> steps, BatchId at_zero);
  /// Adds another part of the same batches.
  void Merge(Track other);
  void CoarsenTo(int new_shift);
  /// Null where there is no batch.
  const Bucket* At(std::int64_t index) const;

  std::int64_t latest = -1;  ///< The highest ordinal so far, and its total.
  double latest_total = 0;

 private:
  void AddFirst(double total, BatchId batch_id);
  /// Makes room, which may coarsen the track.
  Bucket& BucketOf(std::int64_t ordinal);
};

}  // namespace batchtime
