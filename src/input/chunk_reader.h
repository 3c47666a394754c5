#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "input/input.h"

// Cuts an input into chunks of whole records, which threads can work on apart.
namespace batchtime {

inline constexpr std::size_t kDefaultChunkSize = std::size_t{256} << 10;

/// Whole records of an input, followed by kPadding bytes that may be read and written.
class Chunk {
 public:
  static constexpr std::size_t kPadding = 128;

  char* data() { return bytes_.get(); }
  std::string_view text() const { return {bytes_.get(), size_}; }
  void Truncate(std::size_t size) {
    size_ = size;
    bytes_[size] = '\0';
  }

  bool last = false;         ///< The input ends here, perhaps inside a record.
  bool lost_record = false;  ///< A record over the limit stood before the text.

 private:
  friend class ChunkReader;
  void Reserve(std::size_t capacity);

  std::unique_ptr<char[]> bytes_;  // NOLINT(modernize-avoid-c-arrays): a vector would zero them.
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

/// How a format's records end.
struct Framing {
  /// The offset just past the last complete record; zero if there is none.
  std::function<std::size_t(std::string_view)> last_end;
  /// The same for the first one.
  std::function<std::size_t(std::string_view)> first_end;
  std::size_t longest_record = 0;  ///< Without its terminator.
};

class ChunkReader {
 public:
  ChunkReader(Input& input, Framing framing, std::size_t chunk_size)
      : input_(input), framing_(std::move(framing)), chunk_size_(chunk_size) {}

  /// False after the last chunk. A live input that pauses gives empty chunks.
  bool Next(Chunk& chunk);
  bool ended() const { return ended_; }

 private:
  /// False if a live input paused first.
  bool Fill(Chunk& chunk, std::size_t size);
  void DropOverlongRecord(Chunk& chunk);

  Input& input_;
  Framing framing_;
  std::size_t chunk_size_;
  std::string carried_;
  bool ended_ = false;
  bool dropping_ = false;
};

}  // namespace batchtime
