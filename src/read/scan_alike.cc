#include "read/scan_alike.h"

#include <fmt/format.h>

#include <algorithm>

#include "aggregate/summary_file.h"
#include "base/pipeline.h"
#include "batchtime/error.h"
#include "input/input.h"

namespace batchtime {
namespace {

/// In the order in which they are read. A pipe can be read only once, and may hold either.
enum class Content : std::uint8_t { kSummaryFile, kSummary, kUnknown, kLog };

Content ContentOf(const std::string& path) {
  const std::vector<ListedFile> files = ListFiles({path});
  if (files.empty() || !files.front().identity || path == "-") return Content::kUnknown;
  std::atomic<bool> seen = false;
  ReadControl control;
  control.stop = &seen;
  Diagnostics ignored;
  Content content = Content::kLog;
  ForEachInput(files.front().path, control, ignored, [&](Input& input) {
    if (!seen && input.bytes.Peek(kSummaryMagic.size(), false) == kSummaryMagic)
      content =
          input.in_archive || files.front().in_folder ? Content::kSummary : Content::kSummaryFile;
    seen = true;
  });
  return content;
}

/// What all runs must agree with: the first that was read.
struct Leader {
  std::string name;
  std::optional<ReadingOptions> reading;
  std::string selection;

  void RequireLike(const std::string& other_name, const Scan& other) const {
    if (reading && other.reading) reading->RequireLike(name, *other.reading, other_name);
    if (selection == other.query.selection.str()) return;
    throw Error(
        fmt::format("{} and {} select different samples ('{}' and '{}'), and cannot be compared",
                    name, other_name, selection, other.query.selection.str()));
  }
};

Scan ScanRun(CheckedRequest terms, const RunInput& run, Content content, SummaryReader& summaries) {
  terms.request.inputs = run.paths;
  ScanOptions options;
  options.for_diff = true;
  try {
    return content == Content::kSummaryFile && run.paths.size() == 1
               ? ScanSummaryFile(terms, run.paths.front(), summaries, options)
               : ScanInputs(terms, options);
  } catch (const Error& error) {
    const std::string_view message = error.what();
    if (message.find(run.name) != std::string_view::npos) throw;
    throw Error(fmt::format("{}: {}", run.name, message), error.status());
  }
}

}  // namespace

void ScanAlike(const Request& request, const std::vector<RunInput>& runs,
               const std::vector<Symbol>& kept_keys,
               const std::function<void(std::size_t run, Scan scan)>& take) {
  Request common = request;
  common.inputs.clear();
  common.files_from.clear();
  common.for_saving = false;
  CheckedRequest terms(common);
  terms.query.kept_keys = kept_keys;
  SummaryReader summaries;
  std::vector<std::pair<Content, std::size_t>> order;
  order.reserve(runs.size());
  for (const RunInput& run : runs) order.emplace_back(ContentOf(run.paths.front()), order.size());
  std::ranges::sort(order);

  // One at a time, for as long as a run may yet turn out to be a summary that sets the terms.
  std::optional<Leader> leader;
  bool settled = false;
  std::size_t done = 0;
  for (; done < order.size() && (!leader || (!settled && order[done].first != Content::kLog));
       ++done) {
    const std::size_t run = order[done].second;
    Scan scan = ScanRun(terms, runs[run], order[done].first, summaries);
    if (!leader) leader = {runs[run].name, scan.reading, scan.query.selection.str()};
    leader->RequireLike(runs[run].name, scan);
    if (scan.from_summaries) {
      settled = true;
      if (scan.reading) scan.reading->Complete(common);
      terms = CheckedRequest(common);
      if (terms.query.extra_keys != scan.query.extra_keys) terms.path_labels.reset();
      terms.query = scan.query;
    }
    take(run, std::move(scan));
  }
  const std::size_t left = order.size() - done;
  const std::size_t side_by_side = left >= 2 * terms.threads ? std::exchange(terms.threads, 1) : 1;
  ForEachInParallel(left, side_by_side, [&](std::size_t index, std::size_t /*thread*/) {
    const std::size_t run = order[done + index].second;
    Scan scan = ScanRun(terms, runs[run], order[done + index].first, summaries);
    leader->RequireLike(runs[run].name, scan);
    take(run, std::move(scan));
  });
}

}  // namespace batchtime
