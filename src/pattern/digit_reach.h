#pragma once

#include <cstddef>
#include <string_view>

// Whether an expression can tell long runs of digits apart by their length.

namespace batchtime {

/// The fewest digits after a point that make a long fraction. No shorthand counts so far.
inline constexpr std::size_t kLongFraction = 10;

/// Whether it may take kLongFraction digits in a row other than by a loop over single characters,
/// as `\d{12}` and `(?:\d\d)+` do. If not, such a loop takes whatever a longer run has more, and
/// the match is otherwise the same. Never says no when it does.
bool CountsLongRuns(std::string_view expression);

}  // namespace batchtime
