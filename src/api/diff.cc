#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "api/contents.h"
#include "parser/schema_file.h"
#include "report/compare/diff_table.h"
#include "report/report.h"

namespace batchtime {
namespace {

std::optional<Decimal> LimitOf(std::string_view spelling) {
  if (spelling.empty()) return std::nullopt;
  // Without its sign, 0.05 could be meant as five percent.
  std::optional<Decimal> percent =
      ParseDecimal(spelling.substr(0, spelling.size() - (spelling.ends_with('%') ? 1 : 0)));
  if (!percent || percent->is_negative() ||
      (!spelling.ends_with('%') && !percent->is_zero() && *percent < Decimal(1))) {
    throw Error(fmt::format("--fail-above {}: give a percentage, such as 5%", Excerpt(spelling)));
  }
  return percent;
}

/// Both sides must answer one query, and a saved summary is the one that cannot adapt.
std::array<Scan, 2> ScanBoth(const Request& request) {
  const CheckedRequest asked(request);
  const auto scan = [&](std::size_t side, const Query& query) {
    CheckedRequest checked = asked;
    checked.request.inputs = {request.inputs[side]};
    checked.query = query;
    ScanOptions options;
    options.for_diff = true;
    return ScanInputs(checked, options);
  };
  const auto same = [](const Scan& a, const Scan& b) {
    return WriteQuery(a.query) == WriteQuery(b.query);
  };
  std::array<Scan, 2> scans = {scan(0, asked.query)};
  scans[1] = scan(1, scans[0].query);
  if (!same(scans[0], scans[1]) && !scans[0].from_summaries && request.inputs[0] != "-")
    scans[0] = scan(0, scans[1].query);
  if (scans[0].query.selection.str() != scans[1].query.selection.str()) {
    throw Error(
        fmt::format("{} and {} select different samples ('{}' and '{}'), and cannot be compared",
                    request.inputs[0], request.inputs[1], scans[0].query.selection.str(),
                    scans[1].query.selection.str()));
  }
  return scans;
}

}  // namespace

Report Diff(const Request& request, const std::string& fail_above) {
  if (request.inputs.size() != 2 || !request.files_from.empty())
    throw Error("diff takes two inputs: BASE and NEW");
  const std::optional<Decimal> limit = LimitOf(fail_above);
  const std::array<Scan, 2> scans = ScanBoth(request);
  const auto side = [&](std::size_t i) {
    return Side{scans[i].summary,
                std::filesystem::is_directory(request.inputs[i]) && !scans[i].from_summaries
                    ? request.inputs[i]
                    : ""};
  };
  const auto comparisons =
      std::make_shared<const std::vector<Comparison>>(Compare(side(0), side(1), scans[0].query));
  const auto has_both = [](const Comparison& comparison) {
    return std::ranges::any_of(comparison.changes,
                               [](const Change& change) { return change.before && change.after; });
  };
  if (std::ranges::none_of(*comparisons, has_both)) {
    for (const Scan& scan : scans) {
      if (scan.summary.groups.empty()) FailForNothingSelected(scan.summary, scan.query);
    }
    throw Error(
        fmt::format(
            "nothing to compare: no row is in both ({}) and ({}). Rows pair by their keys, and "
            "files in folders by their relative paths; --across KEY=FOLD drops a key that differs",
            Heading(scans[0].summary), Heading(scans[1].summary)),
        Status::kNothingFound);
  }

  auto contents = std::make_shared<Report::Contents>();
  for (const Scan& scan : scans) {
    contents->diagnostics.AddAll(scan.summary.diagnostics);
    contents->files.insert(contents->files.end(), scan.files.begin(), scan.files.end());
  }
  if (limit) contents->regressions = Regressions(*comparisons, *limit);
  contents->value_column = "change";
  contents->document =
      [comparisons, findings = contents->regressions,
       heading = fmt::format("{} → {}", request.inputs[0], request.inputs[1])](Audience audience) {
        Document document = MakeDiff(*comparisons, audience);
        document.heading = heading;
        if (audience == Audience::kPage || audience == Audience::kPrograms)
          document.findings = findings;
        return document;
      };
  return Report(contents);
}

}  // namespace batchtime
