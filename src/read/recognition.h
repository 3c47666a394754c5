#pragma once

#include <cstdint>
#include <string>

#include "input/input.h"
#include "parser/catalogue.h"

namespace batchtime {

/// What the start of an input shows it to be.
struct Recognition {
  enum class Kind : std::uint8_t { kLines, kDocuments, kTrace, kSummary, kRefused };
  Kind kind;
  std::size_t parser = 0;    ///< In the catalogue, for documents and traces.
  std::string refusal = {};  ///< Why it is not read.
};

/// Consumes nothing. Which parsers take an input of lines shows only as it is read.
Recognition Recognise(Input& input, const Catalogue& catalogue);

}  // namespace batchtime
