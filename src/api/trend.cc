#include <fmt/format.h>

#include <mutex>

#include "api/contents.h"
#include "api/run_list.h"
#include "api/runs.h"
#include "base/spelling.h"
#include "parser/schema_file.h"
#include "report/compare/warm_up.h"
#include "report/trend/trend_table.h"

namespace batchtime {
namespace {

void RequireRunCount(const std::vector<RunInput>& runs) {
  constexpr std::size_t kFewestRuns = 3;
  constexpr std::size_t kMostRuns = 10'000;  // Finding the steps takes their square.
  if (runs.size() > kMostRuns)
    throw Error(
        fmt::format("a trend takes at most {} runs, and there are {}", kMostRuns, runs.size()));
  if (runs.size() >= kFewestRuns) return;
  std::vector<std::string> names;
  names.reserve(runs.size());
  for (const RunInput& run : runs) names.push_back(run.name);
  throw Error(
      fmt::format(
          "too few runs: a trend needs at least {}, and has {}; `batchtime diff` compares two",
          kFewestRuns, names.empty() ? "none" : "only " + ListNames(names)),
      Status::kNothingFound);
}

/// Keeps only the levels of each run, so that memory does not grow with the runs' batches.
class RunReducer {
 public:
  RunReducer(const std::vector<RunInput>& runs, Report::Contents& contents)
      : levels(runs.size()), warm_ups(runs.size()), runs_(runs), contents_(contents) {}

  void Take(std::size_t run, Scan taken) {
    Scan& scan = leader_ ? taken : leader_.emplace(std::move(taken));
    if (!questions_) {
      questions_.emplace(scan.summary, scan.query);
      leader_name_ = runs_[run].name;
      saved_query_ = WriteQuery(scan.saved_query);
    }
    if (scan.from_summaries && leader_->from_summaries &&
        WriteQuery(scan.saved_query) != saved_query_) {
      throw Error(fmt::format(
          "{} and {} are summaries of different queries; save each with the same options",
          runs_[run].name, leader_name_));
    }
    warm_ups[run] = LeaveOutWarmUp(scan.summary, query());
    levels[run] = RunLevels(SideOf(scan, runs_[run]), query(), *questions_);
    const std::lock_guard lock(mutex_);
    contents_.diagnostics.AddAll(scan.summary.diagnostics);
    contents_.files.insert(contents_.files.end(), scan.files.begin(), scan.files.end());
  }

  const Query& query() const { return leader_->query; }

  std::vector<RunLevels> levels;
  std::vector<std::int64_t> warm_ups;

 private:
  const std::vector<RunInput>& runs_;
  Report::Contents& contents_;
  std::optional<Scan> leader_;  // The first to be read, whose parsers say what is asked of all.
  std::optional<TrendQuestions> questions_;
  std::string leader_name_;
  std::string saved_query_;
  std::mutex mutex_;
};

}  // namespace

Report Trend(const Request& request, const std::string& fail_above) {
  const OwnDictionary dictionary;
  const std::optional<Decimal> limit = LimitOf(fail_above);
  const CheckedRequest checked(request);
  if (checked.query.view.pivot || checked.query.view.sort || request.top > 0)
    throw Error("trend takes no --pivot, --sort or --top");
  auto contents = std::make_shared<Report::Contents>();
  const std::vector<RunInput> runs = ListRuns(checked, contents->diagnostics);
  RequireRunCount(runs);
  RunReducer reducer(runs, *contents);
  const Symbol run_key = RunKeyOf(checked.query);
  Request of_each = request;
  // With no other path label, the files of a run are told apart by their names.
  if (run_key && checked.query.extra_keys.size() == 1) of_each.path_labels.clear();
  ScanAlike(of_each, runs, {kPartKeys.begin(), kPartKeys.end()},
            [&](std::size_t run, Scan scan) { reducer.Take(run, std::move(scan)); });

  const auto histories =
      std::make_shared<const Histories>(FindHistories(reducer.levels, reducer.query(), run_key));
  FinishComparison(*contents, limit ? std::optional(Regressions(*histories, *limit)) : std::nullopt,
                   histories->unpaired, reducer.warm_ups,
                   [histories](Audience audience) { return MakeTrend(*histories, audience); });
  contents->document_for_value = [histories] {
    Document document;
    document.grids = {NewestRunGrid(*histories, Audience::kPrograms)};
    return document;
  };
  return Report(contents);
}

}  // namespace batchtime
