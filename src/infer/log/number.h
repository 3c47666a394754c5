// Reads one number of a log line, with its total and its unit.
#pragma once

#include <cstdint>
#include <string_view>

#include "infer/log/cursor.h"

namespace batchtime::infer {

enum class Form : std::uint8_t {
  kInteger,
  kReal,
  kDuration,  ///< It has its own unit of time, or is written like a clock.
  kTimestamp,
};

/// `before`, `text` and `after` of a line's numbers follow each other without gaps.
struct Number {
  std::string_view before;
  std::string_view text;
  std::string_view after = {};       ///< Its total and its unit.
  std::string_view key = {};         ///< The end of `before` that names it.
  std::string_view total_text = {};  ///< In `after`: the 50 of `3/50`.
  Form form = Form::kInteger;
  double value = 0;  ///< Durations and timestamps in seconds.
  double total = 0;
  double magnitude = 1;   ///< The 1,000 of `37.5k`, by which `value` has been multiplied.
  double resolution = 1;  ///< What its last digit is worth.
  Name name = {};
  bool bracketed = false;  ///< The mean in `0.3 (0.4)`, which has the name of the number before.

  /// Whether its name says that it counts steps or epochs.
  bool IsNamedCounter() const;
  /// Whether it is like the 100 of `time per 100 steps`, which is no time itself.
  bool CountsForTime() const;
};

/// Reads the value at the cursor, and what belongs to it, into a number that has its key and name.
void TakeNumber(Cursor& cursor, Number& number);

}  // namespace batchtime::infer
