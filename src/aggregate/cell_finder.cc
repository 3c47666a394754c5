#include "aggregate/cell_finder.h"

#include <algorithm>
#include <utility>

#include "sample/series_pool.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

constexpr std::size_t kSlotsInCache = 1 << 14;

}  // namespace

inline CellFinder::Slot& CellFinder::SlotOf(std::uint64_t low, std::uint16_t high) {
  for (std::size_t at = low;; ++at) {
    Slot& slot = slots_[at & (slots_.size() - 1)];
    if ((slot.low == low && slot.high == high) || slot.low == 0) return slot;
  }
}

CellFinder::Route CellFinder::MakeRoute(const Sample& sample) {
  Series series = [&] {
    const Dictionary::Use use(selector_.has_filters() ? on_trial_ : Dictionary::Current());
    return sample.MakeSeries();
  }();
  const Needs& needs = plans_.Of(series.parser).needs;
  const auto undecided = needs.Wants(series.metric) ? selector_.Judge(series) : std::nullopt;
  if (!undecided) return {kNoCell, 0};
  const Symbol apart = series.labels.Get(key::kApart);
  series.labels.KeepKeys([&](Symbol name) {
    return name != key::kApart && (needs.Groups(series.metric, name) || KeepsApart(apart, name));
  });
  if (selector_.has_filters()) series.labels = series.labels.Kept();
  CheckGroupLimit(cells_.size());
  return {Add(std::move(series)), static_cast<std::uint16_t>(AddUnique(undecided_, *undecided))};
}

/// The table grows with the cells only. Digests that lead to few of them are forgotten instead.
void CellFinder::MakeRoom() {
  constexpr std::size_t kSpareDigests = 100'000;

  if (used_slots_ > kSpareDigests + 4 * cells_.size()) {
    std::ranges::fill(slots_, Slot());
    used_slots_ = 0;
    return;
  }
  for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
    if (slot.low != 0) SlotOf(slot.low, slot.high) = slot;
  }
}

[[gnu::noinline]] const CellFinder::Slot& CellFinder::Learn(const Sample& sample) {
  constexpr std::size_t kLabelsOnTrial = 64;
  // A small table is kept nearly empty, so that a lookup seldom has to try a second slot.
  if ((slots_.size() < kSlotsInCache ? 8 : 2) * ++used_slots_ > slots_.size()) MakeRoom();
  if (selector_.has_filters() && used_slots_ % kLabelsOnTrial == 0) on_trial_.Clear();
  const Route route = MakeRoute(sample);
  const Digest digest = sample.digest();
  const auto high = static_cast<std::uint16_t>(digest.high);
  return SlotOf(digest.low, high) = {digest.low, route.cell, route.undecided, high};
}

CellFinder::Route CellFinder::Find(const Sample& sample) {
  if (sample.total == nullptr) return {kNoCell, 0};
  const Digest digest = sample.digest();
  const Slot* slot = &SlotOf(digest.low, static_cast<std::uint16_t>(digest.high));
  if (slot->low == 0) slot = &Learn(sample);
  return {slot->cell, slot->undecided};
}

[[gnu::flatten]] std::span<const CellFinder::Route> CellFinder::Find(
    std::span<const Sample> samples) {
  constexpr std::size_t kAhead = 16;
  routes_.resize(samples.size());
  const bool prefetches = slots_.size() > kSlotsInCache;
  Route* route = routes_.data();
  for (const Sample& sample : samples) {
    if (prefetches && &sample + kAhead < samples.data() + samples.size())
      __builtin_prefetch(&slots_[(&sample)[kAhead].digest().low & (slots_.size() - 1)]);
    *route++ = Find(sample);
  }
  return routes_;
}

}  // namespace batchtime
