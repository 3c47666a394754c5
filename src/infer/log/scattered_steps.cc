#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "infer/log/clocks.h"
#include "infer/log/steps.h"

namespace batchtime::infer {
namespace {

/// The last word of a counter's key, with the signs after it.
std::string_view LeadOf(const Column& counter) {
  const std::string_view key = counter.first.key;
  const std::size_t last_letter = key.find_last_not_of(" :=[(#");
  return key.substr(key.find_last_of(" ]", last_letter) + 1);
}

}  // namespace

StepLines DraftScatteredSteps(Survey& survey, Draft& draft) {
  struct Sighting {
    const Family* family;
    const Column* counter;
    std::size_t record;
  };
  std::map<std::string_view, std::map<std::size_t, Sighting>> by_lead;  // Then in the log's order.
  std::vector<std::string_view> unfit;
  for (const Family& family : survey.families) {
    const std::optional<Progress> steps = family.bar ? std::nullopt : FindSteps(family, 0);
    if (!steps || !steps->counter->first.IsNamedCounter() || family.size() == 0) continue;
    const std::string_view lead = LeadOf(*steps->counter);
    if (family.columns[0].first.form != Form::kTimestamp || lead.empty()) continue;
    if (family.evaluates || !family.Has(sense::kScore)) unfit.push_back(lead);
    for (std::size_t i = 0; i < family.size(); ++i)
      by_lead[lead][family.records[i].order] = {&family, steps->counter, i};
  }
  for (const auto& [lead, sightings] : by_lead) {
    if (Contains(unfit, lead)) continue;
    const Sighting& first = sightings.begin()->second;
    Family& joined = survey.families.emplace_back();
    joined.columns = {first.family->columns[0], *first.counter};
    for (Column& column : joined.columns) {
      column.values.clear();
      column.totals.assign(sightings.size(), 0);
      column.present = sightings.size();
    }
    for (const auto& [order, at] : sightings) {
      joined.records.push_back(at.family->records[at.record]);
      joined.columns[0].values.push_back(at.family->columns[0].values[at.record]);
      joined.columns[1].values.push_back(at.counter->values[at.record]);
    }
    const Progress progress = Follow({&joined, &joined.columns[1]});
    if (progress.intervals.size() < std::max<std::size_t>(3, progress.falls) ||
        !FindClock(progress))
      continue;
    RuleText& rule = draft.RuleFor(joined);
    rule.FindAnywhere(lead, joined.columns[1]);
    rule.AddSample(R"(metric = "step_time", clock = "_now", counter = "batch")");
    draft.restart_is_epoch = progress.falls > 1;
    draft.account.push_back(
        fmt::format("step_time is from the timestamps over {}", joined.columns[1].Title()));
    draft.reasons.push_back(
        fmt::format("Steps are counted in {}, which are of several kinds.", joined.Describe()));
    return {&joined, progress.falls > 1, true, joined.size()};
  }
  return {};
}

}  // namespace batchtime::infer
