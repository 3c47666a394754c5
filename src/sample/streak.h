#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "number/decimal.h"
#include "sample/context.h"
#include "sample/series.h"

// A training loop prints the same few metrics for batch after batch. What those batches share is
// then worked out once, and each metric is handled in a loop of its own.

namespace batchtime {

/// The batches after one that differ from it only in their values and numbers. One more like them
/// follows, so each of them is whole.
struct Streak {
  std::uint32_t length = 0;
  std::int64_t stride = 0;  ///< From each batch to the next.
};

/// The samples of one series that came during a streak, in order. Some may be of batches before it.
struct SampleColumn {
  struct Entry {
    const Decimal* total;
    std::int64_t ordinal;
    std::int64_t count;
    std::int64_t span;
  };

  const SeriesSource* source = nullptr;
  std::uint32_t index = 0;  ///< Among the source's series.
  bool estimated = false;   ///< Whether any of them is.
  Buffer<Entry> entries;
};

/// The streaks of a SampleBlock, each with its samples in columns.
class StreakList {
 public:
  struct Item {
    Context before;
    Streak batches;
    std::size_t first_column;
    std::size_t columns = 0;
    std::size_t segments_before = 0;  ///< Of the block.
  };

  void Open(const Context& before, Streak batches) {
    open_ = &items_.Add({before, batches, columns_used_});
  }
  void Close(std::size_t segments_before) {
    std::exchange(open_, nullptr)->segments_before = segments_before;
  }
  /// Whether a streak is open, and its columns can hold a sample of that context.
  [[gnu::always_inline]] bool Takes(const Context& context) const {
    return open_ != nullptr && context.batch && context.SharesAllButBatch(open_->before) &&
           *context.batch - context.ordinal == *open_->before.batch - open_->before.ordinal;
  }
  /// Of the open streak. Valid until another is added.
  [[gnu::always_inline]] SampleColumn& ColumnOf(const SeriesSource& source, std::uint32_t index) {
    for (SampleColumn& column : ColumnsOf(*open_)) {
      if (column.source == &source && column.index == index) return column;
    }
    return AddColumn(source, index);
  }
  void Clear();

  std::span<const Item> items() const { return items_.items(); }
  std::span<SampleColumn> ColumnsOf(const Item& item) {
    return {columns_.data() + item.first_column, item.columns};
  }
  std::span<const SampleColumn> ColumnsOf(const Item& item) const {
    return {columns_.data() + item.first_column, item.columns};
  }

 private:
  SampleColumn& AddColumn(const SeriesSource& source, std::uint32_t index);

  Buffer<Item> items_;
  Item* open_ = nullptr;
  std::vector<SampleColumn> columns_;  // Those past the used ones keep their memory.
  std::size_t columns_used_ = 0;
};

}  // namespace batchtime
