#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "parser/parser.h"

namespace batchtime {

inline constexpr std::size_t kMaxParserFileSize = std::size_t{4} << 20;

/// Built-in files are compiled by their tests, so a run need not compile what it will not use.
enum class Checking : std::uint8_t { kCompileNow, kCompileWhenUsed };

/// Throws Error with file, line and key.
Parser ReadParser(std::string_view text, const std::string& file, Checking checking);

/// Reads only the keys before the first table.
Signature ReadSignature(std::string_view text, const std::string& file);

/// The parser for `-e` patterns.
Parser ParserFromPatterns(const std::vector<std::string>& patterns);

}  // namespace batchtime
