// Mends the events that Kineto writes wrongly.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace batchtime::trace {

struct Repaired {
  enum class Outcome : std::uint8_t { kDone, kIncomplete, kHopeless };
  Outcome outcome = Outcome::kHopeless;
  std::string json;
  std::size_t length = 0;  ///< Of the text that it was made from.
  std::string_view fault;  ///< The first that was mended; empty if the text was sound.
};

/// Kineto pastes strings together, and so writes raw backslashes, quotes and control bytes, bare
/// words, keys without values and trailing commas. Rewrites the object that `text` starts with as
/// JSON. Throws Error past kMaxJsonDepth.
Repaired RepairObject(std::string_view text);

}  // namespace batchtime::trace
