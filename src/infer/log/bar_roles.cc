#include "infer/log/bar_roles.h"

#include <algorithm>
#include <map>
#include <utility>

#include "infer/log/bar_nesting.h"

namespace batchtime::infer {
namespace {

class RoleFinder {
 public:
  RoleFinder(const Survey& survey, const std::vector<BarSeries>& all) : survey_(survey) {
    for (std::size_t order = 0; order < survey.lines.size(); ++order) {
      const Survey::Sign& sign = survey.lines[order];
      if (sign.has_score && !sign.is_bar && sign.family != nullptr) scores_.push_back(order);
    }
    for (const BarSeries& series : all) {
      for (const BarSeries::Round& pass : series.passes)
        starts_.push_back(series.OrderOf(pass.first));
    }
    std::ranges::sort(starts_);
  }

  BarRole RoleOf(const BarSeries& series, const BarSeries::Round& pass) const {
    const std::size_t end = series.OrderOf(pass.last);
    const auto result = std::ranges::upper_bound(scores_, end);
    const auto within =
        std::span(std::ranges::upper_bound(scores_, series.OrderOf(pass.first)), result);
    // A single line may as well be the result, printed before the bar was closed.
    const auto loss = std::ranges::find_if(
        within, [&](std::size_t order) { return survey_.lines[order].Trains(); });
    if (within.size() > 1 && loss != within.end())
      return {.meanwhile = survey_.lines[*loss].family};
    if (result == scores_.end()) return {};
    return {.result = survey_.lines[*result].family,
            .later_bars = std::ranges::upper_bound(starts_, *result) -
                          std::ranges::upper_bound(starts_, end)};
  }

 private:
  const Survey& survey_;
  std::vector<std::size_t> scores_;  // Positions in Survey::lines, like the next.
  std::vector<std::size_t> starts_;  // Of all passes.
};

/// Drops every second pass if those are validations.
void DropValidations(BarSeries& series, const RoleFinder& roles, const Survey& survey) {
  constexpr std::size_t kFewestPairs = 2;
  const std::vector<BarSeries::Round>& passes = series.passes;
  if (passes.size() < 2 * kFewestPairs) return;
  const BarRole training = roles.RoleOf(series, passes[0]);
  const BarRole validation = roles.RoleOf(series, passes[1]);
  if (training == validation || validation.result == nullptr || validation.later_bars > 0) return;
  if (!validation.result->Has(sense::kEvaluation) &&
      !survey.EvaluatesBetween(series.OrderOf(passes[0].last), series.OrderOf(passes[1].first)))
    return;
  const double full = series.total > 0 ? series.total : series.count().values[passes[0].last];
  std::vector<BarSeries::Round> kept;
  // The last two may be cut off.
  for (std::size_t i = 0; i < passes.size(); i += 2) {
    kept.push_back(passes[i]);
    if (i + 2 >= passes.size()) break;
    if (series.count().values[passes[i].last] != full ||
        roles.RoleOf(series, passes[i + 1]) != validation ||
        series.SecondsOf(passes[i]) < 1.2 * series.SecondsOf(passes[i + 1]))
      return;
  }
  series.SetPasses(std::move(kept));
  series.ends_validation = validation.result;
}

/// Whether no two passes are under way at once, as nested bars are.
bool AreApart(std::span<const BarSeries::Round> sorted) {
  return std::ranges::adjacent_find(sorted, [](const auto& earlier, const auto& later) {
           return earlier.last > later.first;
         }) == sorted.end();
}

/// `alike` have one family and role. Nothing unless they are several, and can be one series.
std::optional<BarSeries> Join(const std::vector<BarSeries>& alike) {
  const BarRole& role = alike.front().role;
  // Training and validation may both end with a bare loss.
  const bool tells = role.meanwhile != nullptr ||
                     (role.result != nullptr && role.result->Has(sense::kEpoch | sense::kTrain));
  if (alike.size() < 2 || !tells) return std::nullopt;
  BarSeries joined = *std::ranges::max_element(alike, {}, &BarSeries::seconds);
  std::vector<BarSeries::Round> passes;
  joined.totals.clear();
  for (const BarSeries& series : alike) {
    if (series.total == 0 || series.ends_validation != nullptr) return std::nullopt;
    passes.insert(passes.end(), series.passes.begin(), series.passes.end());
    joined.totals.push_back(series.total);
  }
  std::ranges::sort(passes, {}, &BarSeries::Round::first);
  if (!AreApart(passes)) return std::nullopt;
  joined.SetPasses(std::move(passes));
  return joined;
}

}  // namespace

std::vector<BarSeries> SeriesByRole(const Survey& survey) {
  std::vector<BarSeries> all;
  for (const Family& family : survey.families) {
    if (!family.bar) continue;
    for (BarSeries& series : SeriesOf(family)) all.push_back(std::move(series));
  }
  const RoleFinder roles(survey, all);
  std::vector<std::vector<BarSeries>> groups;
  std::map<std::pair<const Family*, BarRole>, std::size_t> positions;
  for (BarSeries& series : all) {
    DropValidations(series, roles, survey);
    series.role = roles.RoleOf(series, series.passes[(series.passes.size() - 1) / 2]);
    const auto [entry, added] = positions.try_emplace({series.family, series.role}, groups.size());
    if (added) groups.emplace_back();
    groups[entry->second].push_back(std::move(series));
  }
  all.clear();
  for (std::vector<BarSeries>& group : groups) {
    if (std::optional<BarSeries> joined = Join(group)) group = {*std::move(joined)};
    std::ranges::move(group, std::back_inserter(all));
  }
  return all;
}

bool TrainsRatherThan(const BarSeries& a, const BarSeries& b) {
  if (b.role.meanwhile != nullptr || CountsPerPass(a, b) > 0 || CountsPerPass(b, a) > 0)
    return false;
  if (a.role.meanwhile != nullptr) return 10 * a.seconds > b.seconds && !b.is_named;
  if (a.role.result == nullptr || b.role.result == nullptr || b.role.later_bars > 0) return false;
  if (a.role.result != b.role.result)
    return a.role.later_bars == 0 && a.role.result->Has(sense::kLoss) &&
           !a.role.result->Has(sense::kEvaluation) && b.role.result->evaluates;
  // Training mostly comes first, and its steps take longer.
  return a.role.later_bars == 1 && TakeTurns(a, b) &&
         a.OrderOf(a.passes[0].first) < b.OrderOf(b.passes[0].first) && a.Pace() > b.Pace();
}

}  // namespace batchtime::infer
