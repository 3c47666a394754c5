#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "number/decimal.h"

namespace batchtime {

/// A piece of a line, as `parsers new` understands it.
struct Piece {
  enum class Kind : std::uint8_t {
    kBlank,
    kSign,    ///< Punctuation.
    kWord,    ///< May differ between lines of one kind.
    kName,    ///< The word that says what the number after it is.
    kNumber,  ///< Of no interest.
    kCounter,
    kTiming,
  };
  Kind kind;
  std::string text;
  std::string type = {};  ///< Of a counter or timing: its shorthand's type and name.
  std::string name = {};
  Decimal value = {};  ///< Of a timing: in seconds, or as printed if it has no unit.
};

/// Finds the numbers of a line and, from the words and units beside them, what they are.
std::vector<Piece> CutIntoPieces(std::string_view line);

}  // namespace batchtime
