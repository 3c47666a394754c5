#include "report/ordering.h"

#include <array>
#include <bit>
#include <boost/sort/spreadsort/string_sort.hpp>
#include <numeric>
#include <string>

#include "sample/containers.h"

namespace batchtime {
namespace {

/// The place of each of the labels, which are distinct.
std::vector<std::uint32_t> PlacesOfDistinct(const std::vector<Symbol>& labels) {
  struct Keyed {
    std::size_t start;
    std::uint32_t size;
    std::uint32_t label;
  };
  std::string keys;
  std::vector<Keyed> sorted;
  sorted.reserve(labels.size());
  for (std::uint32_t label = 0; label < labels.size(); ++label) {
    const std::size_t start = keys.size();
    labels[label].AppendSortKey(keys);
    sorted.push_back({start, static_cast<std::uint32_t>(keys.size() - start), label});
  }
  const auto key = [&](const Keyed& one) { return std::string_view(&keys[one.start], one.size); };
  boost::sort::spreadsort::string_sort(
      sorted.begin(), sorted.end(),
      [&](const Keyed& one, std::size_t at) { return static_cast<unsigned char>(key(one)[at]); },
      [](const Keyed& one) { return std::size_t{one.size}; },
      [&](const Keyed& a, const Keyed& b) { return key(a) < key(b); });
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
  Places places{std::vector<std::uint32_t>(keys_.size())};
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
