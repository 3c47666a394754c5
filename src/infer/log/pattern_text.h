// Pieces of a pattern that fit all lines of one kind.
#pragma once

#include <string>
#include <string_view>

namespace batchtime::infer {

inline constexpr std::string_view kAnything = ".*?";
inline constexpr std::string_view kAnyBlanks = "\\s*";

/// Unless the pattern ends with it already, or with kAnything.
void AppendOnce(std::string& pattern, std::string_view piece);
/// Appends a pattern for `text`, whatever its blanks, digits and drawings.
void AppendLiteral(std::string& pattern, std::string_view text);
/// The same before a number. Those are often padded, and then not in every line.
void AppendLead(std::string& pattern, std::string_view lead);

}  // namespace batchtime::infer
