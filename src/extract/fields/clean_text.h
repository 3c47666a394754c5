#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "input/chunk_reader.h"

// Passes over whole chunks, written so that the compiler turns them into vector code.
namespace batchtime {

inline constexpr std::size_t kMaxLineLength = std::size_t{16} << 20;

/// CR ends a line, as progress bars use it, and so do the NULs that a crash leaves.
inline bool EndsLine(char c) { return c == '\n' || c == '\r' || c == '\0'; }

Framing LineFraming();

/// Calls `visit(line, number)` for each line of the text that is not empty.
void ForEachLine(std::string_view text, std::int64_t first_line, char newline,
                 const std::function<void(std::string_view, std::int64_t)>& visit);

std::int64_t CountByte(std::string_view text, char byte);

/// What follows the first `count` lines. The text is part of a chunk, whose padding may be read.
std::string_view WithoutLines(std::string_view text, int count, char newline);

/// Removes colour codes and other terminal escapes, and makes a web page's no-break spaces plain.
/// Works in place on a chunk, with its padding, and returns the new size.
std::size_t CleanText(char* text, std::size_t size);

}  // namespace batchtime
