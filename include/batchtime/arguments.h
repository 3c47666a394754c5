#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "batchtime/request.h"
#include "batchtime/style.h"

// The command line as data, for a program that wants to take batchtime's options.
namespace batchtime {

enum class Command : std::uint8_t {
  kPrint,  ///< Only prints `text`: help, the version, the manual or a completion script.
  kReport,
  kExtract,
  kDiff,
  kTrend,
  kCorrelate,
  kModel,
  kExplain,
  kListParsers,
  kShowParser,
  kNewParser,
  kTestParsers,
};

struct Arguments {
  Command command = Command::kReport;
  Request request;
  Style style;
  std::string text;
  std::string output;
  std::string save;
  std::string fail_above;
  std::string target;
  std::vector<std::string> terms;
  std::vector<std::string> what_if;
  std::optional<std::int64_t> line;
  bool strict = false;
  bool quiet = false;
};

/// Takes the words after the program's name. Throws Error for bad usage.
Arguments ParseArguments(std::vector<std::string> words);

/// The same for words in one text, where quotes keep blanks within a word.
Arguments ParseArguments(const std::string& line);

}  // namespace batchtime
