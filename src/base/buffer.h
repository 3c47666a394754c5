#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

namespace batchtime {

/// A list of plain items for the innermost loops. std::vector::push_back takes a reference, so its
/// argument is built in memory and read back in other widths, which stalls the processor.
template <typename Item>
class Buffer {
  static_assert(std::is_trivially_destructible_v<Item>);

 public:
  Buffer() = default;
  Buffer(Buffer&& other) noexcept
      : begin_(std::exchange(other.begin_, nullptr)),
        end_(std::exchange(other.end_, nullptr)),
        limit_(std::exchange(other.limit_, nullptr)) {}
  ~Buffer() { Free(); }

  [[gnu::always_inline]] Item& Add(Item item) {
    if (end_ == limit_) [[unlikely]]
      Grow();
    return *std::construct_at(end_++, item);
  }
  /// For an item too large for registers, which the caller fills in.
  [[gnu::always_inline]] Item& Add() {
    if (end_ == limit_) [[unlikely]]
      Grow();
    return *new (end_++) Item;
  }
  /// Appends `count` items, which the caller fills in.
  std::span<Item> Extend(std::size_t count) {
    while (static_cast<std::size_t>(limit_ - end_) < count) Grow();
    return {std::exchange(end_, end_ + count), count};
  }
  void DropFirst(std::size_t count) { end_ = std::shift_left(begin_, end_, count); }
  void Clear() { end_ = begin_; }

  bool empty() const { return end_ == begin_; }
  std::size_t size() const { return end_ - begin_; }
  Item& back() { return end_[-1]; }
  std::span<Item> items() { return {begin_, end_}; }
  std::span<const Item> items() const { return {begin_, end_}; }

 private:
  [[gnu::noinline]] void Grow() {
    const std::size_t capacity = std::max<std::size_t>(16, 4 * (limit_ - begin_));
    Item* const larger = std::allocator<Item>().allocate(capacity);
    end_ = std::uninitialized_copy(begin_, end_, larger);
    Free();
    begin_ = larger;
    limit_ = larger + capacity;
  }
  void Free() {
    if (begin_ != nullptr) std::allocator<Item>().deallocate(begin_, limit_ - begin_);
  }

  Item* begin_ = nullptr;
  Item* end_ = nullptr;
  Item* limit_ = nullptr;
};

}  // namespace batchtime
