// Finds lines that give the time of one layer each, such as `conv1 took 2.5 ms`.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "infer/table/column_meaning.h"

namespace batchtime::infer::table {

/// The lines that differ only in a name and in their numbers, as a table of names and times.
/// Of several such sets, the one with the most time, since the others may be its parts.
/// Nothing unless more than `rival_rows` lines have a time.
std::optional<FoundTable> FindTimingLines(const FieldTexts& lines, std::size_t rival_rows);

/// A pattern for the text with any numbers and any padding.
std::string PatternLike(std::string_view text);

}  // namespace batchtime::infer::table
