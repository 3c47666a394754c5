#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace batchtime {

inline std::uint64_t HashBytes(std::string_view bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

/// Lets a map of strings be searched with a string_view.
struct TextHash {
  using is_transparent = void;            // NOLINT(readability-identifier-naming)
  using is_avalanching = std::true_type;  // NOLINT(readability-identifier-naming)
  std::size_t operator()(std::string_view text) const { return HashBytes(text); }
};

template <typename Key, typename Value>
using HashMap = boost::unordered_flat_map<Key, Value>;

template <typename Key>
using HashSet = boost::unordered_flat_set<Key>;

template <typename Value>
using TextMap = boost::unordered_flat_map<std::string, Value, TextHash, std::equal_to<>>;

template <typename Range, typename Item>
bool Contains(const Range& range, const Item& item) {
  return std::find(std::begin(range), std::end(range), item) != std::end(range);
}

/// The position of `item`, which is appended if it is new.
template <typename Item>
std::size_t AddUnique(std::vector<Item>& items, const std::type_identity_t<Item>& item) {
  const auto position = static_cast<std::size_t>(std::ranges::find(items, item) - items.begin());
  if (position == items.size()) items.push_back(item);
  return position;
}

template <typename Item, typename Range>
void AddAllUnique(std::vector<Item>& items, const Range& more) {
  for (const auto& item : more) AddUnique(items, item);
}

}  // namespace batchtime
