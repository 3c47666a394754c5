#include "api/runs.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "batchtime/error.h"
#include "number/numeral.h"

namespace batchtime {
namespace {

constexpr Problem kUnpaired{"unpaired", "It was not compared."};

/// The sentence on the batches that were left out of each run; empty if there were none.
std::string SayWarmUp(const std::vector<std::int64_t>& batches) {
  const auto [fewest, most] = std::ranges::minmax(batches);
  if (most == 0) return "";
  const std::string first = most == 1        ? "the first batch"
                            : fewest == most ? fmt::format("the first {} batches", most)
                                             : fmt::format("up to {} batches at the start", most);
  return fmt::format("Warm-up is left out: {} of each run.", first);
}

}  // namespace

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

Side SideOf(const Scan& scan, const RunInput& run) {
  std::error_code unreadable;
  const bool is_folder = !scan.from_summaries && run.paths.size() == 1 &&
                         std::filesystem::is_directory(run.paths.front(), unreadable);
  return {run.name, scan.summary, is_folder ? run.paths.front() : ""};
}

void FinishComparison(Report::Contents& contents,
                      const std::optional<std::vector<std::string>>& failures,
                      const std::vector<std::string>& unpaired,
                      const std::vector<std::int64_t>& warm_ups,
                      const std::function<Document(Audience)>& make) {
  if (failures) {
    contents.regressions = *failures;
  } else {
    for (const std::string& missing : unpaired) contents.diagnostics.Add(kUnpaired, {}, missing);
  }
  contents.value_column = "change";
  contents.document = [make, failed = contents.regressions,
                       warm_up = SayWarmUp(warm_ups)](Audience audience) {
    Document document = make(audience);
    std::vector<std::string>& findings = document.findings;
    // In a terminal, the failures of a gate go to standard error instead.
    if (audience != Audience::kPeople)
      findings.insert(findings.end(), failed.begin(), failed.end());
    if (!warm_up.empty()) findings.push_back(warm_up);
    return document;
  };
}

}  // namespace batchtime
