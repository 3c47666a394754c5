#include "trace/slice_log.h"

#include <algorithm>

#include "trace/merge.h"

namespace batchtime::trace {
namespace {

constexpr std::size_t kSlicesPerBlock = 8192;
constexpr std::size_t kMostBytesPerSlice = 40;

bool OuterFirst(const HostSlice& a, const HostSlice& b) {
  return a.start != b.start ? a.start < b.start : a.end > b.end;
}

/// Seven bits to a byte; the eighth says that more follow.
void PutNumber(std::uint8_t*& out, std::uint64_t number) {
  for (; number >= 0x80; number >>= 7U) *out++ = static_cast<std::uint8_t>(number | 0x80U);
  *out++ = static_cast<std::uint8_t>(number);
}

/// Decodes one block.
class BlockCursor {
 public:
  explicit BlockCursor(const std::vector<std::uint8_t>& block)
      : next_(block.data()), end_(block.data() + block.size()) {
    Advance();
  }

  const HostSlice& item() const { return slice_; }

  bool Advance() {
    if (next_ == end_) return false;
    slice_.start = static_cast<Nanoseconds>(static_cast<std::uint64_t>(slice_.start) + Take());
    slice_.end = slice_.start + static_cast<Nanoseconds>(Take());
    const std::uint64_t tag = Take();
    slice_.type = static_cast<std::uint32_t>(tag >> 2U);
    slice_.detail = (tag & 2U) != 0 ? static_cast<std::uint32_t>(Take()) : 0;
    slice_.id = (tag & 1U) != 0 ? last_id_ ^= static_cast<std::uint32_t>(Take()) : kNoIndex;
    return true;
  }

 private:
  std::uint64_t Take() {
    std::uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
      const std::uint64_t byte = *next_++;
      number |= (byte & 0x7FU) << shift;
      if (byte < 0x80) return number;
    }
  }

  const std::uint8_t* next_;
  const std::uint8_t* end_;
  HostSlice slice_{};
  std::uint32_t last_id_ = 0;
};

}  // namespace

void SliceLog::Add(const HostSlice& slice) {
  pending_.push_back(slice);
  if (pending_.size() == kSlicesPerBlock) Pack();
}

void SliceLog::Close() {
  if (!pending_.empty()) Pack();
  pending_.shrink_to_fit();
}

void SliceLog::Pack() {
  if (!std::ranges::is_sorted(pending_, OuterFirst)) std::ranges::stable_sort(pending_, OuterFirst);
  std::vector<std::uint8_t> bytes(pending_.size() * kMostBytesPerSlice);
  std::uint8_t* out = bytes.data();
  Nanoseconds last_start = 0;
  std::uint32_t last_id = 0;
  for (const HostSlice& slice : pending_) {
    const bool has_id = slice.id != kNoIndex;
    PutNumber(out, slice.start - std::exchange(last_start, slice.start));
    PutNumber(out, slice.duration());
    PutNumber(out,
              std::uint64_t{slice.type} << 2U | (slice.detail != 0 ? 2 : 0) | (has_id ? 1 : 0));
    if (slice.detail != 0) PutNumber(out, slice.detail);
    if (has_id) PutNumber(out, slice.id ^ std::exchange(last_id, slice.id));
  }
  blocks_.emplace_back(bytes.data(), out);
  pending_.clear();
}

void SliceLog::ForEach(const std::function<void(const HostSlice&)>& visit) const {
  std::vector<BlockCursor> cursors(blocks_.begin(), blocks_.end());
  MergeSorted(
      cursors, [](const auto& a, const auto& b) { return OuterFirst(a, b); }, visit);
}

}  // namespace batchtime::trace
