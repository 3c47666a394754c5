// A quick test by which inference passes over most lines of other output.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "base/text.h"

namespace batchtime::infer {

/// Whether the line has a digit outside of hashes such as `9fceb02d`.
inline bool HasNumber(std::string_view line) {
  constexpr std::ptrdiff_t kShortestHash = 7;
  // Without a branch, since digits and letters come at random.
  const auto is_hex = [](char c) {
    constexpr std::uint64_t kFromZero = 0x3FFULL | 0x3FULL << ('a' - '0');
    const auto place = static_cast<unsigned char>(c - '0');
    return place < 64 && (kFromZero >> place & 1U) != 0;
  };
  for (const char* at = line.begin(); (at = std::find_if(at, line.end(), IsDigit)) != line.end();) {
    const char* start = at;
    while (start != line.begin() && is_hex(start[-1])) --start;
    at = std::find_if_not(at, line.end(), is_hex);
    if (at - start < kShortestHash || std::all_of(start, at, IsDigit)) return true;
    if (start != line.begin() && IsLetter(start[-1])) return true;
  }
  return false;
}

}  // namespace batchtime::infer
