#include "input/chunk_reader.h"

#include <algorithm>
#include <cstring>

namespace batchtime {

void Chunk::Reserve(std::size_t capacity) {
  if (bytes_ && capacity <= capacity_) return;
  capacity_ = capacity + capacity / 8;
  // NOLINTNEXTLINE(modernize-avoid-c-arrays)
  auto larger = std::make_unique_for_overwrite<char[]>(capacity_ + kPadding);
  std::copy_n(bytes_.get(), size_, larger.get());
  bytes_ = std::move(larger);
}

bool ChunkReader::Fill(Chunk& chunk, std::size_t size) {
  constexpr std::chrono::milliseconds kWaitForMore{5};
  constexpr std::chrono::milliseconds kWaitForAny{100};
  constexpr std::chrono::milliseconds kLongestDelay{50};
  chunk.Reserve(size);
  const auto start = std::chrono::steady_clock::now();
  for (bool any = false; !ended_ && chunk.size_ < size; any = true) {
    if (input_.control.live &&
        (!input_.bytes.Ready(any ? kWaitForMore : kWaitForAny) ||
         (any && std::chrono::steady_clock::now() - start > kLongestDelay))) {
      return false;
    }
    const std::size_t got = input_.bytes.Read(chunk.data() + chunk.size_, size - chunk.size_);
    chunk.size_ += got;
    ended_ = got == 0;
  }
  return true;
}

void ChunkReader::DropOverlongRecord(Chunk& chunk) {
  if (!dropping_ && chunk.size_ <= framing_.longest_record) return;
  const std::size_t end = framing_.first_end(chunk.text());
  if (!dropping_ && end != 0 && end - 1 <= framing_.longest_record) return;
  chunk.lost_record |= !dropping_;
  dropping_ = end == 0;
  const std::size_t dropped = dropping_ ? chunk.size_ : end - 1;  // Its terminator stays.
  chunk.size_ -= dropped;
  std::memmove(chunk.data(), chunk.data() + dropped, chunk.size_);
}

bool ChunkReader::Next(Chunk& chunk) {
  if (ended_) return false;
  chunk.size_ = 0;
  chunk.lost_record = false;
  chunk.Reserve(carried_.size() + chunk_size_);
  chunk.size_ = carried_.copy(chunk.data(), carried_.size());

  std::size_t end = 0;
  for (bool flowing = true; end == 0 && flowing && !ended_;) {
    // Doubling keeps the search for the end of a long record linear.
    flowing = Fill(chunk, chunk.size_ + std::max(chunk_size_, chunk.size_));
    DropOverlongRecord(chunk);
    end = ended_ ? chunk.size_ : framing_.last_end(chunk.text());
  }
  carried_ = chunk.text().substr(end);
  chunk.size_ = end;
  chunk.last = ended_;
  std::memset(chunk.data() + end, 0, Chunk::kPadding);
  return true;
}

}  // namespace batchtime
