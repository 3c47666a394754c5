#include <algorithm>
#include <chrono>

#include "api/contents.h"
#include "render/render.h"
#include "report/report.h"
#include "report/rows/question.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

/// Writes each group once, as soon as its batch has closed.
class RowStreamer {
 public:
  RowStreamer(const Query& query, const Style& style, const Writer& write)
      : query_(query), style_(style), write_(write) {}

  void Write(const Summary& summary, const std::function<bool(std::uint32_t scope)>& is_open) {
    while (seen_ < summary.groups.size()) waiting_.push_back(seen_++);
    const auto still_open = std::stable_partition(
        waiting_.begin(), waiting_.end(),
        [&](std::size_t group) { return !is_open(summary.groups[group].scope); });
    const std::vector<std::size_t> closed(waiting_.begin(), still_open);
    if (closed.empty()) return;
    waiting_.erase(waiting_.begin(), still_open);
    const std::string text =
        Render(MakeReport(summary, query_, Audience::kPrograms, &closed), style_);
    const std::string_view header = std::string_view(text).substr(0, text.find('\n') + 1);
    write_(header == header_ ? text.substr(header.size()) : text);
    header_ = header;
  }

  /// After the summary has dropped the groups that were written.
  void StartOver() {
    seen_ = 0;
    waiting_.clear();
  }
  bool has_written() const { return !header_.empty(); }

 private:
  const Query& query_;
  const Style& style_;
  const Writer& write_;
  std::size_t seen_ = 0;
  std::vector<std::size_t> waiting_;
  std::string header_;
};

class Redrawer {
 public:
  Redrawer(const CheckedRequest& checked, const Style& style, const Writer& write)
      : checked_(checked), style_(style), write_(write) {}

  void Draw(const Summary& summary) {
    const auto start = std::chrono::steady_clock::now();
    const std::uint64_t bytes = checked_.request.progress->bytes_read;
    if (start < next_ || bytes == drawn_bytes_ || summary.groups.empty()) return;
    Document document = MakeReport(summary, checked_.query, AudienceOf(style_.format));
    document.heading = "Following " + InputPaths(checked_.request).front() + "; Ctrl-C ends it";
    write_(Render(document, style_));
    drawn_bytes_ = bytes;
    // A large report is drawn less often, so that reading keeps most of the time.
    const auto end = std::chrono::steady_clock::now();
    next_ = end + std::max<std::chrono::steady_clock::duration>(std::chrono::milliseconds(250),
                                                                10 * (end - start));
  }

 private:
  const CheckedRequest& checked_;
  const Style& style_;
  const Writer& write_;
  std::chrono::steady_clock::time_point next_;
  std::uint64_t drawn_bytes_ = 0;
};

}  // namespace

bool StreamsRows(const Request& request, const Style& style) {
  const OwnDictionary dictionary;
  const View view = CheckedRequest(request).query.view;
  return (style.format == Format::kCsv || style.format == Format::kTsv) &&
         Contains(view.by, key::kBatch) && !view.RelatesRows() && !view.pivot &&
         !request.single_value && request.sections.empty();
}

Report Follow(const Request& request, const Style& style, const Writer& update) {
  const OwnDictionary dictionary;
  Progress own_progress;
  CheckedRequest checked(request);
  checked.live = checked.request.follow = true;
  if (request.progress == nullptr) checked.request.progress = &own_progress;
  const bool streams = StreamsRows(request, style);
  if (checked.query.view.pivot && (style.format == Format::kCsv || style.format == Format::kTsv)) {
    throw Error(
        "--follow cannot write a pivoted CSV, whose columns are known only at the end; put the key "
        "in --by instead");
  }
  RowStreamer streamer(checked.query, style, update);
  Redrawer redrawer(checked, style, update);

  ScanOptions options;
  options.on_pause = [&](Aggregator& aggregator) {
    const Summary& summary = aggregator.summary();
    if (!streams) return redrawer.Draw(summary);
    const auto is_open = [&](std::uint32_t scope) {
      return aggregator.table().IsOpen(scope) || !summary.scopes[scope].labels.Get(key::kBatch);
    };
    streamer.Write(summary, is_open);
    if (aggregator.table().Forget(is_open)) streamer.StartOver();
  };
  Scan scan = ScanInputs(checked, options);
  if (streams && !streamer.has_written() && scan.summary.groups.empty())
    FailForNothingSelected(scan.summary, scan.query);
  if (streams) streamer.Write(scan.summary, [](std::uint32_t /*scope*/) { return false; });
  return ReportOf(std::move(scan), request.for_saving);
}

}  // namespace batchtime
