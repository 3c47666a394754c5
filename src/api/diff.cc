#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "api/contents.h"
#include "api/runs.h"
#include "base/blame.h"
#include "report/compare/diff_table.h"
#include "report/compare/warm_up.h"
#include "report/report.h"

namespace batchtime {
namespace {

/// Throws Error unless a new run has a row in common with the base. A gate may instead fail by
/// naming the files or ranks that have no partner.
void RequireCommonRows(const Comparison& comparison, std::span<const Scan> scans, bool gates) {
  for (std::size_t run = 1; run < scans.size(); ++run) {
    HashSet<Symbol> metrics_before;
    HashSet<Symbol> metrics_after;
    bool paired = false;
    for (const ChangeTable& table : comparison.tables) {
      for (const Change& change : table.changes) {
        if (change.run + 1 != run) continue;
        paired |= change.before && change.after;
        if (change.before) metrics_before.insert(change.metric.name);
        if (change.after) metrics_after.insert(change.metric.name);
      }
    }
    const auto in_base = [&](Symbol metric) { return metrics_before.contains(metric); };
    if (paired ||
        (gates && !comparison.unpaired.empty() && std::ranges::any_of(metrics_after, in_base)))
      continue;
    for (const std::size_t side : {std::size_t{0}, run}) {
      if (!scans[side].summary.groups.empty()) continue;
      WithCulprit(side == 0 ? comparison.base : comparison.new_runs[run - 1],
                  [&] { FailForNothingSelected(scans[side].summary, scans[side].query); });
    }
    throw Error(
        fmt::format(
            "nothing to compare: no row is in both ({}) and ({}). Rows pair by their keys, and "
            "files in folders by their relative paths; --across KEY=FOLD drops a key that differs",
            Heading(scans[0].summary), Heading(scans[run].summary)),
        Status::kNothingFound);
  }
}

}  // namespace

Report Diff(const Request& request, const std::string& fail_above) {
  const OwnDictionary dictionary;
  if (request.inputs.size() < 2 || !request.files_from.empty())
    throw Error("diff takes two inputs or more: BASE and NEW...");
  const std::optional<Decimal> limit = LimitOf(fail_above);
  std::vector<RunInput> runs;
  runs.reserve(request.inputs.size());
  for (const std::string& input : request.inputs) runs.push_back({input, {input}});
  std::vector<Scan> scans(runs.size());
  ScanAlike(request, runs, {}, [&](std::size_t run, Scan scan) { scans[run] = std::move(scan); });

  auto contents = std::make_shared<Report::Contents>();
  std::vector<Side> sides;
  std::vector<std::int64_t> warm_ups;
  for (Scan& scan : scans) {
    warm_ups.push_back(LeaveOutWarmUp(scan.summary, scans[0].query));
    sides.push_back(SideOf(scan, runs[sides.size()]));
    contents->diagnostics.AddAll(scan.summary.diagnostics);
    contents->files.insert(contents->files.end(), scan.files.begin(), scan.files.end());
  }
  const auto comparison = std::make_shared<const Comparison>(Compare(sides, scans[0].query));
  RequireCommonRows(*comparison, scans, limit.has_value());

  FinishComparison(*contents,
                   limit ? std::optional(Regressions(*comparison, *limit)) : std::nullopt,
                   comparison->unpaired, warm_ups,
                   [comparison](Audience audience) { return MakeDiff(*comparison, audience); });
  return Report(contents);
}

}  // namespace batchtime
