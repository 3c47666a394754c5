#pragma once

#include <memory>

#include "batchtime/parsers.h"
#include "parser/catalogue.h"

// Runs the `[[test]]` tables of a parser file.
namespace batchtime {

/// Adds to `results`.
void RunParserTests(const std::shared_ptr<const KnownParser>& known, ParserTestResults& results);

/// What a test with this input would have to want for the options, and as its warnings.
std::string ValueInTest(const std::shared_ptr<const KnownParser>& known, const std::string& input,
                        const std::string& options);
std::vector<std::string> WarningsInTest(const std::shared_ptr<const KnownParser>& known,
                                        const std::string& input);

}  // namespace batchtime
