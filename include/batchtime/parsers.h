#pragma once

#include <string>
#include <vector>

#include "batchtime/batchtime.h"

// The `parsers` commands. They see the built-in parsers and those in `folders`, as
// Request::parser_folders.
namespace batchtime {

/// A row for each parser with its description and, `in_full`, its metrics and sections.
Report ListParsers(bool in_full = true, const std::vector<std::string>& folders = {});

/// The file of a parser or of a shared part.
std::string ShowParser(const std::string& name, const std::vector<std::string>& folders = {});

/// A parser file drafted from the request's log.
std::string NewParser(const Request& request);

struct ParserTestResults {
  int passed = 0;
  /// One line for each wrong value, unexpected warning, and rule that no test reaches.
  std::vector<std::string> failures;
};

/// Runs the tests of the parsers with these names or files; without any, of all parsers.
ParserTestResults TestParsers(const std::vector<std::string>& names_or_files = {},
                              const std::vector<std::string>& folders = {});

}  // namespace batchtime
