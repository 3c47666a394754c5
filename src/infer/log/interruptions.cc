#include "infer/log/interruptions.h"

#include <algorithm>
#include <span>

#include "pattern/regex.h"

namespace batchtime::infer {
namespace {

bool NamesPause(std::string_view line) {
  static const Regex kPause{std::string(PausePattern())};
  return kPause.Matches(line);
}

}  // namespace

bool HasRoutineOutput(const Progress& progress, const Timing& clock, const Survey& survey) {
  if (clock.column == nullptr) return false;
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
    const std::span between = survey.Between(records[at.from].order, records[at.to].order);
    const auto explains = [&](const Survey::Sign& sign) {
      return (sign.has_score && !mostly_longer) || NamesPause(sign.text);
    };
    unexplained += !between.empty() && std::ranges::none_of(between, explains) ? 1 : 0;
  }
  return (mostly_longer ? 50 : 10) * unexplained > progress.intervals.size() &&
         !NamesPause(records[0].text);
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
      const std::size_t next = family.RecordsUpTo(other.records[i].order);
      if (next == 0 || next == family.size()) continue;
      const std::size_t before = next - 1;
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
    const std::span between = survey.Between(records[i - 1].order, records[i].order);
    if (std::ranges::any_of(between, [](const Survey::Sign& sign) {
          return sign.has_evaluation || NamesPause(sign.text);
        }))
      after.push_back(slowness(stated.column->values[i]));
  }
  const double usual =
      std::max(slowness(stated.column->usual), slowness(stated.column->first.value));
  const double slower = progress.EveryOnePrinted() ? 3 : 1.25;
  if (after.size() < 2 || 2 * after.size() > records.size() ||
      !(LowerMedian(after) > slower * usual))
    return false;
  return !NamesPause(records[0].text);
}

bool IsFirstLineUsual(const Progress& progress, const Column& total) {
  std::vector<double> firsts;
  for (std::size_t i = 0; i < total.values.size(); ++i) {
    if (progress.counter->values[i] == progress.stride) firsts.push_back(total.values[i]);
  }
  return LowerMedian(firsts) < 1.25 * UsualValue(progress, total);
}

}  // namespace batchtime::infer
