#include "input/byte_source.h"

#include <fmt/format.h>

#include <algorithm>

#include "batchtime/error.h"

namespace batchtime {

std::string_view PeekableSource::Peek(std::size_t size, bool hasty) {
  constexpr std::chrono::milliseconds kPause{20};
  constexpr std::size_t kFirstRead = 4096;
  constexpr std::size_t kLargestRead = 1 << 20;
  while (!ended_ && head_.size() - position_ < size) {
    const bool has_line = hasty && head_.find_first_of("\r\n", position_) != std::string::npos;
    if (has_line && !inner_.Ready(kPause)) break;
    const std::size_t had = head_.size();
    head_.resize(had + std::clamp(3 * had, kFirstRead, kLargestRead));
    const std::size_t got = inner_.Read(&head_[had], head_.size() - had);
    head_.resize(had + got);
    ended_ = got == 0;
  }
  return std::string_view(head_).substr(position_, size);
}

std::string PeekableSource::ReadRest(std::size_t limit, std::string_view name) {
  if (Peek(limit + 1, false).size() > limit) {
    throw Error(fmt::format("{}: larger than the limit of {} MiB for a file of this kind", name,
                            limit >> 20));
  }
  std::string rest = std::move(head_.erase(0, position_));
  head_.clear();
  position_ = 0;
  return rest;
}

std::size_t PeekableSource::Read(char* out, std::size_t capacity) {
  if (position_ == head_.size()) return ended_ ? 0 : inner_.Read(out, capacity);
  const std::size_t size = head_.copy(out, capacity, position_);
  position_ += size;
  return size;
}

bool PeekableSource::Ready(std::chrono::milliseconds patience) {
  return position_ < head_.size() || ended_ || inner_.Ready(patience);
}

}  // namespace batchtime
