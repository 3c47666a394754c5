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
struct SortCodes {
  std::vector<std::uint32_t> of_item;
  std::uint32_t count = 0;  ///< All are below this.
};

/// An absent label has code 0, and no other has.
SortCodes SortCodesOf(std::size_t count, const std::function<Symbol(std::size_t)>& label_of);

/// Items in order, grouped where their codes are equal. Within such a tie they keep their order.
struct Ties {
  using Tie = std::span<const std::uint32_t>;

  explicit Ties(const SortCodes& codes);
  std::size_t size() const { return starts.size() - 1; }
  Tie operator[](std::size_t tie) const {
    return Tie(items).subspan(starts[tie], starts[tie + 1] - starts[tie]);
  }

  std::vector<std::uint32_t> items;
  std::vector<std::uint32_t> starts;
};

/// Sorts and groups items by several columns at the cost of sorting integers, by packing the codes
/// that an item has in each column into one word.
class Ordering {
 public:
  explicit Ordering(std::size_t items) : items_(items) {}

  /// Breaks the ties that are left. `code_of(item)` is below `codes`.
  template <typename CodeOf>
  void ThenBy(std::uint32_t codes, const CodeOf& code_of) {
    if (codes < 2) return;
    keys_.resize(items_);
    if (key_count_ > std::numeric_limits<std::uint64_t>::max() / codes) Compact();
    key_count_ *= codes;
    for (std::size_t item = 0; item < keys_.size(); ++item)
      keys_[item] = keys_[item] * codes + code_of(item);
  }
  void ThenBy(const SortCodes& codes) {
    ThenBy(codes.count, [&](std::size_t item) { return codes.of_item[item]; });
  }

  /// Every code below the count is used.
  SortCodes ToSortCodes() const;

 private:
  void Compact();

  std::size_t items_;
  std::vector<std::uint64_t> keys_;  // Empty for as long as all tie.
  std::uint64_t key_count_ = 1;
};

}  // namespace batchtime
