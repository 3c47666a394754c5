#include "report/rows/ordering.h"

#include <algorithm>
#include <array>
#include <boost/endian/conversion.hpp>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <numeric>
#include <string>

#include "base/containers.h"

namespace batchtime {
namespace {

struct Keyed {
  std::uint64_t word;
  std::uint32_t item;
};

/// Sorts by the words, and visits each run of equal ones.
template <typename Visit>
void ForEachTie(std::span<Keyed> items, const Visit& visit) {
  boost::sort::pdqsort_branchless(items.begin(), items.end(),
                                  [](const Keyed& a, const Keyed& b) { return a.word < b.word; });
  for (auto first = items.begin(), last = first; first != items.end(); first = last) {
    while (last != items.end() && last->word == first->word) ++last;
    visit(std::span(first, last));
  }
}

/// Eight bytes at a time, so that comparing touches nothing else. All are alike before `offset`.
template <typename KeyOf>
void SortByKeys(std::span<Keyed> items, std::size_t offset, const KeyOf& key_of) {
  constexpr std::size_t kFew = 4;
  constexpr std::size_t kDeepest = 256;
  if (items.size() <= kFew || offset >= kDeepest) {
    std::ranges::sort(items, {}, key_of);
    return;
  }
  for (Keyed& item : items) {
    const std::string_view key = key_of(item);
    std::array<unsigned char, sizeof item.word> bytes{};
    std::ranges::copy(key.substr(std::min(offset, key.size()), bytes.size()), bytes.begin());
    item.word = boost::endian::load_big_u64(bytes.data());
  }
  ForEachTie(items, [&](std::span<Keyed> ties) {
    SortByKeys(ties, offset + sizeof(Keyed::word), key_of);
  });
}

/// The place of each of the labels, which are distinct.
std::vector<std::uint32_t> PlacesOfDistinct(const std::vector<Symbol>& labels) {
  std::string keys;
  std::vector<std::size_t> starts = {0};
  std::vector<Keyed> sorted(labels.size());
  for (std::uint32_t label = 0; label < labels.size(); ++label) {
    constexpr std::size_t kAhead = 8;
    labels[std::min(label + kAhead, labels.size() - 1)].Prefetch();
    labels[label].AppendSortKey(keys);
    starts.push_back(keys.size());
    sorted[label].item = label;
  }
  SortByKeys(sorted, 0, [&](const Keyed& one) {
    return std::string_view(&keys[starts[one.item]], &keys[starts[one.item + 1]]);
  });
  std::vector<std::uint32_t> places(labels.size());
  for (std::uint32_t place = 0; place < sorted.size(); ++place) places[sorted[place].item] = place;
  return places;
}

}  // namespace

Places PlacesOf(const std::vector<Symbol>& labels) {
  std::vector<Symbol> distinct = {Symbol()};
  HashMap<Symbol, std::uint32_t> ids = {{Symbol(), 0}};
  Places places{std::vector<std::uint32_t>(labels.size())};
  std::uint32_t id = 0;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (labels[i] != distinct[id]) {
      id = ids.try_emplace(labels[i], static_cast<std::uint32_t>(distinct.size())).first->second;
      if (id == distinct.size()) distinct.push_back(labels[i]);
    }
    places.of_item[i] = id;
  }
  const std::vector<std::uint32_t> place_of_id = PlacesOfDistinct(distinct);
  for (std::uint32_t& place : places.of_item) place = place_of_id[place];
  places.count = static_cast<std::uint32_t>(distinct.size());
  return places;
}

Runs::Runs(const Places& places) : items(places.of_item.size()), starts(places.count + 1) {
  for (const std::uint32_t place : places.of_item) ++starts[place];
  std::inclusive_scan(starts.begin(), starts.end(), starts.begin());
  for (auto item = static_cast<std::uint32_t>(items.size()); item-- > 0;)
    items[--starts[places.of_item[item]]] = item;
}

Places Ordering::ToPlaces() const {
  constexpr std::size_t kSparsest = 8;
  Places places{std::vector<std::uint32_t>(keys_.size())};
  if (key_count_ <= kSparsest * keys_.size()) {  // A table of all keys is smaller than a sort.
    std::vector<std::uint32_t> place_of_key(key_count_ + 1);
    for (const std::uint64_t key : keys_) place_of_key[key] = 1;
    std::exclusive_scan(place_of_key.begin(), place_of_key.end(), place_of_key.begin(), 0U);
    std::ranges::transform(keys_, places.of_item.begin(),
                           [&](std::uint64_t key) { return place_of_key[key]; });
    places.count = place_of_key.back();
    return places;
  }
  std::vector<Keyed> sorted(keys_.size());
  for (std::uint32_t item = 0; item < keys_.size(); ++item) sorted[item] = {keys_[item], item};
  ForEachTie(sorted, [&](std::span<const Keyed> ties) {
    for (const Keyed& tie : ties) places.of_item[tie.item] = places.count;
    ++places.count;
  });
  return places;
}

void Ordering::Compact() {
  const Places places = ToPlaces();
  keys_.assign(places.of_item.begin(), places.of_item.end());
  key_count_ = places.count;
}

}  // namespace batchtime
