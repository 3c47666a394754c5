#include "sample/sample.h"

#include <atomic>

namespace batchtime {

std::uint64_t SampleBlock::FirstSerial() {
  constexpr unsigned kBitsPerBlock = 40;
  static std::atomic<std::uint64_t> blocks = 0;
  return ++blocks << kBitsPerBlock | 1U;
}

void SampleBlock::StartSegment(const Context& context) {
  ++serial_;
  Segment& segment = segments_.emplace_back();
  segment.context = context;
  segment.first = samples_.size();
}

void SampleBlock::TurnPage() {
  if (numbers_kept_ / kPage == pages_.size()) pages_.emplace_back(kPage);
  page_ = pages_[numbers_kept_ / kPage].data();
}

void SampleBlock::Clear() {
  ++serial_;
  segments_.clear();
  samples_.Clear();
  owners_.clear();
  numbers_kept_ = 0;
  is_prepared_ = false;
}

}  // namespace batchtime
