#include "batchtime/arguments.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <filesystem>

#include "base/containers.h"
#include "base/dictionary.h"
#include "base/spelling.h"
#include "base/text.h"
#include "batchtime/batchtime.h"
#include "number/numeral.h"
#include "options/file_types.h"
#include "options/manual.h"
#include "render/figures.h"

namespace batchtime {
namespace {

const std::vector<std::string> kFormatNames = {"table",    "csv",  "tsv",    "json",
                                               "markdown", "html", "folded", "svg"};

/// The placeholders of the options whose last value holds.
const std::vector<std::string> kSettingValues = {"N", "FORMAT", "PERCENT", "I/N", "STAT", ".|,"};

constexpr const char* kExamples = R"(Examples:
  batchtime train.log                      # where did the time go?
  batchtime train.log -m layer_time --by batch --pivot kind -o batches.csv
  t=$(batchtime train.log -b 7 -m layer_time --where kind=conv --unit ms --value)
  ./train | batchtime -e 'step %{int:batch} .*load=%{duration:load}' --stats mean,p99
  batchtime traces/ --section stragglers
  batchtime diff base.log new.log --fail-above 5%
  batchtime trend nightly/ -o trend.svg

Exit status: 0 done; 1 a check failed (--strict, --fail-above, a parser test);
2 bad usage, parser, input or output; 3 nothing measured or selected; 130 interrupted.)";

/// The option definitions, from which the help, the manual and the completions are all made.
class CommandLine {
 public:
  explicit CommandLine(std::vector<std::string> words) : words_(std::move(words)) {
    app_.footer(kExamples);
    app_.set_version_flag("--version", fmt::format("batchtime {}", Version()));
    app_.add_option("--generate", generated_,
                    "Print the manual or a completion script: man, bash or zsh")
        ->type_name("WHAT")
        ->check(CLI::IsMember({"man", "bash", "zsh"}).description(""));
    app_.get_formatter()->column_width(34);

    CLI::App& extract = AddCommand(app_, "extract", Command::kExtract,
                                   "One row per sample, with source and line, streamed");
    CLI::App& diff = AddCommand(app_, "diff", Command::kDiff,
                                "Compare runs with a base: files, folders or saved summaries");
    CLI::App& trend = AddCommand(app_, "trend", Command::kTrend,
                                 "Runs in order, with the points where the level changed");
    CLI::App& model = AddCommand(app_, "model", Command::kModel,
                                 "Fit runtime, power or any metric to the others");
    CLI::App& correlate =
        AddCommand(app_, "correlate", Command::kCorrelate, "Which metrics move with a target");
    CLI::App& explain = AddCommand(app_, "explain", Command::kExplain,
                                   "Which rule took which lines, and which timings none took");
    CLI::App& parsers =
        AddCommand(app_, "parsers", Command::kListParsers, "List, show, draft and test parsers");
    CLI::App& list =
        AddCommand(parsers, "list", Command::kListParsers, "The parsers and their metrics");
    CLI::App& show =
        AddCommand(parsers, "show", Command::kShowParser, "A parser's file, to copy and change");
    CLI::App& draft = AddCommand(parsers, "new", Command::kNewParser, "Draft a parser from a log");
    CLI::App& test = AddCommand(parsers, "test", Command::kTestParsers,
                                "Run the tests of parser files; by default, of all");

    DisableOtherCommands();

    for (CLI::App* command : {&app_, &extract, &correlate, &model})
      AddOperands(*command, "FILE", "Files, folders, archives or -; by default standard input");
    AddOperands(diff, "BASE_NEW", "The base, and one new run or more")->required();
    AddOperands(trend, "RUN", "Logs, folders or saved summaries, or one folder of them");
    AddOperands(explain, "FILE", "A log; by default standard input");
    AddOperands(show, "NAME", "A parser, or a shared part such as layer-kinds")->required();
    AddOperands(draft, "LOG", "A log; by default standard input");
    AddOperands(test, "FILE", "Parser files or names");

    for (CLI::App* command : InUse({&app_, &extract, &diff, &trend, &correlate, &model, &explain}))
      AddReading(*command);
    for (CLI::App* command : InUse({&app_, &extract, &diff, &trend, &correlate, &model}))
      AddSelecting(*command);
    for (CLI::App* command : InUse({&app_, &diff, &trend, &correlate, &model}))
      AddGrouping(*command);
    for (CLI::App* command :
         InUse({&app_, &extract, &diff, &trend, &correlate, &model, &explain, &list}))
      AddOutput(*command);
    for (CLI::App* command : InUse({&app_, &extract, &diff, &trend, &correlate, &model}))
      AddManyFiles(*command);
    for (CLI::App* command : {&app_, &extract}) {
      command
          ->add_flag("--follow", request().follow,
                     "Keep reading a growing file or pipe until Ctrl-C")
          ->group("Reading");
    }
    Add(app_, "Many files", "--shard", "I/N", request().shard,
        "Take share I, from 0, of N shares of the files");
    Add(app_, "Many files", "--save", "FILE", arguments_.save,
        "Save a summary, which reads back like a log");
    Add(diff, "Options", "--fail-above", "PERCENT", arguments_.fail_above,
        "Exit 1 if a row got worse by more, and not by noise");
    Add(trend, "Options", "--fail-above", "PERCENT", arguments_.fail_above,
        "Exit 1 if the newest run is worse by more than the steady stretch before it");
    for (CLI::App* command : {&correlate, &model}) {
      Add(*command, "Options", "--target", "METRIC", arguments_.target, "The metric to explain")
          ->required();
    }
    Add(model, "Options", "--using", "TERM,...", arguments_.terms,
        "Metrics or expressions to fit; by default they are chosen");
    Add(model, "Options", "--what-if", "METRIC=-20%", arguments_.what_if,
        "Predict the target after this change; repeatable");
    Add(explain, "Options", "--line", "N", line_, "Explain this line only");
    Add(draft, "Options", "--prefix", "REGEX", request().prefix,
        "What to strip from each line: auto, none or a pattern");
    for (CLI::App* command : {&show, &draft})
      Add(*command, "Options", "-o,--output", "FILE", arguments_.output, "Write to FILE");
  }

