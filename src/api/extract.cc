#include <fmt/format.h>

#include "api/contents.h"
#include "read/reading.h"
#include "render/sample_writer.h"
#include "report/report.h"
#include "report/rows/question.h"

namespace batchtime {

Report Extract(const Request& request, const Style& style, const Writer& write) {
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
  SampleWriter writer(checked.query.selection, style, schema_of, {write, checked.threads});
  reading.ReadInOrder(writer);

  Summary& outcome = reading.outcome;
  if (!reading.saved.empty())
    throw Error(reading.saved.front().file + ": a summary holds no single samples to extract");
  outcome.offered.Merge(writer.offered());
  RequireRecognised(outcome, checked);
  CheckQuery(outcome, checked.query);
  try {
    if (!writer.has_rows()) FailForNothingSelected(outcome, checked.query);
  } catch (const Error& error) {
    RethrowWithWarnings(error, outcome.diagnostics);
  }
  writer.Finish(outcome.diagnostics);
  auto contents = std::make_shared<Report::Contents>();
  contents->diagnostics = outcome.diagnostics;
  contents->files = reading.files;
  return Report(contents);
}

}  // namespace batchtime
