#include "read/scan.h"

#include <fmt/format.h>

#include "aggregate/combine.h"
#include "base/blame.h"
#include "batchtime/error.h"
#include "parser/schema_file.h"
#include "read/reading.h"
#include "read/saved_ranks.h"
#include "report/rows/question.h"

namespace batchtime {
namespace {

class Tee : public SampleSink {
 public:
  Tee(SampleSink& main, SampleSink& other) : main_(main), other_(other) {}

  void Prepare(SampleBlock& block, std::size_t thread) override { main_.Prepare(block, thread); }
  void Commit(const SampleBlock& block) override {
    main_.Commit(block);
    other_.Commit(block);
  }

 private:
  void FinishSource() override {
    main_.EndSource();
    other_.EndSource();
  }

  SampleSink& main_;
  SampleSink& other_;
};

Retention LeastRetention(const Request& request, const ScanOptions& options) {
  Retention keep;
  // A saved spread also answers for stddev.
  keep.squares = request.for_saving;
  keep.tracks = options.for_diff || request.for_saving;
  keep.timelines = keep.kind_timelines =
      (request.for_charts && !options.for_diff) || request.for_saving;
  return keep;
}

/// An option for reading can do nothing to a summary. In a comparison it is for the other side.
void RefuseOtherReading(const ReadingOptions& asked, const SavedSummary& saved, bool for_diff) {
  if (!saved.reading) return;
  ReadingOptions wanted = asked;
  wanted.Join(*saved.reading);
  saved.reading->RequireLike(saved.file, wanted, "this command's input");
  if (!for_diff && saved.reading->prefix != wanted.prefix)
    throw Error(saved.file + " was read with no --prefix; save it again from its logs");
}

void TakeSummaries(std::vector<SavedSummary> saved, const ScanOptions& options, Scan& scan) {
  const std::string file = saved.front().file;
  const Query asked = scan.query;
  WithCulprit(file + ": damaged summary",
              [&] { scan.saved_query = ReadQuery(saved.front().query_text, "query"); });
  if (scan.summary.parsers.empty()) {
    scan.from_summaries = true;
  } else if (WriteQuery(asked) != saved.front().query_text) {
    throw Error(fmt::format(
        "{} is a summary of another query than this one; to combine it with logs, give the "
        "options that it was saved with",
        file));
  }
  SavedSummary logs{"the rest of the input", saved.front().query_text, std::move(scan.summary)};
  if (!scan.from_summaries) logs.reading = scan.reading;
  saved.push_back(std::move(logs));
  SavedSummary all = CombineSummaries(std::move(saved));
  if (scan.from_summaries) RefuseOtherReading(*scan.reading, all, options.for_diff);
  scan.summary = std::move(all.summary);
  scan.reading = std::move(all.reading);
  CheckQuery(scan.summary, asked);
  scan.query = QueryForSummary(asked, scan.saved_query, scan.summary, file);
}

}  // namespace

Scan ScanInputs(const CheckedRequest& checked, const ScanOptions& options) {
  Reading reading(checked, options.observer);
  std::deque<Aggregator> aggregators;
  for (std::size_t i = 0; i < checked.threads; ++i) {
    aggregators.emplace_back(
        checked.query, LeastRetention(checked.request, options),
        [&](Symbol name) { return reading.ParserNamed(name); }, checked.threads);
  }
  if (options.on_pause) aggregators[0].on_commit = [&] { options.on_pause(aggregators[0]); };
  if (options.also != nullptr) {
    Tee both(aggregators[0], *options.also);
    reading.ReadInOrder(both);
  } else {
    reading.ReadInParallel([&](std::size_t thread) -> SampleSink& { return aggregators[thread]; });
  }

  Scan scan{std::move(reading.outcome), checked.query, checked.query, std::move(reading.files),
            checked.threads};
  for (Aggregator& aggregator : aggregators) scan.summary.Absorb(std::move(aggregator.summary()));
  reading.settings.AddTo(scan.summary);
  scan.reading = ReadingOptions::Of(checked.request);
  if (!reading.saved.empty()) {
    TakeSummaries(std::move(reading.saved), options, scan);
    CompareSavedRanks(scan.summary, scan.saved_query, LeastRetention(checked.request, options));
  }
  RequireRecognised(scan.summary, checked);
  // A shard's own files may lack the format that has the metric.
  if (!checked.shard) CheckQuery(scan.summary, scan.query);
  return scan;
}

Scan ScanSummaryFile(const CheckedRequest& checked, const std::string& path, SummaryReader& reader,
                     const ScanOptions& options) {
  Scan scan{{}, checked.query, checked.query, {}, checked.threads};
  scan.reading = ReadingOptions::Of(checked.request);
  if (const std::optional<FileIdentity> identity = IdentifyFile(path)) scan.files = {*identity};
  std::vector<SavedSummary> saved;
  ForEachInput(path, {}, scan.summary.diagnostics, [&](Input& input) {
    saved.push_back(reader.Read(input.bytes.ReadRest(kMaxSummarySize, input.name), input.name));
  });
  if (saved.empty()) throw Error(path + ": damaged summary");
  TakeSummaries(std::move(saved), options, scan);
  CompareSavedRanks(scan.summary, scan.saved_query, LeastRetention(checked.request, options));
  CheckQuery(scan.summary, scan.query);
  return scan;
}

}  // namespace batchtime
