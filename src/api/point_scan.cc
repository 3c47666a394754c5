#include "api/point_scan.h"

#include "report/model/table_rows.h"
#include "report/rows/question.h"

namespace batchtime {

Points ScanPoints(CheckedRequest checked, const std::vector<Symbol>& named,
                  Report::Contents& contents) {
  const Symbol target = named.front();
  Query& query = checked.query;
  View& view = query.view;
  if (!query.sections.empty() || view.pivot)
    throw Error("correlate and model take no --section or --pivot");
  query.single_value = true;  // Every metric, and not the parser's sections.
  query.extra_metrics = named;
  if (!view.metrics.empty()) AddAllUnique(view.metrics, named);

  TableRows rows(query);
  ScanOptions options;
  if (view.by.empty() && view.across.empty() && view.stats.empty()) options.also = &rows;
  const Scan scan = ScanInputs(checked, options);
  Query of_target = scan.query;
  of_target.view.metrics = {target};
  CheckQuery(scan.summary, of_target);
  contents.diagnostics = scan.summary.diagnostics;
  contents.files = scan.files;
  std::optional<Points> of_rows = rows.Take(target);
  return of_rows ? *std::move(of_rows) : PointsOfGroups(scan.summary, scan.query, target);
}

}  // namespace batchtime