  Arguments Parse() {
    try {
      app_.parse(std::vector(words_.rbegin(), words_.rend()));
    } catch (const CLI::ExtrasError& error) {
      throw Error(Unexpected(words_, error.what()));
    } catch (const CLI::ParseError& error) {
      if (error.get_exit_code() != 0) throw Error(fmt::format("{}; see --help", error.what()));
      std::ostringstream text;
      app_.exit(error, text, text);
      return Printing(text.str());
    }
    if (!generated_.empty()) return Printing(Generate());
    Finish();
    return arguments_;
  }

 private:
  Request& request() { return arguments_.request; }

  /// Only the first word can be a command, so that a file may be called `diff`.
  void DisableOtherCommands() {
    const bool has_command = !words_.empty() && Contains(command_names_, words_.front());
    const bool describes = std::ranges::any_of(words_, [](const std::string& word) {
      return word == "--help" || word == "-h" || word.starts_with("--generate");
    });
    for (CLI::App* command : app_.get_subcommands([](CLI::App* /*any*/) { return true; }))
      command->disabled(has_command ? command->get_name() != words_.front() : !describes);
  }

  /// Setting up the options of every command would take as long as reading a small log.
  static std::vector<CLI::App*> InUse(std::vector<CLI::App*> commands) {
    std::erase_if(commands, [](const CLI::App* command) { return command->get_disabled(); });
    return commands;
  }

  static Arguments Printing(std::string text) {
    Arguments arguments;
    arguments.command = Command::kPrint;
    arguments.text = std::move(text);
    return arguments;
  }

  CLI::App& AddCommand(CLI::App& parent, const std::string& name, Command command,
                       const std::string& help) {
    if (&parent == &app_) command_names_.push_back(name);
    CLI::App* added = parent.add_subcommand(name, help)->footer("");
    added->preparse_callback(
        [this, command](std::size_t /*words*/) { arguments_.command = command; });
    return *added;
  }

  CLI::Option* AddOperands(CLI::App& command, const std::string& name, const std::string& help) {
    return command.add_option(name, request().inputs, help)->type_name("");
  }

  template <typename Target>
  static CLI::Option* Add(CLI::App& command, const std::string& group, const std::string& names,
                          const std::string& value, Target& target, const std::string& help) {
    CLI::Option* option = nullptr;
    if constexpr (std::is_same_v<Target, std::vector<std::string>>) {
      // One value at a time, as it is: CLI11's own lists would split `[a,b]` and eat the files.
      option = command.add_option(
          names, [&target](const CLI::results_t& all) { return !(target = all).empty(); }, help);
      option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    } else {
      option = command.add_option(names, target, help);
      // A later setting overrides an alias's. Whoever names a second file, key or pattern wants
      // both, and is refused.
      const bool is_setting = Contains(kSettingValues, value);
      if (is_setting) option->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    }
    return option->type_name(value)->group(group);
  }

