#pragma once

#include <memory>

#include "batchtime/parsers.h"
#include "parser/catalogue.h"

// Runs the `[[test]]` tables of a parser file.
namespace batchtime {

/// Adds to `results`.
void RunParserTests(const std::shared_ptr<const KnownParser>& known, ParserTestResults& results);

}  // namespace batchtime
