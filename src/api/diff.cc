#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "api/contents.h"
#include "api/runs.h"
#include "base/blame.h"
#include "parser/schema_file.h"
#include "report/compare/diff_table.h"
#include "report/compare/warm_up.h"
#include "report/report.h"

namespace batchtime {
namespace {

constexpr Problem kUnpaired{"unpaired", "It was not compared."};

/// All runs must answer one query, and a saved summary is the one that cannot adapt.
std::vector<Scan> ScanAll(const Request& request) {
  const std::vector<std::string>& inputs = request.inputs;
  CheckedRequest checked(request);
  std::vector<Scan> scans;
  scans.reserve(inputs.size());
  for (const std::string& input : inputs) {
    const Scan& scan = scans.emplace_back(ScanRun(checked, input));
    if (std::ranges::count(scans, true, &Scan::from_summaries) != 1 || !scan.from_summaries)
      continue;
    checked.query = scan.query;
    for (std::size_t i = 0; i + 1 < scans.size(); ++i) {
      if (WriteQuery(scans[i].query) != WriteQuery(scan.query) && inputs[i] != "-")
        scans[i] = ScanRun(checked, inputs[i]);
    }
  }
  for (std::size_t i = 1; i < scans.size(); ++i) {
    if (scans[i].query.selection.str() == scans[0].query.selection.str()) continue;
    throw Error(fmt::format(
        "{} and {} select different samples ('{}' and '{}'), and cannot be compared", inputs[0],
        inputs[i], scans[0].query.selection.str(), scans[i].query.selection.str()));
  }
  return scans;
}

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
      Blaming(side == 0 ? comparison.base : comparison.new_runs[run - 1],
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
  std::vector<Scan> scans = ScanAll(request);
  auto contents = std::make_shared<Report::Contents>();
  std::vector<Side> sides;
  std::vector<std::int64_t> warm_ups;
  for (Scan& scan : scans) {
    warm_ups.push_back(LeaveOutWarmUp(scan.summary, scans[0].query));
    sides.push_back(SideOf(scan, request.inputs[sides.size()]));
    contents->diagnostics.AddAll(scan.summary.diagnostics);
    contents->files.insert(contents->files.end(), scan.files.begin(), scan.files.end());
  }
  const auto comparison = std::make_shared<const Comparison>(Compare(sides, scans[0].query));
  RequireCommonRows(*comparison, scans, limit.has_value());

  if (limit) {
    contents->regressions = Regressions(*comparison, *limit);
  } else {
    for (const std::string& missing : comparison->unpaired)
      contents->diagnostics.Add(kUnpaired, {}, missing);
  }
  contents->value_column = "change";
  contents->document = [comparison, failures = contents->regressions,
                        warm_up = SayWarmUp(warm_ups)](Audience audience) {
    Document document = MakeDiff(*comparison, audience);
    document.heading =
        fmt::format("{} → {}", comparison->base, fmt::join(comparison->new_runs, ", "));
    if (audience == Audience::kPage || audience == Audience::kPrograms)
      document.findings = failures;
    if (!warm_up.empty()) document.findings.push_back(warm_up);
    return document;
  };
  return Report(contents);
}

}  // namespace batchtime
