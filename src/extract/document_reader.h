#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "extract/log_reader.h"
#include "sample/sample_sink.h"

// Turns JSON documents into records, by the paths of a parser's rules.
namespace batchtime {

/// The JSON document that `text` starts with, as far as a signature may be into it. Empty if none.
std::string_view LeadingDocument(std::string_view text);

/// Applies a parser with `reads = "json"` to the documents in `text`, and takes them from it. It
/// stops at the first thing that is no document of that parser, unless the catalogue has no parser
/// for lines. Returns the parser if it took anything. Throws Error with the position of invalid
/// JSON.
std::vector<const Parser*> ReadDocuments(std::string_view& text, std::size_t parser, RuleBook& book,
                                         const Destination& destination, LogObserver* observer);

/// Reads an input that starts with a document of `parser`. `read_log` gets what follows those.
std::vector<const Parser*> ReadDocumentsThenLog(
    Input& input, std::size_t parser, RuleBook& book, const Destination& destination,
    LogObserver* observer, const std::function<std::vector<const Parser*>(Input&)>& read_log);

}  // namespace batchtime
