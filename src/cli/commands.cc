#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

#include "base/containers.h"
#include "batchtime/batchtime.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "input/file_list.h"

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

void Prepare(Arguments& arguments, const Output& output) {
  const Request& request = arguments.request;
  if (request.inputs.empty() && request.files_from.empty() && isatty(STDIN_FILENO) != 0) {
    throw Error("no input: name a file, or pipe a log in. --help has examples");
  }
  arguments.request.progress = &ProcessProgress();
  arguments.style.colour = output.is_terminal() && WantsColour();
  CatchInterrupt();
}

bool Interrupted() { return ProcessProgress().stop; }

/// Ctrl-C is how following ends. Anywhere else it must not replace a whole file with a part.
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
    case Command::kExplain: return Explain(request, arguments.line);
    default: return Summarize(request);
  }
}

}  // namespace

void RefuseToOverwriteInputs(const Arguments& arguments) {
  const Request& request = arguments.request;
  std::vector<std::string> inputs = request.inputs;
  inputs.insert(inputs.end(), request.parsers.begin(), request.parsers.end());
  inputs.push_back(request.inputs.empty() && request.files_from.empty() ? "-" : request.files_from);
  for (const std::string& path : {arguments.output, arguments.save}) {
    const std::optional<FileIdentity> identity = path == "-" ? std::nullopt : IdentifyFile(path);
    if (identity && std::ranges::count(inputs, identity, IdentifyFile) > 0)
      throw WouldOverwrite(path);
  }
  if (!arguments.save.empty() && !arguments.output.empty() &&
      std::filesystem::weakly_canonical(arguments.save) ==
          std::filesystem::weakly_canonical(arguments.output)) {
    throw Error("-o and --save name the same file");
  }
}

Status RunReport(Arguments& arguments) {
  const Request& request = arguments.request;
  // A shard takes the same options as the step that combines them, but only saves.
  const bool only_saves =
      !arguments.save.empty() &&
      (!request.shard.empty() || (arguments.save == "-" && arguments.output.empty()));
  // Opened first, so that a bad path does not cost a long read.
  Output output(only_saves ? "" : arguments.output);
  std::optional<Output> summary;
  if (!arguments.save.empty()) summary.emplace(arguments.save);
  Prepare(arguments, output);
  const bool streams = request.follow && StreamsRows(request, arguments.style);
  // Never freed: that would take a tenth of the time for a large one, just before the exit.
  [[gnu::used]] static const Report* kept = nullptr;
  const Report& report = *(kept = new Report(Answer(arguments, output, streams)));
  RefuseToOverwrite(report, arguments);

  const bool replaces = MayReplaceFiles(arguments);
  Output terminal("");
  const auto write = [&](std::string_view text) { (replaces ? output : terminal).Write(text); };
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

}  // namespace batchtime
