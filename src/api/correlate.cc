#include "api/point_scan.h"
#include "report/model/correlation.h"

namespace batchtime {

Report Correlate(const Request& request, const std::string& target) {
  const OwnDictionary dictionary;
  auto contents = std::make_shared<Report::Contents>();
  const Points points = ScanPoints(CheckedRequest(request), {Symbol(target)}, *contents);
  contents->document = [grid =
                            Correlate(points, Symbol(target), request.top)](Audience /*audience*/) {
    Document document;
    document.grids = {grid};
    return document;
  };
  return Report(contents);
}

}  // namespace batchtime
