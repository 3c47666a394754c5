#pragma once

#include <string_view>
#include <vector>

#include "extract/log_reader.h"
#include "sample/sample_sink.h"

namespace batchtime {

inline constexpr std::size_t kMaxDocumentSize = std::size_t{1} << 30;

/// Applies a parser with `reads = "json"` to each document in the text; text around them is passed
/// over. Returns the parser if it took anything. Throws Error with the position of invalid JSON.
std::vector<const Parser*> ReadDocuments(std::string_view text, std::size_t parser, RuleBook& book,
                                         const Destination& destination, LogObserver* observer);

}  // namespace batchtime
