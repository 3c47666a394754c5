#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace batchtime {

/// A list of plain items for the innermost loops. std::vector::push_back takes a reference, so its
/// argument is built in memory and read back in other widths, which stalls the processor.
template <typename Item>
class Buffer {
  static_assert(std::is_trivially_destructible_v<Item>);

 public:
  Buffer() = default;
  Buffer(Buffer&& other) noexcept
      : items_(std::move(other.items_)),
        end_(std::exchange(other.end_, nullptr)),
        limit_(std::exchange(other.limit_, nullptr)) {}

  [[gnu::always_inline]] Item& Add(Item item) {
    if (end_ == limit_) [[unlikely]]
      Grow();
    return *end_++ = item;
  }
  void Clear() { end_ = items_.data(); }

  bool empty() const { return end_ == items_.data(); }
  std::size_t size() const { return end_ - items_.data(); }
  Item& back() { return end_[-1]; }
  std::span<Item> items() { return {items_.data(), end_}; }
  std::span<const Item> items() const { return {items_.data(), size()}; }

 private:
  [[gnu::noinline]] void Grow() {
    const std::size_t used = items_.size();
    items_.resize(std::max<std::size_t>(16, 2 * used));
    end_ = items_.data() + used;
    limit_ = items_.data() + items_.size();
  }

  std::vector<Item> items_;
  Item* end_ = nullptr;
  Item* limit_ = nullptr;
};

}  // namespace batchtime
