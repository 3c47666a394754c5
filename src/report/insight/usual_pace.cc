#include "report/insight/usual_pace.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "report/insight/phrases.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

struct RunTotal {
  Labels distinct;
  Decimal sum = {};
  std::int64_t count = 0;
  bool evaluates = false;
};

std::vector<RunTotal> StepTotals(const std::vector<RunTimelines>& runs) {
  std::vector<RunTotal> totals;
  for (const RunTimelines* run : RunsToJudge(runs)) {
    if (const RunTimelines::Total* steps = run->TotalOf(metric::kStepTime)) {
      totals.push_back(
          {run->distinct, steps->sum, steps->count, IsEvaluation(run->labels.Get(key::kPhase))});
    }
  }
  return totals;
}

std::vector<RunTotal> EpochTotals(const Summary& summary) {
  const std::array keys = {key::kSource, key::kRank, key::kRun};
  std::map<std::array<Symbol, 3>, RunTotal> by_run;
  for (const Summary::Group& group : summary.groups) {
    const Labels& scope = summary.scopes[group.scope].labels;
    if (summary.cells[group.cell].metric != metric::kEpochTime ||
        IsEvaluation(scope.Get(key::kPhase)))
      continue;
    RunTotal& total = by_run[{scope.Get(keys[0]), scope.Get(keys[1]), scope.Get(keys[2])}];
    total.sum += group.aggregate.sum;
    total.count += group.aggregate.count;
  }
  std::vector<RunTotal> totals;
  if (by_run.empty()) return totals;
  // Only the longest is named, so only its labels are worked out.
  auto& [own, longest] =
      *std::ranges::max_element(by_run, {}, [](const auto& run) { return run.second.sum; });
  for (const auto& [values, total] : by_run) {
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (values[i] != own[i]) longest.distinct.Set(keys[i], own[i]);
    }
  }
  longest.distinct = WithoutFolder(longest.distinct, CommonFolder(summary.sources));
  for (const auto& [values, total] : by_run) totals.push_back(total);
  return totals;
}

std::optional<Finding> SayLongest(const std::vector<RunTotal>& totals, std::string_view things) {
  if (totals.empty()) return std::nullopt;
  const RunTotal& longest = *std::ranges::max_element(totals, {}, &RunTotal::sum);
  const double sum = longest.sum.ToDouble();
  if (longest.count < 2 || sum <= 0) return std::nullopt;
  return Finding{sum,
                 fmt::format("The {} {}{} take {}, {} each{}", longest.count, things,
                             longest.evaluates ? " of evaluation" : "", SayDuration(sum),
                             SayDuration(sum / static_cast<double>(longest.count)),
                             SayWhere(longest.distinct, totals.size() > 1 ? "the longest" : "")),
                 "", false};
}

}  // namespace

std::optional<Finding> UsualPace(const Summary& summary, const std::vector<RunTimelines>& runs) {
  const std::optional<Finding> steps = SayLongest(StepTotals(runs), "steps");
  return steps ? steps : SayLongest(EpochTotals(summary), "epochs");
}

}  // namespace batchtime
