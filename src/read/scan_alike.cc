#include "read/scan_alike.h"

#include <fmt/format.h>

#include <algorithm>

#include "aggregate/summary_file.h"
#include "batchtime/error.h"
#include "input/input.h"

namespace batchtime {
namespace {

/// In the order in which they are read. A pipe can be read only once, and may hold either.
enum class Content : std::uint8_t { kSummary, kUnknown, kLog };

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
      content = Content::kSummary;
    seen = true;
  });
  return content;
}

void RequireAlike(const std::string& name, const Scan& scan, const std::string& other_name,
                  const Scan& other) {
  if (scan.reading && other.reading) scan.reading->RequireLike(name, *other.reading, other_name);
  const std::string selection = scan.query.selection.str();
  if (selection == other.query.selection.str()) return;
  throw Error(
      fmt::format("{} and {} select different samples ('{}' and '{}'), and cannot be compared",
                  name, other_name, selection, other.query.selection.str()));
}

}  // namespace

std::vector<Scan> ScanAlike(const Request& request) {
  CheckedRequest terms(request);
  std::vector<std::pair<Content, std::size_t>> order;
  order.reserve(request.inputs.size());
  for (const std::string& input : request.inputs)
    order.emplace_back(ContentOf(input), order.size());
  std::ranges::sort(order);

  ScanOptions options;
  options.for_diff = true;
  std::vector<Scan> scans(order.size());
  bool settled = false;
  for (const auto& [content, index] : order) {
    terms.request.inputs = {request.inputs[index]};
    terms.request.files_from.clear();
    const Scan& scan = scans[index] = ScanInputs(terms, options);
    if (!scan.from_summaries || std::exchange(settled, true)) continue;
    Request completed = request;
    if (scan.reading) scan.reading->Complete(completed);
    terms = CheckedRequest(completed);
    terms.query = scan.query;
  }
  for (std::size_t i = 1; i < scans.size(); ++i)
    RequireAlike(request.inputs[0], scans[0], request.inputs[i], scans[i]);
  return scans;
}

}  // namespace batchtime
