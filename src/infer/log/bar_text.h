// Finds a progress bar in a line.
#pragma once

#include <optional>
#include <string_view>

namespace batchtime::infer {

struct BarText {
  std::string_view title;
  std::string_view count;  ///< Up to the bracket.
  std::string_view inside;
};

/// Only a bar that shows its count and its elapsed time is found.
std::optional<BarText> FindBar(std::string_view text);

}  // namespace batchtime::infer
