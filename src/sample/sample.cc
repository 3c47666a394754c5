#include "sample/sample.h"

namespace batchtime {

void SampleBlock::TurnPage() {
  if (numbers_kept_ / kPage == pages_.size()) pages_.emplace_back(kPage);
  page_ = pages_[numbers_kept_ / kPage].data();
}

void SampleBlock::Clear() {
  segments_.clear();
  samples_.clear();
  owners_.clear();
  numbers_kept_ = 0;
  is_prepared_ = false;
}

}  // namespace batchtime
