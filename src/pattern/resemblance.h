#pragma once

#include <optional>

#include "pattern/pattern.h"

// A line whose value is spelled in an unforeseen way does not match, and would vanish unnoticed.
namespace batchtime {

/// A pattern for the lines that `pattern` is meant for, whatever their metrics' values and units
/// look like. Nothing if it has no word to tell those lines from others with a number.
std::optional<Pattern> ResemblanceOf(const Pattern& pattern);

}  // namespace batchtime
