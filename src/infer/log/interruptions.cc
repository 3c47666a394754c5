#include "infer/log/interruptions.h"

#include <algorithm>
#include <span>

#include "pattern/regex.h"

namespace batchtime::infer {

bool HasRoutineOutput(const Progress& progress, const Timing& clock, const Survey& survey) {
  if (clock.column == nullptr) return false;
  const Regex pause{std::string(PausePattern())};
  const std::vector<Record>& records = progress.family->records;
  // A first block of lines may be shorter than all others.
  std::vector<double> lengths;
  for (const Interval& at : progress.intervals)
    lengths.push_back(static_cast<double>(records[at.to].order - records[at.from].order));
  const bool mostly_longer = LowerMedian(lengths) > std::ranges::min(lengths);
  std::size_t unexplained = 0;
  for (const Interval& at : progress.intervals) {
    const double seconds =
        (clock.column->values[at.to] - clock.column->values[at.from]) * clock.scale;
    if (seconds < 1.25 * clock.pace * at.count + clock.column->resolution) continue;
    const std::span between(survey.lines.data() + records[at.from].order + 1,
                            survey.lines.data() + records[at.to].order);
    const auto explains = [&](const Survey::Sign& sign) {
      return (sign.has_score && !mostly_longer) || pause.Matches(sign.text);
    };
    unexplained += !between.empty() && std::ranges::none_of(between, explains) ? 1 : 0;
  }
  return (mostly_longer ? 50 : 10) * unexplained > progress.intervals.size() &&
         !pause.Matches(records[0].text);
}

const Family* FindValidationAfterEach(const Progress& progress, const Timing& clock,
                                      const Survey& survey) {
  const Family& family = *progress.family;
  if (progress.counter == nullptr || clock.column != &family.columns.front()) return nullptr;
  const Family* latest = nullptr;
  for (const Family& other : survey.families) {
    if (!other.evaluates || other.bar || 2 * other.size() <= family.size() ||
        other.columns[0].first.form != clock.column->first.form)
      continue;
    const std::optional<Progress> steps = FindSteps(other, 0);
    if (!steps) continue;
    std::size_t following = 0;
    for (std::size_t i = 0; i < other.size(); ++i) {
      const auto next =
          std::ranges::upper_bound(family.records, other.records[i].order, {}, &Record::order);
      if (next == family.records.begin() || next == family.records.end()) continue;
      const std::size_t before = next - family.records.begin() - 1;
      const double now = other.columns[0].values[i];
      const bool follows = steps->counter->values[i] == progress.counter->values[before] &&
                           now >= clock.column->values[before] &&
                           now <= clock.column->values[before + 1];
      following += follows ? 1 : 0;
    }
    if (10 * following >= 8 * other.size() &&
        (latest == nullptr || other.records.back().order > latest->records.back().order))
      latest = &other;
  }
  return latest;
}

bool IsSlowAfterValidation(const Progress& progress, const Timing& stated, const Survey& survey) {
  const std::vector<Record>& records = progress.family->records;
  const auto slowness = [&](double value) {
    return stated.kind == Timing::Kind::kRate ? 1 / value : value;
  };
  std::vector<double> after;
  for (std::size_t i = 1; i < records.size(); ++i) {
    const auto between =
        std::span(survey.lines)
            .subspan(records[i - 1].order + 1, records[i].order - records[i - 1].order - 1);
    if (std::ranges::any_of(between, &Survey::Sign::has_evaluation))
      after.push_back(slowness(stated.column->values[i]));
  }
  const double usual =
      std::max(slowness(stated.column->usual), slowness(stated.column->first.value));
  const double slower = progress.EveryOnePrinted() ? 3 : 1.25;
  if (after.size() < 2 || 2 * after.size() > records.size() ||
      !(LowerMedian(after) > slower * usual))
    return false;
  const Regex pause{std::string(PausePattern())};
  return !pause.Matches(records[0].text);
}

bool IsFirstLineUsual(const Progress& progress, const Column& total) {
  std::vector<double> firsts;
  for (std::size_t i = 0; i < total.values.size(); ++i) {
    if (progress.counter->values[i] == progress.stride) firsts.push_back(total.values[i]);
  }
  return LowerMedian(firsts) < 1.25 * UsualValue(progress, total);
}

}  // namespace batchtime::infer
