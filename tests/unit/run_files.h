#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <string>
#include <vector>

#include "base/text.h"
#include "batchtime/arguments.h"
#include "batchtime/batchtime.h"

// For tests of the calls that take several runs, and of the rows of any report.
namespace batchtime::runs_test {

using Lines = std::vector<std::string>;

/// The current folder is an empty one for as long as this lives.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = testing::TempDir() + "batchtime-XXXXXX";
    std::filesystem::current_path(path_ = mkdtemp(name.data()));
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::current_path(before_, ignored);
    std::filesystem::remove_all(path_, ignored);
  }

 private:
  std::filesystem::path before_ = std::filesystem::current_path();
  std::filesystem::path path_;
};

inline void WriteFile(const std::filesystem::path& path, const std::string& text) {
  if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path());
  std::ofstream(path) << text;
}

/// The request of a command line, which may quote with apostrophes.
inline Request RequestOf(const std::string& options) {
  Request request = ParseArguments(options).request;
  request.threads = 1;
  return request;
}

/// The named cells of each CSV row, with blanks between them and "-" for an empty one.
inline Lines CellsOf(const Report& report, std::string_view columns,
                     std::string_view section = "") {
  const auto cells = [](std::string_view line) {
    Lines all(1);
    for (const char c : line) c == '\t' ? void(all.emplace_back()) : all.back().push_back(c);
    return all;
  };
  Style style;
  style.format = Format::kTsv;
  style.units = {"ms"};
  const std::string text = report.Render(style);
  const std::vector<std::string_view> lines = SplitUntrimmed(text, "\n");
  const Lines header = cells(lines.front());
  Lines rows;
  for (std::size_t i = 1; i < lines.size(); ++i) {
    const Lines row = cells(lines[i]);
    if (!section.empty() && row.front() != section) continue;
    Lines chosen;
    for (const std::string_view name : Split(columns, " ")) {
      const std::string& cell = row.at(std::ranges::find(header, name) - header.begin());
      chosen.push_back(cell.empty() ? "-" : cell);
    }
    rows.push_back(fmt::format("{}", fmt::join(chosen, " ")));
  }
  return rows;
}

/// The exit status and message, or "" if the call has an answer.
inline std::string RefusalOf(const std::function<Report()>& call) {
  try {
    call().Render();
    return "";
  } catch (const Error& error) {
    return fmt::format("{} {}", static_cast<int>(error.status()), error.what());
  }
}

inline constexpr const char* kStepPattern = " -e 'step %{int:batch} took %{ms:step_time}' ";

/// A log for kStepPattern, with a fixed scatter of 2% around the given times.
inline std::string StepLog(int steps, const std::function<double(int)>& ms,
                           std::string_view prefix = "") {
  std::string log;
  for (int step = 0; step < steps; ++step)
    log += fmt::format("{}step {} took {:.3f}\n", prefix, step,
                       ms(step) * (1 + (step * 3 % 5 - 2) / 100.0));
  return log;
}
inline std::string StepLog(int steps, double ms, std::string_view prefix = "") {
  return StepLog(
      steps, [=](int /*step*/) { return ms; }, prefix);
}

}  // namespace batchtime::runs_test
