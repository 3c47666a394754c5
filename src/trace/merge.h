// Reads several sorted sequences as one, without copying them.
#pragma once

#include <algorithm>
#include <vector>

namespace batchtime::trace {

/// Each cursor stands on an `item()`, and `Advance()` is false at its end. Among equal items those
/// of an earlier cursor come first.
template <typename Cursor, typename Less, typename Visit>
void MergeSorted(std::vector<Cursor>& cursors, const Less& less, const Visit& visit) {
  const auto later = [&](const Cursor* a, const Cursor* b) {
    return a < b ? less(b->item(), a->item()) : !less(a->item(), b->item());
  };
  std::vector<Cursor*> heap;
  heap.reserve(cursors.size());
  for (Cursor& cursor : cursors) heap.push_back(&cursor);
  std::ranges::make_heap(heap, later);
  while (!heap.empty()) {
    std::ranges::pop_heap(heap, later);
    Cursor* const first = heap.back();
    heap.pop_back();
    bool more = true;
    // A cursor usually stays the first for long, and then costs one comparison an item.
    for (; more && (heap.empty() || later(heap.front(), first)); more = first->Advance())
      visit(first->item());
    if (!more) continue;
    heap.push_back(first);
    std::ranges::push_heap(heap, later);
  }
}

}  // namespace batchtime::trace
