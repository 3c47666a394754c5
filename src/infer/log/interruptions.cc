#include "infer/log/interruptions.h"

#include <algorithm>
#include <span>
#include <utility>

#include "pattern/regex.h"

namespace batchtime::infer {
namespace {

bool NamesPause(std::string_view line) {
  static const Regex kPause{std::string(PausePattern())};
  return kPause.Matches(line);
}

/// The intervals that hold a validation. None if the lines' own words would pass for a pause.
std::size_t CountValidations(const Progress& progress, const Survey& survey) {
  const std::vector<Record>& records = progress.family->records;
  if (NamesPause(records[0].text)) return 0;
  return std::ranges::count_if(progress.intervals, [&](const Interval& at) {
    return survey.EvaluatesBetween(records[at.from].order, records[at.to].order);
  });
}

/// Whether the lines of `other` mostly have the step of the line before them.
bool RepeatsCounter(const Family& other, const Progress& progress, const Timing& clock) {
  const Family& family = *progress.family;
  const std::optional<Progress> steps = FindSteps(other, 0);
  if (!steps) return false;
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
  return 10 * following >= 8 * other.size();
}

/// The line after which a validation began, given its `result`; `previous` if there is none since.
std::size_t StartOfValidation(std::size_t previous, std::size_t result, const Survey& survey) {
  const auto last_before = [&](double stamp) {
    std::size_t order = result;
    while (order > previous && (!(survey.lines[order].stamp <= stamp) ||
                                (survey.lines[order].evaluates && survey.lines[order].has_score)))
      --order;
    return order;
  };
  // Scores under other names, such as those of classes, may be printed just before the result.
  constexpr double kPrintedTogether = 2;  // Seconds.
  const std::size_t announcement = last_before(survey.lines[result].stamp - kPrintedTogether);
  return announcement > previous && survey.lines[announcement].evaluates ? announcement
                                                                         : last_before(INFINITY);
}

/// The kind of line after which each validation begins: its announcement, or else the summary of
/// the training. Null unless it is nearly always the same.
const Family* FindLineBefore(const Family& result, const Survey& survey) {
  std::vector<const Family*> openings;  // Null where the line is neither.
  std::size_t reached = 0;
  for (const Record& record : result.records) {
    const std::size_t previous = std::exchange(reached, record.order);
    const std::size_t order = StartOfValidation(previous, record.order, survey);
    if (order == previous) continue;  // Of the same validation.
    const Survey::Sign& before = survey.lines[order];
    openings.push_back(before.evaluates || before.has_score ? before.family : nullptr);
  }
  if (openings.empty()) return nullptr;
  const Family* usual = openings[openings.size() / 2];
  const bool is_usual = 10 * std::ranges::count(openings, usual) >= 9 * std::ssize(openings);
  return is_usual && usual != &result ? usual : nullptr;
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
      return ((sign.has_score || sign.has_evaluation) && !mostly_longer) || NamesPause(sign.text);
    };
    unexplained += !between.empty() && std::ranges::none_of(between, explains) ? 1 : 0;
  }
  return (mostly_longer ? 50 : 10) * unexplained > progress.intervals.size() &&
         !NamesPause(records[0].text);
}

bool HasLongInterruption(const Progress& progress, const Timing& clock, const Survey& survey) {
  constexpr double kSlower = 5;
  const std::vector<Record>& records = progress.family->records;
  return clock.column != nullptr &&
         std::ranges::any_of(progress.intervals, [&](const Interval& at) {
           const double rise = clock.column->values[at.to] - clock.column->values[at.from];
           return (rise - clock.column->resolution) * clock.scale >
                      kSlower * clock.pace * at.count &&
                  std::ranges::any_of(survey.Between(records[at.from].order, records[at.to].order),
                                      &Survey::Sign::has_score);
         });
}

