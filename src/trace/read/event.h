// What each tracer's reader hands to the TraceBuilder.
#pragma once

#include <cstdint>
#include <limits>
#include <string_view>

#include "sample/symbol.h"
#include "trace/trace.h"

namespace batchtime::trace {

inline constexpr std::int64_t kNotGiven = std::numeric_limits<std::int64_t>::min();

/// Whether differences and ends that involve this time stay in range.
inline bool IsUsableTime(Nanoseconds time) {
  constexpr Nanoseconds kLatest = Nanoseconds{1} << 61;
  return time > -kLatest && time < kLatest;
}

/// An event as the file has it, in the terms of the Chrome format.
struct Event {
  /// 'X' for a slice, 'B' and 'E' for its ends, 'b' and 'e' for the ends of an asynchronous one,
  /// 'M' for a lane's name and 'i' for an instant.
  char phase = 'X';
  Category category = Category::kUnknown;
  bool backward = false;  ///< The arguments say that it belongs to the backward pass.
  Symbol category_name = {};
  Symbol name = {};
  Symbol pid = {};
  Symbol tid = {};
  Symbol device = {};
  Symbol stream = {};
  Symbol async_id = {};
  Symbol operation = {};  ///< The type of a graph's node, such as Conv2D, where an argument has it.
  Nanoseconds start = kNotGiven;
  Nanoseconds duration = kNotGiven;
  std::int64_t correlation = kNotGiven;
  std::int64_t sequence = kNotGiven;
  std::int64_t step = kNotGiven;
  std::int64_t bytes = kNotGiven;
  /// Text that starts with the JSON of all arguments, for the few events that need more of them.
  /// It points into the reader's buffer, and is valid until TraceBuilder::Add returns.
  std::string_view arguments = {};

  /// Leaves the event without a time if either is out of range.
  void SetTimes(Nanoseconds from, Nanoseconds to) {
    if (!IsUsableTime(from) || !IsUsableTime(to)) return;
    start = from;
    duration = to - from;
  }
};

}  // namespace batchtime::trace
