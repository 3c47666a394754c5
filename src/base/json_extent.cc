#include "base/json_extent.h"

#include <fmt/format.h>

#include <algorithm>

#include "batchtime/error.h"

namespace batchtime {

void CheckJsonDepth(int depth) {
  if (depth > kMaxJsonDepth) {
    throw Error(fmt::format("JSON is nested deeper than the limit of {}", kMaxJsonDepth));
  }
}

std::optional<std::size_t> JsonValueLength(std::string_view text) {
  if (!text.starts_with('{') && !text.starts_with('[') && !text.starts_with('"')) {
    const std::size_t end = text.find_first_of(",]}");
    return end == std::string_view::npos ? std::nullopt : std::optional(end);
  }
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') {
      for (++i; i < text.size() && text[i] != '"'; ++i) i += text[i] == '\\' ? 1 : 0;
      if (i >= text.size()) break;
    } else if (c == '{' || c == '[') {
      CheckJsonDepth(++depth);
    } else if (c == '}' || c == ']') {
      --depth;
    }
    if (depth == 0) return i + 1;
  }
  return std::nullopt;
}

std::size_t FindJsonStart(std::string_view text) {
  const auto find = [](std::string_view within, char bracket, std::string_view followers) {
    for (std::size_t at = 0; (at = within.find(bracket, at)) != std::string_view::npos; ++at) {
      const std::string_view rest = SkipJsonSpace(within.substr(at + 1));
      if (!rest.empty() && followers.find(rest.front()) != std::string_view::npos) return at;
    }
    return std::string_view::npos;
  };
  // An array may open with that object, so the search for one takes in its brace.
  const std::size_t object = find(text, '{', "\"");
  const std::string_view before =
      object == std::string_view::npos ? text : text.substr(0, object + 1);
  return std::min(object, find(before, '[', "{["));
}

std::string_view SkipJsonSpace(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(kJsonSpace), text.size()));
}

std::string_view BareJsonToken(std::string_view token) {
  while (!token.empty() && static_cast<unsigned char>(token.back()) <= ' ') token.remove_suffix(1);
  if (token.size() >= 2 && token.front() == '"') return token.substr(1, token.size() - 2);
  return token;
}

}  // namespace batchtime
