#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "sample/symbol.h"

// Sorting and grouping of very many rows by their labels.
namespace batchtime {

/// Numbers that stand for items: equal items share one, and they rise as the items do.
struct Places {
  std::vector<std::uint32_t> of_item;
  std::uint32_t count = 0;  ///< All are below this.
};

/// An absent label has place 0, and no other has.
Places PlacesOf(std::size_t count, const std::function<Symbol(std::size_t)>& label_of);

/// Items in order, as runs of those that tie. Within a run they keep their own order.
struct Runs {
  using Run = std::span<const std::uint32_t>;

  explicit Runs(const Places& places);
  std::size_t size() const { return starts.size() - 1; }
  Run operator[](std::size_t run) const {
    return Run(items).subspan(starts[run], starts[run + 1] - starts[run]);
  }

  std::vector<std::uint32_t> items;
  std::vector<std::uint32_t> starts;
};

/// Sorts and groups items by several columns at the cost of sorting integers, by packing the places
/// that an item has in each column into one word.
class Ordering {
 public:
  explicit Ordering(std::size_t items) : items_(items) {}

  /// Breaks the ties that are left. `place_of(item)` is below `places`.
  template <typename PlaceOf>
  void ThenBy(std::uint32_t places, const PlaceOf& place_of) {
    if (places < 2) return;
    keys_.resize(items_);
    if (key_count_ > std::numeric_limits<std::uint64_t>::max() / places) Compact();
    key_count_ *= places;
    for (std::size_t item = 0; item < keys_.size(); ++item)
      keys_[item] = keys_[item] * places + place_of(item);
  }
  void ThenBy(const Places& places) {
    ThenBy(places.count, [&](std::size_t item) { return places.of_item[item]; });
  }

  /// No place stays empty.
  Places ToPlaces() const;

 private:
  void Compact();

  std::size_t items_;
  std::vector<std::uint64_t> keys_;  // Empty for as long as all tie.
  std::uint64_t key_count_ = 1;
};

}  // namespace batchtime
