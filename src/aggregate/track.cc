#include "aggregate/track.h"

#include <algorithm>
#include <utility>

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

void Track::AddEach(std::span<const Step> steps, BatchId at_zero) {
  const auto id_of = [&](const Step& step) {
    return BatchId{at_zero.epoch, at_zero.batch + step.ordinal};
  };
  for (auto step = steps.begin(); step != steps.end();) {
    Add(step->ordinal, step->span, step->total, id_of(*step));
    if (step++->ordinal != latest) continue;
    // Those that follow in the same bucket are new too, and need no room.
    const std::int64_t width = std::int64_t{1} << shift;
    const std::int64_t end = ((latest >> shift) + 1) * width;
    Bucket& kept = buckets[(latest >> shift) - base];
    Bucket bucket = kept;
    for (; step != steps.end() && step->ordinal > step[-1].ordinal && step->ordinal < end &&
           step->span <= width;
         ++step) {
      bucket.sum += step->total;
      bucket.batches += step->span;
      bucket.NotePeak(step->total, step->span, id_of(*step));
    }
    kept = bucket;
    if (std::exchange(latest, step[-1].ordinal) != step[-1].ordinal) latest_total = step[-1].total;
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
