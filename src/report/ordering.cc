#include "report/ordering.h"

#include <algorithm>
#include <array>
#include <bit>
#include <boost/endian/conversion.hpp>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <numeric>
#include <string>

#include "sample/containers.h"

namespace batchtime {
namespace {

/// A label's sort key, with eight of its bytes at hand so that comparing touches nothing else.
struct Keyed {
  std::uint64_t word;
  std::uint32_t label;
};

/// All the keys are alike before `offset`.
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
  boost::sort::pdqsort_branchless(items.begin(), items.end(),
                                  [](const Keyed& a, const Keyed& b) { return a.word < b.word; });
  for (auto first = items.begin(), last = first; first != items.end(); first = last) {
    while (last != items.end() && last->word == first->word) ++last;
    SortByKeys({first, last}, offset + sizeof(Keyed::word), key_of);
  }
}

/// The place of each of the labels, which are distinct.
std::vector<std::uint32_t> PlacesOfDistinct(const std::vector<Symbol>& labels) {
  std::string keys;
  std::vector<std::size_t> starts = {0};
  std::vector<Keyed> sorted(labels.size());
  for (std::uint32_t label = 0; label < labels.size(); ++label) {
    labels[label].AppendSortKey(keys);
    starts.push_back(keys.size());
    sorted[label].label = label;
  }
  SortByKeys(sorted, 0, [&](const Keyed& item) {
    return std::string_view(&keys[starts[item.label]], &keys[starts[item.label + 1]]);
  });
  std::vector<std::uint32_t> places(labels.size());
  for (std::uint32_t place = 0; place < sorted.size(); ++place) places[sorted[place].label] = place;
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

std::vector<Ordering::Entry> Ordering::Sorted() const {
  std::vector<Entry> entries;
  entries.reserve(keys_.size());
  for (std::uint32_t item = 0; item < keys_.size(); ++item) entries.push_back({keys_[item], item});
  // A radix sort, since Boost's is not stable.
  constexpr unsigned kBits = 11;
  constexpr std::size_t kBuckets = 1U << kBits;
  std::vector<Entry> moved(entries.size());
  for (unsigned shift = 0; shift < std::bit_width(key_count_ - 1); shift += kBits) {
    const auto bucket = [&](const Entry& entry) { return (entry.key >> shift) % kBuckets; };
    std::array<std::uint32_t, kBuckets> next{};
    for (const Entry& entry : entries) ++next[bucket(entry)];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
    for (const Entry& entry : entries) moved[next[bucket(entry)]++] = entry;
    entries.swap(moved);
  }
  return entries;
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
  ForEachRun(Sorted(), [&](Run ties) {
    for (const Entry& entry : ties) places.of_item[entry.item] = places.count;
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
