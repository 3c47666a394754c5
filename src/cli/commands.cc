#include "commands.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "batchtime/batchtime.h"
#include "batchtime/parsers.h"
#include "output.h"
#include "signals.h"
#include "terminal.h"

namespace batchtime {
namespace {

Error WouldOverwrite(const std::string& path) {
  return Error(path + ": refusing to overwrite an input; choose another file to write");
}

/// Files in folders and lists are known only once they have been read.
void RefuseToOverwrite(const Report& report, const Arguments& arguments) {
  for (const std::string& path : {arguments.output, arguments.save}) {
    if (path != "-" && report.WasMadeFrom(path)) throw WouldOverwrite(path);
  }
}

/// Those that the command line names are refused before a long read.
void RefuseToOverwriteNamedInputs(const Arguments& arguments) {
  const Request& request = arguments.request;
  std::vector<std::string> inputs = request.inputs;
  inputs.insert(inputs.end(), request.parsers.begin(), request.parsers.end());
  inputs.push_back(request.inputs.empty() && request.files_from.empty() ? "-" : request.files_from);
  std::error_code ignored;
  for (const std::string& path : {arguments.output, arguments.save}) {
    if (path == "-" || !std::filesystem::is_regular_file(path, ignored)) continue;
    for (const std::string& input : inputs) {
      if (std::filesystem::equivalent(path, input == "-" ? "/dev/stdin" : input, ignored))
        throw WouldOverwrite(path);
    }
  }
}

void ReadStandardInputByDefault(Request& request) {
  if (!request.inputs.empty() || !request.files_from.empty()) return;
  if (isatty(STDIN_FILENO) != 0)
    throw Error("no input: name a file, or pipe a log in. --help has examples");
  request.inputs = {"-"};
}

std::vector<std::string> ParserFolders() {
  const char* path = std::getenv("BATCHTIME_PARSER_PATH");  // NOLINT(concurrency-mt-unsafe)
  std::istringstream list(path != nullptr ? path : "");
  std::vector<std::string> folders;
  for (std::string folder; std::getline(list, folder, ':');) folders.push_back(folder);
  return folders;
}

void Prepare(Arguments& arguments, const Output& output) {
  ReadStandardInputByDefault(arguments.request);
  arguments.request.progress = &ProcessProgress();
  arguments.style.colour = output.is_terminal() && WantsColour();
  StopReadingOnSignal();
}

bool Interrupted() { return ProcessProgress().stop; }

/// A signal is how following ends. Anywhere else it must not replace a whole file with a part.
bool MayReplaceFiles(const Arguments& arguments) {
  return !Interrupted() || arguments.request.follow;
}

Status Conclude(const Report& report, const Arguments& arguments) {
  const std::vector<std::string> warnings = report.Warnings();
  if (!arguments.quiet) {
    for (const std::string& warning : warnings) Complain("warning: " + warning);
  }
  for (const std::string& regression : report.Regressions()) Complain("regression: " + regression);
  if (Interrupted()) return Status::kInterrupted;
  const bool failed = !report.Regressions().empty() || (arguments.strict && !warnings.empty());
  return failed ? Status::kCheckFailed : Status::kDone;
}

void Save(const Report& report, Output& file) {
  try {
    file.Write(report.Save());
    file.Commit();
  } catch (const ClosedPipe&) {  // NOLINT(bugprone-empty-catch): the checks still count.
  }
}

Report Answer(const Arguments& arguments, Output& output, bool streams) {
  const Request& request = arguments.request;
  if (request.follow) {
    bool drawn = false;
    const bool redraws =
        output.is_terminal() && arguments.style.format == Format::kTable && !request.single_value;
    Report report = Follow(request, arguments.style, [&](std::string_view text) {
      if (streams) output.Write(text);
      if (redraws) output.Write(Redrawn(text));
      drawn |= redraws;
    });
    if (drawn) output.Write(kClearScreen);
    return report;
  }
  const ProgressLine progress(!arguments.quiet);
  switch (arguments.command) {
    case Command::kDiff: return Diff(request, arguments.fail_above);
    case Command::kCorrelate: return Correlate(request, arguments.target);
    case Command::kTrend: return Trend(request, arguments.fail_above);
    case Command::kModel:
      return Model(request, {arguments.target, arguments.terms, arguments.what_if});
    case Command::kExplain: return Explain(request, arguments.line);
    default: return Summarize(request);
  }
}

Status RunReport(Arguments& arguments) {
  Request& request = arguments.request;
  // A shard takes the same options as the step that combines them, but only saves.
  const bool only_saves =
      !arguments.save.empty() &&
      (!request.shard.empty() || (arguments.save == "-" && arguments.output.empty()));
  // Opened first, so that a bad path does not cost a long read.
  Output output(only_saves ? "" : arguments.output);
  std::optional<Output> summary;
  if (!only_saves) request.output_descriptors.push_back(output.descriptor());
  if (!arguments.save.empty()) {
    request.output_descriptors.push_back(summary.emplace(arguments.save).descriptor());
    const bool both_stream = arguments.save == "-" && arguments.output == "-";
    if (both_stream || (!output.target().empty() && output.target() == summary->target()))
      throw Error("-o and --save name the same file");
  }
  Prepare(arguments, output);
  const bool streams = request.follow && StreamsRows(request, arguments.style);
  // Never freed: that would take a tenth of the time for a large one, just before the exit.
  [[gnu::used]] static const Report* kept = nullptr;
  const Report& report = *(kept = new Report(Answer(arguments, output, streams)));
  RefuseToOverwrite(report, arguments);

  const bool replaces = MayReplaceFiles(arguments);
  // A part of an answer replaces no file, but it is still shown.
  std::optional<Output> instead;
  if (!replaces && !output.target().empty()) instead.emplace("");
  const auto write = [&](std::string_view text) { (instead ? *instead : output).Write(text); };
  try {
    if (!only_saves && !streams) {
      request.single_value ? write(report.Value(arguments.style) + "\n")
                           : report.Write(arguments.style, write);
    }
  } catch (const ClosedPipe&) {  // NOLINT(bugprone-empty-catch): the rest still counts.
  }
  if (replaces && summary) Save(report, *summary);
  if (replaces) output.Commit();
  return Conclude(report, arguments);
}

Status RunExtract(Arguments& arguments) {
  Output output(arguments.output);
  arguments.request.output_descriptors = {output.descriptor()};
  Prepare(arguments, output);
  const Report report = [&] {
    const ProgressLine progress(!arguments.quiet && !arguments.output.empty() &&
                                !arguments.request.follow);
    return Extract(arguments.request, arguments.style,
                   [&](std::string_view text) { output.Write(text); });
  }();
  RefuseToOverwrite(report, arguments);
  if (MayReplaceFiles(arguments)) output.Commit();
  return Conclude(report, arguments);
}

Status Deliver(const Arguments& arguments, std::string_view text) {
  Output output(arguments.output);
  output.Write(text);
  output.Commit();
  return Status::kDone;
}

Status RunTests(const Arguments& arguments) {
  const ParserTestResults results =
      TestParsers(arguments.request.inputs, arguments.request.parser_folders);
  std::string text;
  for (const std::string& failure : results.failures) text += Printable(failure) + "\n";
  text += fmt::format("{} passed, {} failed\n", results.passed, results.failures.size());
  Deliver(arguments, text);
  return results.failures.empty() ? Status::kDone : Status::kCheckFailed;
}

}  // namespace

Status Run(Arguments arguments) {
  RefuseToOverwriteNamedInputs(arguments);
  Request& request = arguments.request;
  request.parser_folders = ParserFolders();
  switch (arguments.command) {
    case Command::kPrint: return Deliver(arguments, arguments.text);
    case Command::kExtract: return RunExtract(arguments);
    case Command::kListParsers: {
      const bool in_full = arguments.style.format != Format::kTable;  // That is too wide a table.
      return Deliver(arguments,
                     ListParsers(in_full, request.parser_folders).Render(arguments.style));
    }
    case Command::kShowParser:
      if (request.inputs.size() != 1) throw Error("parsers show takes one name");
      return Deliver(arguments, ShowParser(request.inputs.front(), request.parser_folders));
    case Command::kNewParser:
      ReadStandardInputByDefault(request);
      return Deliver(arguments, NewParser(request));
    case Command::kTestParsers: return RunTests(arguments);
    default: return RunReport(arguments);
  }
}

}  // namespace batchtime
