#pragma once

#include <cstdint>
#include <limits>

#include "sample/symbol.h"

namespace batchtime {

using Nanoseconds = std::int64_t;

inline constexpr std::int64_t kNotGiven = std::numeric_limits<std::int64_t>::min();

enum class Category : std::uint8_t {
  kOperator,
  kAnnotation,
  kCall,   ///< To the runtime or driver.
  kFrame,  ///< A Python frame.
  kUnknown,
  kKernel,
  kCopy,
  kAccelerator,  ///< MTIA, where only the name tells work from waiting.
  kNoWork,       ///< Wait records, counters and the profiler itself.
};

inline bool OnDevice(Category category) { return category >= Category::kKernel; }

/// A slice, or one end of it, as the file has it.
struct Event {
  char phase = 0;  ///< 'X', 'B' or 'E'.
  Category category = Category::kOperator;
  Symbol category_name;
  Symbol name;
  Symbol pid;
  Symbol tid;
  Symbol device;
  Symbol stream;
  Nanoseconds start = kNotGiven;
  Nanoseconds duration = kNotGiven;
  std::int64_t correlation = kNotGiven;
  std::int64_t bytes = kNotGiven;
};

}  // namespace batchtime
