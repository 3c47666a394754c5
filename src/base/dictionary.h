#pragma once

#include <cstdint>
#include <cstring>
#include <memory_resource>
#include <mutex>
#include <string_view>
#include <vector>

// Where the text of names and labels is stored. Each reading has a dictionary of its own, so that
// its labels are freed with it. Constants are in one that lasts as long as the process.

namespace batchtime {

/// Stores each text once, so that equal texts have equal addresses. Thread-safe.
class Dictionary {
 public:
  /// A size, which the text follows in memory. Its address is even.
  struct Entry {
    std::uint32_t size;

    std::string_view text() const { return {reinterpret_cast<const char*>(this + 1), size}; }
  };

  /// While it lives, this thread and the threads that it starts add texts to `dictionary`.
  class Use {
   public:
    explicit Use(Dictionary& dictionary);
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;
    ~Use();

   private:
    Dictionary* previous_;
  };

  /// Texts that `parent` has are not stored again. It must outlive this dictionary.
  explicit Dictionary(Dictionary* parent = &Constants()) : parent_(parent) {}

  static Dictionary& Constants();
  /// The one in Use on this thread, or else Constants().
  static Dictionary& Current();

  const Entry* Add(std::string_view text);
  /// Ends the life of its entries.
  void Clear();
  /// The number of its own entries, while no thread is adding any.
  std::size_t size() const { return size_; }

 private:
  const Entry* Find(std::string_view text, std::uint64_t hash);
  /// The slot that holds the text, or the empty one where it belongs.
  std::uint64_t& SlotOf(std::string_view text, std::uint64_t hash);
  void Grow();

  Dictionary* parent_;
  std::mutex mutex_;
  std::pmr::monotonic_buffer_resource entries_;
  // Open addressing. A slot is zero, or an entry's address under the top bits of its hash.
  std::vector<std::uint64_t> slots_ = std::vector<std::uint64_t>(16);
  std::size_t size_ = 0;
};

}  // namespace batchtime
