#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

// ASCII helpers. Unlike <cctype> and Boost's, they do not depend on the locale.
namespace batchtime {

inline constexpr std::string_view kDigits = "0123456789";

constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool IsLower(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool IsUpper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool IsLetter(char c) { return IsLower(static_cast<char>(c | 0x20)); }
constexpr bool IsAlphanumeric(char c) { return IsDigit(c) || IsLetter(c); }
/// What `\w` matches.
constexpr bool IsWordCharacter(char c) { return IsAlphanumeric(c) || c == '_'; }
constexpr bool IsAscii(char c) { return (c & 0x80) == 0; }
constexpr bool IsBlank(char c) { return c == ' ' || c == '\t'; }

inline std::string_view Trim(std::string_view text) {
  while (!text.empty() && IsBlank(text.front())) text.remove_prefix(1);
  while (!text.empty() && IsBlank(text.back())) text.remove_suffix(1);
  return text;
}

/// Takes the first line and its end off `text`.
inline std::string_view TakeLine(std::string_view& text, char newline) {
  const std::string_view line = text.substr(0, text.find(newline));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

/// Of two parts of one text.
inline bool Overlap(std::string_view a, std::string_view b) {
  return !a.empty() && !b.empty() && a.begin() < b.end() && b.begin() < a.end();
}

/// Like string_view::find, but quick also when the text's first letter is a common one.
inline std::size_t FindText(std::string_view text, std::string_view wanted, std::size_t from = 0) {
  if (from >= text.size() || wanted.empty()) return text.find(wanted, from);  // Either may be null.
  const void* found = memmem(text.data() + from, text.size() - from, wanted.data(), wanted.size());
  return found == nullptr ? std::string_view::npos : static_cast<const char*>(found) - text.data();
}

inline char LowerOf(char c) { return IsUpper(c) ? static_cast<char>(c - 'A' + 'a') : c; }

inline std::string ToLower(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), LowerOf);
  return lower;
}

/// The pieces between separators, without the empty ones.
inline std::vector<std::string_view> SplitUntrimmed(std::string_view text,
                                                    std::string_view separators) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of(separators), text.size());
    if (end > 0) pieces.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

/// The same, trimmed.
inline std::vector<std::string_view> Split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces = SplitUntrimmed(text, separators);
  std::ranges::transform(pieces, pieces.begin(), Trim);
  std::erase(pieces, "");
  return pieces;
}

}  // namespace batchtime