  void AddReading(CLI::App& command) {
    const std::string group = "Reading";
    Add(command, group, "-p,--parser", "NAME|FILE", request().parsers,
        "Use this parser and detect none; repeatable");
    Add(command, group, "-e,--pattern", "PATTERN", request().patterns,
        "A one-off rule, such as 'load=%{duration:load}'; repeatable");
    Add(command, group, "--prefix", "REGEX", request().prefix,
        "What to strip from each line: auto, none or a pattern");
    Add(command, group, "--batch-marker", "REGEX", request().batch_marker,
        "Lines that start a batch; a capture is its number");
    Add(command, group, "--decimal-mark", ".|,", request().decimal_mark,
        "Settles numbers such as 1,234");
    Add(command, group, "--peak", "RATE", request().peaks,
        "The device's peak, such as 989TFLOPS or 3.35TB/s, for --section shapes; repeatable");
    Add(command, group, "-j,--threads", "N", threads_,
        "Threads; the output is the same for any number");
  }

  void AddSelecting(CLI::App& command) {
    const std::string group = "Selecting";
    Add(command, group, "-m,--metric", "NAME", request().metrics,
        "A measured or derived metric; repeatable");
    Add(command, group, "-b,--batch", "N|A..B", batches_,
        "One batch, or an inclusive range; repeatable");
    Add(command, group, "--skip", "N", skip_, "Drop the first N batches of each run");
    Add(command, group, "--where", "KEY=V", request().where,
        "Also KEY!=V, KEY~REGEX, KEY>=N, KEY<=N; repeatable");
  }

  void AddGrouping(CLI::App& command) {
    const std::string group = "Grouping";
    Add(command, group, "--by", "KEY,...", request().by, "Group by these keys");
    Add(command, group, "--across", "KEY=FOLD", request().across,
        "Fold a key with sum, mean, min or max; repeatable");
    Add(command, group, "--stats", "LIST", request().stats,
        "Of sum, count, mean, min, max, stddev, median, pNN, per_batch, share, speedup, "
        "efficiency");
    Add(command, group, "--section", "NAME", request().sections,
        "One part of the parser's report; repeatable");
    Add(command, group, "--top", "N", top_, "Keep the N largest rows, and fold the rest into one");
    Add(command, group, "--sort", "STAT", request().sort, "Largest first by this statistic");
    Add(command, group, "--pivot", "KEY", request().pivot,
        "One column for each value of KEY, or of 'metric'");
    command.add_flag("--value", request().single_value, "Print one bare number")->group(group);
  }

  void AddOutput(CLI::App& command) {
    const std::string group = "Output";
    Add(command, group, "-f,--format", "FORMAT", format_,
        "table, csv, tsv, json, markdown, html, svg, or folded for a flame graph");
    Add(command, group, "-o,--output", "FILE", arguments_.output,
        "Write to FILE atomically; its extension picks the format");
    Add(command, group, "--unit", "UNIT", arguments_.style.units,
        "Such as ms or GiB/s, for metrics of that dimension; repeatable");
    Add(command, group, "--precision", "N", precision_,
        "Decimals, or 'input' for as many as the log has");
    command.add_flag("--strict", arguments_.strict, "Exit 1 on a warning")->group(group);
    command.add_flag("-q,--quiet", arguments_.quiet, "Print no warnings")->group(group);
  }

  void AddManyFiles(CLI::App& command) {
    Add(command, "Many files", "--files-from", "FILE", request().files_from,
        "Read the paths in FILE, one per line");
    Add(command, "Many files", "--path-labels", "REGEX", request().path_labels,
        R"(Labels from paths, such as 'rank(?P<rank>\d+)')");
  }

  /// CLI11 would take 010 as octal.
  static std::int64_t Count(std::string_view option, const std::string& text, std::int64_t least,
                            std::int64_t most) {
    const std::optional<std::int64_t> value = ParseInteger(text);
    if (!value || *value < least || *value > most) {
      throw Error(
          fmt::format("{} {}: give a whole number from {} to {}", option, text, least, most));
    }
    return *value;
  }

  void ChooseFormat() {
    std::string name = format_;
    if (name.empty()) {
      name = ToLower(std::filesystem::path(arguments_.output).extension().string()).erase(0, 1);
      if (name == "htm") name = "html";
    }
    if (name == "md") name = "markdown";
    const auto found = std::ranges::find(kFormatNames, name);
    if (found == kFormatNames.end() && !format_.empty())
      throw Error(UnknownName("format", name, kFormatNames));
    const Format usual = arguments_.command == Command::kExtract ? Format::kCsv : Format::kTable;
    const bool reports =
        arguments_.command != Command::kShowParser && arguments_.command != Command::kNewParser;
    CheckFileType("-o", arguments_.output, reports && found == kFormatNames.end());
    CheckFileType("--save", arguments_.save, false);
    arguments_.style.format =
        found == kFormatNames.end() ? usual : static_cast<Format>(found - kFormatNames.begin());
  }

