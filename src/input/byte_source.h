#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// Streams of bytes, which files, pipes and decoders all are.
namespace batchtime {

/// A stream of bytes. Failures throw Error.
class ByteSource {
 public:
  virtual ~ByteSource() = default;

  /// Waits for at least one byte; zero means the end.
  virtual std::size_t Read(char* out, std::size_t capacity) = 0;
  /// Whether Read would return at once, after waiting at most `patience`.
  virtual bool Ready(std::chrono::milliseconds /*patience*/) { return true; }
};

/// How inputs are read, and how far reading has come.
struct ReadControl {
  bool live = false;    ///< Hand on what has arrived instead of waiting for a full chunk.
  bool follow = false;  ///< A file's end is only a pause.
  const std::atomic<bool>* stop = nullptr;
  std::atomic<std::uint64_t>* bytes_read = nullptr;

  bool stopped() const { return stop != nullptr && *stop; }
};

class MemorySource : public ByteSource {
 public:
  explicit MemorySource(std::string_view bytes) : rest_(bytes) {}

  std::size_t Read(char* out, std::size_t capacity) override {
    const std::size_t size = rest_.copy(out, capacity);
    rest_.remove_prefix(size);
    return size;
  }

 private:
  std::string_view rest_;
};

/// Lets the start of a stream be looked at before it is read.
class PeekableSource : public ByteSource {
 public:
  explicit PeekableSource(ByteSource& inner) : inner_(inner) {}

  /// The next `size` bytes, or fewer at the end. With `hasty`, also fewer if the stream pauses
  /// after a line.
  std::string_view Peek(std::size_t size, bool hasty);
  void Skip(std::size_t size) { position_ += size; }
  /// Everything that is left; throws Error past `limit` bytes.
  std::string ReadRest(std::size_t limit, std::string_view name);

  std::size_t Read(char* out, std::size_t capacity) override;
  bool Ready(std::chrono::milliseconds patience) override;

 private:
  ByteSource& inner_;
  std::string head_;
  std::size_t position_ = 0;
  bool ended_ = false;
};

}  // namespace batchtime
