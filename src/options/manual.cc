#include "options/manual.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "base/containers.h"
#include "batchtime/batchtime.h"

namespace batchtime {
namespace {

std::string Roff(std::string text) {
  boost::replace_all(text, "\\", "\\e");
  boost::replace_all(text, "-", "\\-");
  boost::replace_all(text, "'", "\\(aq");
  boost::replace_all(text, "\n.", "\n\\&.");
  return text;
}

/// The words that can follow `parent`.
std::vector<std::string> Subcommands(const std::vector<CommandInfo>& commands,
                                     const std::string& parent) {
  const std::string prefix = parent.empty() ? "" : parent + " ";
  std::vector<std::string> words;
  for (const CommandInfo& command : commands) {
    if (command.name.size() <= prefix.size() || !command.name.starts_with(prefix)) continue;
    if (command.name.find(' ', prefix.size()) == std::string::npos)
      words.push_back(command.name.substr(prefix.size()));
  }
  return words;
}

/// A shell `case` on the words typed so far, the most specific command first.
template <typename Body>
std::string CaseOfCommands(std::vector<CommandInfo> commands, std::string_view words,
                           const Body& body) {
  std::string script = fmt::format("  case \"{} \" in\n", words);
  std::ranges::reverse(commands);
  for (const CommandInfo& command : commands) {
    script += fmt::format("    {}*)\n{}      ;;\n",
                          command.name.empty() ? "" : "\"" + command.name + " \"", body(command));
  }
  return script + "  esac\n";
}

}  // namespace

std::string ManPage(const std::vector<CommandInfo>& commands, const std::string& examples) {
  std::string page = fmt::format(
      ".TH BATCHTIME 1 \"\" \"batchtime {}\"\n.SH NAME\nbatchtime \\- {}\n.SH COMMANDS\n",
      Version(), Roff(commands.front().help));
  for (const CommandInfo& command : commands) {
    page += fmt::format(".TP\n\\fBbatchtime {}\\fR {}\n{}\n", command.name, Roff(command.operands),
                        Roff(command.help));
  }
  page += ".SH OPTIONS\n";
  std::vector<std::vector<std::string>> described;
  for (const CommandInfo& command : commands) {
    for (const OptionInfo& option : command.options) {
      if (Contains(described, option.names)) continue;
      described.push_back(option.names);
      page +=
          fmt::format(".TP\n\\fB{}\\fR {}\n{}{}\n",
                      Roff(fmt::format("{}", fmt::join(option.names, ", "))), Roff(option.value),
                      command.name.empty() ? "" : "(" + command.name + ") ", Roff(option.help));
    }
  }
  return page + ".SH EXAMPLES AND EXIT STATUS\n.nf\n" + Roff(examples) + "\n.fi\n";
}

std::string BashCompletion(const std::vector<CommandInfo>& commands) {
  const auto body = [&](const CommandInfo& command) {
    std::vector<std::string> names;
    std::string choices;
    for (const OptionInfo& option : command.options) {
      names.insert(names.end(), option.names.begin(), option.names.end());
      if (option.choices.empty()) continue;
      choices += fmt::format("      case $previous in {}) words='{}' ;; esac\n",
                             fmt::join(option.names, "|"), fmt::join(option.choices, " "));
    }
    const auto depth = std::ranges::count(command.name, ' ') + (command.name.empty() ? 1 : 2);
    return fmt::format(
        "      ((COMP_CWORD == {})) && words='{}'\n      [[ $current == -* ]] && words='{}'\n{}",
        depth, fmt::join(Subcommands(commands, command.name), " "), fmt::join(names, " "), choices);
  };
  return "# shellcheck shell=bash\n_batchtime() {\n"
         "  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} "
         "words=\n" +
         CaseOfCommands(commands, "${COMP_WORDS[*]:1:COMP_CWORD-1}", body) +
         "  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n}\ncomplete -o "
         "default -F _batchtime batchtime\n";
}

std::string ZshCompletion(const std::vector<CommandInfo>& commands) {
  const auto body = [&](const CommandInfo& command) {
    std::string script = "      _arguments \\\n";
    for (const OptionInfo& option : command.options) {
      std::string help = option.help;
      std::erase_if(
          help, [](char c) { return std::string_view("[]'\\").find(c) != std::string_view::npos; });
      const std::string action =
          option.choices.empty() ? "_files" : fmt::format("({})", fmt::join(option.choices, " "));
      for (const std::string& name : option.names) {
        script += fmt::format("        '*{}[{}]{}' \\\n", name, help,
                              option.value.empty() ? "" : ":value:" + action);
      }
    }
    return script +
           fmt::format(
               "        '*: :{{_alternative \"commands:command:({})\" files:file:_files}}'\n",
               fmt::join(Subcommands(commands, command.name), " "));
  };
  return "#compdef batchtime\n" + CaseOfCommands(commands, "${words[2,CURRENT-1]}", body);
}

}  // namespace batchtime
