#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "sample/symbol.h"

namespace batchtime {

/// Numbers that stand for items: equal items share one, and they rise as the items do.
struct Places {
  std::vector<std::uint32_t> of_item;
  std::uint32_t count = 0;  ///< All are below this.
};

/// An absent label has place 0, and no other has.
Places PlacesOf(const std::vector<Symbol>& labels);

/// Sorts and groups items by several columns at the cost of sorting integers, by packing the places
/// that an item has in each column into one word.
class Ordering {
 public:
  struct Entry {
    std::uint64_t key;
    std::uint32_t item;
  };
  using Run = std::span<const Entry>;

  explicit Ordering(std::size_t items) : keys_(items) {}

  /// Breaks the ties that are left. `place_of(item)` is below `places`.
  template <typename PlaceOf>
  void ThenBy(std::uint32_t places, const PlaceOf& place_of) {
    if (places < 2) return;
    if (key_count_ > std::numeric_limits<std::uint64_t>::max() / places) Compact();
    key_count_ *= places;
    for (std::size_t item = 0; item < keys_.size(); ++item)
      keys_[item] = keys_[item] * places + place_of(item);
  }
  void ThenBy(const Places& places) {
    ThenBy(places.count, [&](std::size_t item) { return places.of_item[item]; });
  }

  /// Ties keep the order of their items.
  std::vector<Entry> Sorted() const;
  Places ToPlaces() const;

 private:
  void Compact();

  std::vector<std::uint64_t> keys_;
  std::uint64_t key_count_ = 1;
};

/// Visits each run of ties among sorted entries.
template <typename Visit>
void ForEachRun(Ordering::Run sorted, const Visit& visit) {
  for (auto first = sorted.begin(), last = first; first != sorted.end(); first = last) {
    while (last != sorted.end() && last->key == first->key) ++last;
    visit(Ordering::Run(first, last));
  }
}

}  // namespace batchtime
