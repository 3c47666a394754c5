#include "sample/sample.h"

#include <atomic>

namespace batchtime {

std::uint64_t SampleBlock::FirstSerial() {
  constexpr unsigned kBitsPerBlock = 40;
  static std::atomic<std::uint64_t> blocks = 0;
  return ++blocks << kBitsPerBlock | 1U;
}

void SampleBlock::Clear() {
  ++serial_;
  segments_.Clear();
  samples_.Clear();
  streaks_.Clear();
  owners_.clear();
  numbers_.Clear();
  is_prepared_ = false;
}

}  // namespace batchtime
