#include "unit/support.h"

#include <fmt/format.h>

#include "read/reading.h"
#include "report/insight/phrases.h"

namespace batchtime {
namespace {

class Recorder : public SimpleSink {
 public:
  explicit Recorder(std::vector<std::string>& samples) : samples_(samples) {}

  void Take(const Context& context, const Series& series, const Measure& measure) override {
    samples_.push_back(fmt::format("{}: {} {} {} x{} in {} batches to {} (#{}); {}; {}",
                                   measure.line, series.metric.str(), measure.estimated ? "~" : "=",
                                   measure.total.ToString(), measure.count, measure.span,
                                   context.batch.get().value_or(-1), context.ordinal,
                                   SayLabels(context.LabelsWithEpoch()), SayLabels(series.labels)));
  }

  void TakeEnd(const Context& context, BatchEnd end) override {
    if (end == BatchEnd::kCutShort)
      samples_.push_back(fmt::format("batch {} is cut short", *context.batch));
  }

 private:
  std::vector<std::string>& samples_;
};

}  // namespace

Extraction ExtractWith(const Request& request, const Engine& engine) {
  Extraction result;
  try {
    CheckedRequest checked(request);
    checked.query.lists_samples = request.metrics.empty();
    checked.extract.chunk_size = engine.chunk_size;
    checked.extract.short_cuts = !engine.plain;
    checked.extract.counts = engine.counts;
    checked.threads = engine.threads;
    Recorder recorder(result.samples);
    Reading reading(checked, nullptr);
    reading.ReadInOrder(recorder);
    for (const Diagnostic& diagnostic : reading.outcome.diagnostics.entries())
      result.warnings.push_back(diagnostic.str());
  } catch (const Error& error) {
    return {{}, {}, error.what()};
  }
  return result;
}

}  // namespace batchtime
