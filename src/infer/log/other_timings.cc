#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "infer/log/draft.h"
#include "infer/log/infer_log.h"

namespace batchtime {
namespace infer {
namespace {

constexpr std::size_t kMostRules = 20;

/// For `conv1 took 2 ms`, the words after the first, which may name what was timed.
std::string_view Predicate(const Family& family) {
  const bool stamped = family.columns[0].first.form == Form::kTimestamp;
  if (family.head != (stamped ? 1 : 0) || family.columns.size() == family.head) return {};
  const std::string_view words = Trim(family.columns[family.head].first.before);
  return words.substr(std::min(words.find(' '), words.size()));
}

/// Captures the counters, and returns how the lines follow each other.
Progress Count(const Family& family, RuleText& rule, Draft& draft) {
  const std::optional<Progress> steps = FindSteps(family, 0);
  const Column* epoch = steps ? steps->epoch : FindEpochColumn(family, nullptr);
  if (epoch != nullptr) rule.Integer(*epoch, "epoch");
  if (!steps) return Follow({&family});
  rule.Integer(*steps->counter, "batch");
  draft.restart_is_epoch = epoch == nullptr;
  return *steps;
}

void AddRule(const Family& family, bool names_subject, Draft& draft) {
  RuleText rule(family);
  const Progress progress = Count(family, rule, draft);
  std::vector<std::string> metrics;
  for (const Column& column : family.columns) {
    if (!IsSpentTime(column) || column.name().quantity != Quantity::kTime || column.first.bracketed)
      continue;
    const std::string subject = names_subject ? "" : SubjectOf(column);
    const std::string metric = subject.empty() || IsDigit(subject[0]) ? "time" : subject + "_time";
    if (AddUnique(metrics, metric) + 1 != metrics.size()) continue;
    if (IsRunningTotal(progress, column)) {
      rule.AddSample(fmt::format(R"(metric = "{}", clock = "{}"{})", metric,
                                 rule.Seconds(column, ScaleOf(column), "_" + metric),
                                 progress.counter != nullptr ? R"(, counter = "batch")" : ""));
      AddUnique(draft.computed_times, metric);
      draft.reasons.push_back(
          fmt::format("{} keeps rising, so {} is its rise.", column.Title(), metric));
    } else {
      rule.Measure(column, ScaleOf(column), metric);
      if (rule.has_samples()) AddUnique(draft.computed_times, metric);
    }
    if (column.first.form != Form::kDuration && column.name().seconds == 0)
      draft.reasons.push_back(fmt::format(
          "{} has no unit and is taken for seconds: `s:` in its capture may have to be `ms:`.",
          column.Title()));
  }
  if (names_subject) rule.CaptureFirstWord("name");
  const bool marks_steps = progress.counter != nullptr &&
                           progress.counter->first.IsNamedCounter() && !progress.intervals.empty();
  if ((!metrics.empty() || marks_steps) && rule.Works()) {
    draft.rules.push_back(std::move(rule));
    if (!metrics.empty()) draft.account = {"Each time is read as it stands, as one event"};
  }
}

}  // namespace
}  // namespace infer

Inference InferOtherTimings(const infer::Survey& survey) {
  std::vector<const infer::Family*> families;
  for (const infer::Family& family : survey.families) {
    if (!family.bar) families.push_back(&family);
  }
  std::ranges::stable_sort(families, std::greater(), &infer::Family::size);
  TextMap<int> predicates;
  for (const infer::Family* family : families) ++predicates[std::string(infer::Predicate(*family))];

  infer::Draft draft;
  std::vector<std::string_view> written;
  for (const infer::Family* family : families) {
    const std::string_view predicate = infer::Predicate(*family);
    const bool shared = !predicate.empty() && predicates.find(predicate)->second > 1;
    if (draft.rules.size() == infer::kMostRules || (shared && Contains(written, predicate)))
      continue;
    if (shared) written.push_back(predicate);
    infer::AddRule(*family, shared, draft);
  }
  return draft.account.empty() ? Inference() : draft.Finish();
}

}  // namespace batchtime
