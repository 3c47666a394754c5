// Cuts a line of a log into numbers, each named by the words before it and the unit after it.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "infer/log/number.h"

namespace batchtime::infer {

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
  bool ends_with_head = false;   ///< With one more word, it would be of another kind.
  std::string_view phase_field;  ///< As `split=val`, if that comes after the head.
  std::optional<Bar> bar;
};

/// Reads `text` into `line`, and returns other output that is glued on behind a bar.
std::string_view CutLine(std::string_view text, Line& line);

/// The bytes of the drawn bar or rule, such as `===>...`, that `text` starts with.
std::size_t DrawingSize(std::string_view text);

}  // namespace batchtime::infer
