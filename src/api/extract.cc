#include <fmt/format.h>

#include "api/contents.h"
#include "api/results.h"
#include "read/reading.h"
#include "render/sample_writer.h"
#include "report/report.h"
#include "report/rows/question.h"

namespace batchtime {
namespace {

/// Hands the selected samples to the host program, in the order of the input.
class SampleCaller : public SampleSink {
 public:
  SampleCaller(const Selection& selection, const Style& style, SampleFormatter::SchemaOf schema_of,
               const SampleVisitor& visit)
      : schema_of_(std::move(schema_of)),
        selection_(selection, style, schema_of_),
        figures_(style),
        visit_(visit) {}

  void Commit(const SampleBlock& block) override { Visit(selection_.selector().Clip(block)); }
  void Finish(const Diagnostics& /*diagnostics*/) {}

  bool has_rows() const { return has_rows_; }
  SeenValues seen_values() { return selection_.selector().seen_values(); }

 private:
  void FinishSource() override { Visit(selection_.selector().Release()); }

  void Visit(const SampleBlock& clipped) {
    selection_.ForEach(clipped,
                       [&](const Context& context, const Series& series, const Sample& sample) {
                         if (!std::exchange(has_rows_, true))
                           schema_of_(series.parser);  // It checks the metrics.
                         visit_(ToResult(context, series, sample.measure(), figures_));
                       });
  }

  SampleFormatter::SchemaOf schema_of_;
  SampleFormatter selection_;
  FigureWriter figures_;
  const SampleVisitor& visit_;
  bool has_rows_ = false;
};

/// `make_sink` gets the checked request and a way to find schemas.
template <typename MakeSink>
Report ListSamples(const Request& request, const MakeSink& make_sink) {
  const OwnDictionary dictionary;
  CheckedRequest checked(request);
  checked.live = checked.query.lists_samples = true;
  Reading reading(checked, nullptr);
  const auto schema_of = [&](Symbol parser) -> const Schema& {
    const Schema& schema = *reading.ParserNamed(parser).schema;
    for (const Symbol name : checked.query.view.metrics) {
      if (const Metric* metric = schema.FindMetric(name); metric != nullptr && metric->formula) {
        throw Error(fmt::format("{} is derived from sums, as {}, and has no samples", name.str(),
                                metric->formula->source()));
      }
    }
    return schema;
  };
  auto sink = make_sink(checked, schema_of);
  reading.ReadInOrder(sink);

  Summary& outcome = reading.outcome;
  if (!reading.saved.empty())
    throw Error(reading.saved.front().file + ": a summary holds no single samples to extract");
  outcome.seen_values.Merge(sink.seen_values());
  RequireRecognised(outcome, checked);
  CheckQuery(outcome, checked.query);
  try {
    if (!sink.has_rows()) FailForNothingSelected(outcome, checked.query);
  } catch (const Error& error) {
    RethrowWithWarnings(error, outcome.diagnostics);
  }
  sink.Finish(outcome.diagnostics);
  auto contents = std::make_shared<Report::Contents>();
  contents->diagnostics = outcome.diagnostics;
  contents->files = reading.files;
  return Report(contents);
}

}  // namespace

Report Extract(const Request& request, const Style& style, const Writer& write) {
  return ListSamples(request, [&](const CheckedRequest& checked, const auto& schema_of) {
    return SampleWriter(checked.query.selection, style, schema_of, {write, checked.threads});
  });
}

Report ForEachSample(const Request& request, const SampleVisitor& visit, const Style& style) {
  return ListSamples(request, [&](const CheckedRequest& checked, const auto& schema_of) {
    return SampleCaller(checked.query.selection, style, schema_of, visit);
  });
}

}  // namespace batchtime
