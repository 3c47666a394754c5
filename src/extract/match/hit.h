#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "base/buffer.h"
#include "extract/compile/rule_book.h"
#include "extract/record.h"

namespace batchtime {

/// A test in a line, with everything done that does not depend on the lines before.
struct Hit {
  const LineTest* test;
  const Binding* binding;  ///< Null unless the test has a rule.
  Symbol rank = {};
  std::uint32_t extent_start;  ///< Of the matched text, in the line.
  std::uint32_t extent_size;
  std::uint32_t line_start;
  std::uint32_t line_size;
  std::uint32_t lines_before;  ///< Since the start of the Matches.
  std::uint32_t first_number;

  /// It is a record that is applied at once, without a fault, in a line that no other parser reads.
  bool is_plain = false;
  bool faulty = false;       ///< One of its numbers could not be read.
  bool touches_end = false;  ///< Its last field ends where the input breaks off.

  /// Of the matched text, by which repeats are noticed. `text` is that of the Matches.
  std::uint64_t DigestIn(std::string_view text) const {
    return HashBytes({text.data() + line_start + extent_start, extent_size});
  }
};

/// The numbers of a chunk's hits. Old ones are written over, which is quicker than making each
/// anew.
class HitNumbers {
 public:
  /// Appends `count`, which the caller sets.
  [[gnu::always_inline]] Numeral* Extend(std::uint32_t count) {
    if (size_ + count > capacity_) [[unlikely]]
      Grow(count);
    return items_.data() + std::exchange(size_, size_ + count);
  }
  void Clear() { size_ = 0; }

  std::uint32_t size() const { return size_; }
  const Numeral* data() const { return items_.data(); }

 private:
  [[gnu::noinline]] void Grow(std::uint32_t count) {
    items_.resize(capacity_ = 2 * (size_ + count));
  }

  std::vector<Numeral> items_;
  std::uint32_t size_ = 0;
  std::uint32_t capacity_ = 0;
};

struct Matches {
  const Program* program = nullptr;
  Buffer<Hit> hits;
  HitNumbers numbers;
  // Where the hits' bindings lie: those made for one line, and those that the matcher has cached.
  RecordStore bindings;
  std::shared_ptr<const RecordStore> cached_bindings;
  /// Where matching stopped: at the end, before a line with a signature, or after a header whose
  /// rows the program may not know.
  std::size_t end = 0;
  std::int64_t lines = 0;  ///< Up to `end`.
  const LineTest* signature = nullptr;
};

}  // namespace batchtime
