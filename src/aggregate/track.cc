#include "aggregate/track.h"

#include <algorithm>

namespace batchtime {

Track::Bucket& Track::BucketOf(std::int64_t ordinal) {
  if (buckets.empty()) base = ordinal >> shift;
  for (;;) {
    const std::int64_t index = ordinal >> shift;
    if (index >= base && index - base < std::ssize(buckets)) return buckets[index - base];
    const std::int64_t low = std::min(base, index);
    const std::int64_t high = std::max(base + std::ssize(buckets) - 1, index);
    if (high - low >= static_cast<std::int64_t>(capacity)) {
      CoarsenTo(shift + 1);
      continue;
    }
    buckets.insert(buckets.begin(), base - low, Bucket());
    buckets.resize(high - low + 1);
    base = low;
  }
}

void Track::CoarsenTo(int new_shift) {
  if (new_shift <= shift) return;
  const int steps = new_shift - shift;
  std::vector<Bucket> merged;
  for (std::int64_t i = 0; i < std::ssize(buckets); ++i) {
    merged.resize(((base + i) >> steps) - (base >> steps) + 1);
    Bucket& into = merged.back();
    if (buckets[i].peak > into.peak || into.batches == 0) {
      into.peak = buckets[i].peak;
      into.peak_at = buckets[i].peak_at;
    }
    into.sum += buckets[i].sum;
    into.batches += buckets[i].batches;
  }
  buckets = std::move(merged);
  base >>= steps;
  shift = new_shift;
}

void Track::AddEach(std::int64_t ordinal, std::int64_t stride, std::int64_t span,
                    std::span<const double> totals, BatchId batch_id) {
  while (!totals.empty()) {
    Add(ordinal, span, totals.front(), batch_id);
    // Those that follow in the same bucket are new too, and need no room.
    const std::int64_t room = ordinal == latest ? (((ordinal >> shift) + 1) << shift) - ordinal : 1;
    const std::span rest = totals.subspan(1).first(
        std::min(totals.size() - 1, static_cast<std::size_t>((room - 1) / stride)));
    if (!rest.empty()) {
      Bucket bucket = buckets[(ordinal >> shift) - base];
      for (const double total : rest) {
        bucket.sum += total;
        batch_id.batch += stride;
        bucket.NotePeak(total, span, batch_id);
      }
      bucket.batches += std::ssize(rest) * span;
      buckets[(ordinal >> shift) - base] = bucket;
      latest = ordinal += std::ssize(rest) * stride;
      latest_total = rest.back();
    }
    totals = totals.subspan(rest.size() + 1);
    ordinal += stride;
    batch_id.batch += stride;
  }
}

void Track::AddFirst(double total, BatchId batch_id) {
  first = {total + (first ? first->sum : 0), 0, 1, batch_id};
  first->peak = first->sum;
}

void Track::Merge(Track other) {
  const auto add = [](Bucket& into, const Bucket& more) {
    if (more.peak > into.peak || into.batches == 0) into.peak_at = more.peak_at;
    into.sum += more.sum;
    into.peak += more.peak;
    into.batches = std::max(into.batches, more.batches);
  };
  if (other.first) add(first ? *first : first.emplace(Bucket{}), *other.first);
  if (other.buckets.empty()) return;
  CoarsenTo(other.shift);
  BucketOf(other.base << other.shift);
  BucketOf((other.base + std::ssize(other.buckets) - 1) << other.shift);
  other.CoarsenTo(shift);
  for (std::int64_t i = 0; i < std::ssize(other.buckets); ++i) {
    add(buckets[other.base + i - base], other.buckets[i]);
  }
}

const Track::Bucket* Track::At(std::int64_t index) const {
  const bool inside = index >= base && index - base < std::ssize(buckets);
  return inside && buckets[index - base].batches > 0 ? &buckets[index - base] : nullptr;
}

}  // namespace batchtime
