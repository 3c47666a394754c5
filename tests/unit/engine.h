#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "unit/support.h"

// For tests of what a log means: scopes, printed means, selection and sums.
namespace batchtime::engine_test {

using Lines = std::vector<std::string>;

struct Question {
  std::string log;
  std::string options;      ///< As on the command line.
  std::string parser = {};  ///< The text of a parser file, in place of `-p` and `-e`.
};

struct Answer {
  std::string table;  ///< As TSV.
  Lines warnings;     ///< Their kinds.
  std::string summary;

  /// The named cells of each row, with blanks between them and "-" for an empty one.
  Lines Cells(const std::string& columns) const;
};

Answer Ask(const Question& question, const Engine& engine = {1 << 18, 1, false});

/// The whole of a log, of which `line(i)` gives each line.
template <typename Line>
std::string LogOf(const std::vector<int>& numbers, const Line& line) {
  std::string log;
  for (const int number : numbers) log += line(number) + "\n";
  return log;
}

struct Case {
  std::string name;
  Question question;
  std::string columns;
  Lines rows;
  Lines warnings = {};
};

/// Each case holds when the log is one chunk, and when each line is one and threads share them.
void ExpectAll(const std::vector<Case>& cases);

}  // namespace batchtime::engine_test
