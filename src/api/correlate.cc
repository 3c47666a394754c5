#include "api/contents.h"
#include "report/compare/correlation.h"
#include "report/rows/question.h"

namespace batchtime {

Report Correlate(const Request& request, const std::string& target) {
  const OwnDictionary dictionary;
  CheckedRequest checked(request);
  View& view = checked.query.view;
  if (!checked.query.sections.empty() || view.pivot)
    throw Error("correlate takes no --section or --pivot");
  checked.query.single_value = true;  // Every metric, and not the parser's sections.
  checked.query.extra_metrics = {Symbol(target)};
  if (!view.metrics.empty()) AddUnique(view.metrics, Symbol(target));
  const Scan scan = ScanInputs(checked);

  Query of_target = scan.query;
  of_target.view.metrics = {Symbol(target)};
  CheckQuery(scan.summary, of_target);
  auto contents = std::make_shared<Report::Contents>();
  contents->diagnostics = scan.summary.diagnostics;
  contents->files = scan.files;
  contents->document = [grid = batchtime::Correlate(scan.summary, scan.query, Symbol(target))](
                           Audience /*audience*/) {
    Document document;
    document.grids = {grid};
    return document;
  };
  return Report(contents);
}

}  // namespace batchtime