bool ValidatesWithinTicks(const Progress& progress, const Timing& clock, const Survey& survey) {
  constexpr double kFewTicks = 40;
  if (clock.column == nullptr) return false;
  double steps = 0;
  for (const Interval& at : progress.intervals) steps += at.count;
  const auto validations = static_cast<double>(CountValidations(progress, survey));
  return steps * clock.pace < validations * kFewTicks * clock.column->resolution * clock.scale;
}

bool ValidatesBetweenSteps(const Progress& progress, const Survey& survey) {
  return CountValidations(progress, survey) > 0;
}

std::optional<ValidationLines> FindValidationAfterEach(const Progress& progress,
                                                       const Timing& clock, const Survey& survey) {
  const Family& family = *progress.family;
  if (progress.counter == nullptr || clock.column != &family.columns.front()) return std::nullopt;
  const auto is_frequent = [&](const Family& other) {
    return &other != &family && !other.bar && 2 * other.size() > family.size() &&
           other.columns[0].first.form == clock.column->first.form;
  };
  const Family* numbered = nullptr;
  const Family* result = nullptr;
  const auto keep_later = [](const Family*& kept, const Family& other) {
    if (kept == nullptr || other.records.back().order > kept->records.back().order) kept = &other;
  };
  for (const Family& other : survey.families) {
    if (!other.evaluates || !is_frequent(other)) continue;
    if (RepeatsCounter(other, progress, clock)) keep_later(numbered, other);
    if (other.Has(sense::kScore)) keep_later(result, other);
  }
  if (numbered != nullptr) return ValidationLines{&family, numbered};
  if (result == nullptr || clock.column->first.form != Form::kTimestamp) return std::nullopt;
  const Family* opening = FindLineBefore(*result, survey);
  // With a result for each line of steps, one counter triggers both.
  const bool follows_steps =
      opening == &family &&
      (result->size() + progress.falls + 1 == family.size() ||
       result->size() + 1 == family.size() ||
       WithinFactor(static_cast<double>(result->size()), static_cast<double>(family.size()), 1.05));
  return follows_steps ||
                 (opening != nullptr && is_frequent(*opening) && !opening->Has(sense::kChore))
             ? std::optional(ValidationLines{opening, result})
             : std::nullopt;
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
  const bool restarts_loader = progress.epoch != nullptr || progress.falls > progress.restarts;
  const double usual = std::max(slowness(stated.column->usual),
                                restarts_loader ? slowness(stated.column->first.value) : 0);
  const double slower = progress.EveryOnePrinted() ? 3 : 1.25;
  if (after.size() < 2 || 2 * after.size() > records.size() ||
      !(LowerMedian(after) > slower * usual))
    return false;
  return !NamesPause(records[0].text);
}

bool WorksOnAfterLastStep(const Progress& progress, double pace, const Survey& survey) {
  const std::vector<Record>& records = progress.family->records;
  const Column& counter = *progress.counter;
  std::vector<double> shares;  // Of an epoch, which its steps do not explain.
  for (std::size_t i = 0; i + 1 < records.size(); ++i) {
    if (!(counter.values[i + 1] < counter.values[i])) continue;
    const std::span between = survey.Between(records[i].order, records[i + 1].order);
    const auto result = std::ranges::find(between, true, &Survey::Sign::has_score);
    const double seconds =
        result == between.end() ? 0 : result->stamp - survey.lines[records[i].order].stamp;
    const double left = counter.totals[i] - counter.values[i];
    // Timestamps may be whole seconds.
    shares.push_back((seconds - 2 - 1.5 * pace * left) / (pace * counter.totals[i]));
  }
  return LowerMedian(std::move(shares)) > 0.02;
}

bool IsFirstLineUsual(const Progress& progress, const Column& total) {
  std::vector<double> firsts;
  for (std::size_t i = 0; i < total.values.size(); ++i) {
    if (progress.counter->values[i] == progress.stride) firsts.push_back(total.values[i]);
  }
  return LowerMedian(firsts) < 1.25 * UsualValue(progress, total);
}

}  // namespace batchtime::infer
