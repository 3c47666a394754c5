#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

// simdjson wants exactly one document. These find one among other text, without parsing it.
namespace batchtime {

inline constexpr int kMaxJsonDepth = 256;
inline constexpr std::string_view kJsonSpace = " \t\r\n";

/// Throws Error past kMaxJsonDepth.
void CheckJsonDepth(int depth);

/// The length of the value that `text` starts with; nothing if the text ends first.
/// Throws Error past kMaxJsonDepth.
std::optional<std::size_t> JsonValueLength(std::string_view text);

/// Where the first `{"`, `[{` or `[[` stands, allowing for white space; npos if nowhere.
std::size_t FindJsonStart(std::string_view text);

std::string_view SkipJsonSpace(std::string_view text);

/// A token from simdjson without its trailing space and, if it is a string, its quotes.
std::string_view BareJsonToken(std::string_view token);

}  // namespace batchtime
