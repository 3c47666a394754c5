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
  if (segments_used_ == segments_.size()) segments_.emplace_back();
  Segment& segment = segments_[segments_used_++];
  segment.context = context;
  segment.end = BatchEnd::kNone;
  segment.first = samples_.size();
}

void SampleBlock::TurnPage() {
  if (numbers_kept_ / kPage == pages_.size()) pages_.emplace_back(kPage);
  page_ = pages_[numbers_kept_ / kPage].data();
}

void SampleBlock::Clear() {
  ++serial_;
  segments_used_ = 0;
  samples_.Clear();
  owners_.clear();
  numbers_kept_ = 0;
  is_prepared_ = false;
}

}  // namespace batchtime
