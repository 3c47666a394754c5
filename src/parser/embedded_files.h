#pragma once

#include <span>
#include <string_view>

namespace batchtime {

struct EmbeddedFile {
  std::string_view name;  ///< Without folder and extension.
  std::string_view text;
};

// Generated at build time from parsers/ and parsers/shared/.
std::span<const EmbeddedFile> BuiltInParsers();
std::span<const EmbeddedFile> SharedParts();

}  // namespace batchtime
