#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <cstdint>
#include <deque>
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

struct AlreadyHashed {
  using is_avalanching = std::true_type;  // NOLINT(readability-identifier-naming)
  std::size_t operator()(std::uint64_t hash) const { return hash; }
};

/// For keys that are good hashes themselves.
template <typename Value>
using MapByHash = boost::unordered_flat_map<std::uint64_t, Value, AlreadyHashed>;

template <typename Value>
using TextMap = boost::unordered_flat_map<std::string, Value, TextHash, std::equal_to<>>;

/// Keeps equal items out of a deque, at a cost of eight bytes each and without a second copy.
template <typename Item>
class UniqueAppender {
 public:
  explicit UniqueAppender(std::deque<Item>& items) : entries_(0, {}, SameItem{&items}) {}

  /// The position of the equal item if this object has appended one, otherwise of `item` itself.
  std::uint32_t Append(Item item) {
    std::deque<Item>& items = *entries_.key_eq().items;
    const std::uint64_t hash = hash_value(item);
    const Entry entry{static_cast<std::uint32_t>(hash ^ hash >> 32U),
                      static_cast<std::uint32_t>(items.size())};
    items.push_back(std::move(item));
    const auto [found, added] = entries_.insert(entry);
    if (!added) items.pop_back();
    return found->position;
  }
  std::size_t size() const { return entries_.key_eq().items->size(); }
  void Forget() { entries_.clear(); }

 private:
  struct Entry {
    std::uint32_t hash;
    std::uint32_t position;
  };
  struct HashOfEntry {
    std::size_t operator()(Entry entry) const { return entry.hash; }
  };
  struct SameItem {
    std::deque<Item>* items;
    bool operator()(Entry a, Entry b) const {
      return a.hash == b.hash && (*items)[a.position] == (*items)[b.position];
    }
  };

  boost::unordered_flat_set<Entry, HashOfEntry, SameItem> entries_;
};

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
