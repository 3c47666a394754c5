// Cuts a line of a log into numbers, each named by the words before it and the unit after it.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "infer/log/words.h"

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
  double resolution = 1;  ///< What its last digit is worth.
  Name name = {};
  bool bracketed = false;  ///< The mean in `0.3 (0.4)`, which has the name of the number before.

  /// Whether its name says that it counts steps or epochs.
  bool IsNamedCounter() const;
};

/// The state of a progress bar that prints its elapsed time.
struct Bar {
  std::size_t count;        ///< Its position in the numbers. The elapsed time follows it.
  double printed_pace = 0;  ///< Seconds per item by the bar's own, smoothed, rate.
  Senses unit = 0;
};

struct Line {
  std::string_view text;
  std::vector<Number> numbers;
  /// The first numbers, such as a timestamp and counters. The text among them tells kinds of line
  /// apart, together with `after_head`.
  std::size_t head = 0;
  std::string_view after_head;
  std::optional<Bar> bar;
};

/// Reads `text` into `line`, and returns other output that is glued on behind a bar.
std::string_view CutLine(std::string_view text, Line& line);

/// The bytes of the drawn bar or rule, such as `===>...`, that `text` starts with.
std::size_t DrawingSize(std::string_view text);

}  // namespace batchtime::infer
