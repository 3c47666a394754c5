#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "batchtime/error.h"
#include "batchtime/request.h"
#include "batchtime/result.h"
#include "batchtime/style.h"

// Every function throws batchtime::Error when there is no answer.
namespace batchtime {

std::string_view Version();

/// Text from a log, made safe for a terminal: control characters and stray bytes become `\xNN`.
std::string Printable(std::string_view text);

/// Gets a text piece by piece: in order and one call at a time, but on any thread.
using Writer = std::function<void(std::string_view)>;

/// The answer to a request. It can be asked any number of times, one call at a time. If nothing was
/// selected it can still be saved, and the calls that would show it throw Status::kNothingFound.
class Report {
 public:
  struct Contents;
  explicit Report(std::shared_ptr<const Contents> contents) : contents_(std::move(contents)) {}

  /// Of the style, the units and the precision count.
  std::vector<result::Table> Tables(const Style& style = {}) const;
  /// The report's only number.
  result::Number Number(const Style& style = {}) const;
  /// The sentences under a default report.
  std::vector<std::string> Findings() const;
  std::vector<result::Diagnostic> Diagnostics() const;

  std::string Render(const Style& style = {}) const;
  /// The same text, without holding all of it.
  void Write(const Style& style, const Writer& write) const;
  /// The text of Number.
  std::string Value(const Style& style = {}) const;
  /// A summary file, of a report from Summarize or Follow.
  std::string Save() const;

  /// One line for each of the Diagnostics.
  std::vector<std::string> Warnings() const;
  /// One line for each row of a diff or trend that failed its limit.
  const std::vector<std::string>& Regressions() const;
  /// Whether the file at `path` is one that the report was made from.
  bool WasMadeFrom(const std::string& path) const;

 private:
  std::shared_ptr<const Contents> contents_;
};

Report Summarize(const Request& request);

/// Summarize for a single input that is still growing. Whenever more has arrived, `update` gets
/// the report so far or, if StreamsRows, the rows of the batches that have closed since.
Report Follow(const Request& request, const Style& style, const Writer& update);
bool StreamsRows(const Request& request, const Style& style);

/// `request.inputs` are BASE and one NEW or more. `fail_above` is a percentage such as "5%", or
/// empty.
Report Diff(const Request& request, const std::string& fail_above = "");

/// `request.inputs` are the runs, or one folder of them. `fail_above` is for the newest.
Report Trend(const Request& request, const std::string& fail_above = "");

Report Correlate(const Request& request, const std::string& target);

/// Each member is spelled as its command-line option is.
struct ModelOptions {
  std::string target;
  std::vector<std::string> terms = {};    ///< `--using`; they are chosen if there are none.
  std::vector<std::string> what_if = {};  ///< Such as "cycles=-20%".
};
/// A regression of the target on other metrics. `request.metrics` may name the model's own figures.
Report Model(const Request& request, const ModelOptions& options);

/// Which rules took which lines; with `line`, all about that one.
Report Explain(const Request& request, std::optional<std::int64_t> line = std::nullopt);

/// Writes one row for each sample as it is read. The result holds the warnings, and no table.
Report Extract(const Request& request, const Style& style, const Writer& write);

/// Gets samples in the order of the input and one call at a time, but on any thread.
using SampleVisitor = std::function<void(const result::Sample&)>;

/// Extract, as data. Of the style, the units and the precision count.
Report ForEachSample(const Request& request, const SampleVisitor& visit, const Style& style = {});

}  // namespace batchtime
