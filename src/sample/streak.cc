#include "sample/streak.h"

namespace batchtime {

SampleColumn& StreakList::AddColumn(const SeriesSource& source, std::uint32_t index) {
  if (columns_used_ == columns_.size()) columns_.emplace_back();
  ++open_->columns;
  SampleColumn& column = columns_[columns_used_++];
  column.source = &source;
  column.index = index;
  column.estimated = false;
  column.entries.Clear();
  return column;
}

void StreakList::Clear() {
  items_.Clear();
  open_ = nullptr;
  columns_used_ = 0;
}

}  // namespace batchtime
