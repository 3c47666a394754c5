#pragma once

#include <cstdint>
#include <memory>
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
  std::uint64_t digest = 0;  ///< Of the matched text, where repeats must be noticed.
  std::uint32_t line_start;
  std::uint32_t line_size;
  std::uint32_t lines_before;  ///< Since the start of the Matches.
  std::uint32_t first_number;

  /// It is a record that is applied at once, alone in its line and without a fault.
  bool is_plain = false;
  bool faulty = false;       ///< One of its numbers could not be read.
  bool touches_end = false;  ///< Its last field ends where the input breaks off.
};

struct Matches {
  const Program* program = nullptr;
  Buffer<Hit> hits;
  std::vector<Numeral> numbers;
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
