// The man page and the completion scripts, made from the options.
#pragma once

#include <string>
#include <vector>

namespace batchtime {

/// The option definitions, as the manual and the completion scripts need them.
struct OptionInfo {
  std::vector<std::string> names;  ///< With their dashes.
  std::string value;               ///< The placeholder; empty for a flag.
  std::string help;
  std::vector<std::string> choices;
};

struct CommandInfo {
  std::string name;  ///< Empty for the report; "parsers list" for a nested one.
  std::string operands;
  std::string help;
  std::vector<OptionInfo> options;
};

/// The first command is the report. `examples` is plain text.
std::string ManPage(const std::vector<CommandInfo>& commands, const std::string& examples);
std::string BashCompletion(const std::vector<CommandInfo>& commands);
std::string ZshCompletion(const std::vector<CommandInfo>& commands);

}  // namespace batchtime