  void AskForStacks() {
    if (arguments_.command != Command::kReport) throw Error("-f folded is only for reports");
    if (request().metrics.empty() && request().by.empty() && request().sections.empty())
      request().sections = {"stacks"};
  }

  void Finish() {
    constexpr std::int64_t kMany = 1'000'000'000'000;
    request().batch = fmt::format("{}", fmt::join(batches_, ","));
    if (!skip_.empty()) request().skip = Count("--skip", skip_, 0, kMany);
    if (!top_.empty())
      request().top = static_cast<std::size_t>(Count("--top", top_, 1, 1'000'000'000));
    if (!threads_.empty()) request().threads = static_cast<unsigned>(Count("-j", threads_, 1, 256));
    if (!line_.empty()) arguments_.line = Count("--line", line_, 1, kMany);
    if (!precision_.empty()) {
      arguments_.style.precision = precision_ == "input"
                                       ? Style::kPrecisionOfInput
                                       : static_cast<int>(Count("--precision", precision_, 0, 100));
    }
    ChooseFormat();
    if (arguments_.style.format == Format::kFolded) AskForStacks();
    // A mistyped unit should not cost a long read.
    static_cast<void>(FigureWriter(arguments_.style));
    request().for_charts =
        arguments_.style.format == Format::kHtml || arguments_.style.format == Format::kSvg;
    request().for_saving = !arguments_.save.empty();
  }

  void Describe(const CLI::App& command, const std::string& name,
                std::vector<CommandInfo>& commands) const {
    CommandInfo info{name, "", command.get_description(), {}};
    for (const CLI::Option* option : command.get_options()) {
      if (option->get_positional()) {
        info.operands = option->get_name(true);
        continue;
      }
      OptionInfo& described = info.options.emplace_back(
          OptionInfo{{},
                     option->get_expected_min() == 0 ? "" : option->get_type_name(),
                     option->get_description(),
                     {}});
      for (const std::string& letter : option->get_snames())
        described.names.push_back("-" + letter);
      for (const std::string& word : option->get_lnames()) described.names.push_back("--" + word);
      if (described.value == "FORMAT") described.choices = kFormatNames;
    }
    commands.push_back(std::move(info));
    for (const CLI::App* child :
         command.get_subcommands([](const CLI::App* /*any*/) { return true; })) {
      Describe(*child, (name.empty() ? "" : name + " ") + child->get_name(), commands);
    }
  }

  std::vector<CommandInfo> Commands() const {
    std::vector<CommandInfo> commands;
    Describe(app_, "", commands);
    return commands;
  }

  std::string Generate() const {
    if (generated_ == "man") return ManPage(Commands(), kExamples);
    return generated_ == "bash" ? BashCompletion(Commands()) : ZshCompletion(Commands());
  }

  std::string Unexpected(const std::vector<std::string>& words,
                         const std::string& complaint) const {
    const std::vector<CommandInfo> commands = Commands();
    const auto named = std::ranges::find(commands, words.front(), &CommandInfo::name);
    std::vector<std::string> valid;
    for (const OptionInfo& option : (named != commands.end() ? *named : commands.front()).options)
      valid.push_back(option.names.back());
    for (const std::string& word : words) {
      const std::string name = word.substr(0, word.find('='));
      if (name.starts_with("--") && !Contains(valid, name))
        return UnknownName("option", name, valid);
    }
    return complaint + "; see --help";
  }

  CLI::App app_{
      "Says where the time of an ML or HPC run went, from its logs, traces and result files",
      "batchtime"};
  std::vector<std::string> words_;
  Arguments arguments_;
  std::vector<std::string> command_names_;
  std::string format_;
  std::string precision_;
  std::vector<std::string> batches_;
  std::string skip_;
  std::string top_;
  std::string threads_;
  std::string line_;
  std::string generated_;
};

/// CLI11's own splitting would miss a quote within a word, as in `name='a b'`.
std::vector<std::string> SplitWords(const std::string& line) {
  std::vector<std::string> words;
  char quote = 0;
  bool in_word = false;
  for (const char c : line) {
    if (quote == 0 && IsBlank(c)) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (c == quote || (quote == 0 && (c == '\'' || c == '"'))) {
      quote = quote == 0 ? c : '\0';
    } else {
      words.back() += c;
    }
  }
  return words;
}

}  // namespace

Arguments ParseArguments(std::vector<std::string> words) {
  Dictionary names;  // For the units that are checked.
  const Dictionary::Use use(names);
  return CommandLine(std::move(words)).Parse();
}

Arguments ParseArguments(const std::string& line) { return ParseArguments(SplitWords(line)); }

}  // namespace batchtime
