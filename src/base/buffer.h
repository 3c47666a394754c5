#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <type_traits>
#include <vector>

namespace batchtime {

/// A list of plain items for the innermost loops. std::vector::push_back takes a reference, so its
/// argument is built in memory and read back in other widths, which stalls the processor.
template <typename Item>
class Buffer {
  static_assert(std::is_trivially_copyable_v<Item>);

 public:
  [[gnu::always_inline]] void Add(Item item) {
    if (size_ == capacity_) [[unlikely]]
      Grow();
    items_[size_++] = item;
  }
  void Clear() { size_ = 0; }

  std::size_t size() const { return size_; }
  std::span<Item> items() { return {items_.data(), size_}; }
  std::span<const Item> items() const { return {items_.data(), size_}; }

 private:
  [[gnu::noinline]] void Grow() {
    items_.resize(capacity_ = std::max<std::size_t>(16, 2 * capacity_));
  }

  std::vector<Item> items_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace batchtime
