#include "infer/log/time_columns.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/text.h"

namespace batchtime::infer {
namespace {

/// Whether it is the time that is left. Unlike a mean after a slow start, that falls evenly.
bool CountsDown(const Progress& progress, const Column& column) {
  // The time of one step may fall in any way while the job warms up.
  if (NamesOneStep(column) && !column.name().Has(sense::kMean)) return false;
  if (EvenFallOf(progress, column) > 0) return true;
  // With few digits it mostly stands still.
  const std::vector<double>& values = column.values;
  const double straight = (values.front() + values.back()) / 2;
  return values.size() >= 8 && values.back() < 0.7 * values.front() &&
         std::is_sorted(values.begin() + std::ssize(values) / 2, values.end(), std::greater()) &&
         values.back() < 0.85 * values[values.size() / 2] &&
         WithinFactor(values[values.size() / 2], straight, 1.3);
}

/// What a timer gives that was never started, or is mixed up with its start.
bool HasTimeSince1970(const Column& column) {
  const double most = kUnixSeconds / ScaleOf(column);
  return std::ranges::any_of(column.values, [&](double value) { return value > most; });
}

/// As in `started at 10:31:01`.
bool IsTimeOfDay(const Column& column) {
  const std::string_view key = column.first.key;
  return std::ranges::count(column.first.text, ':') == 2 && !column.name().Has(sense::kRunning) &&
         (HasAny(column.name().last, sense::kStart) ||
          Trim(key.substr(0, key.rfind(':'))).ends_with(" at"));
}

/// A mean that began with a slow step falls from line to line. Other times rise just as often.
bool KeepsSettling(const Progress& progress, const Column& column) {
  std::size_t falls = 0;
  std::size_t rises = 0;
  std::size_t reached = SIZE_MAX;
  for (const Interval& at : progress.intervals) {
    // Any time falls after the first line.
    if (std::exchange(reached, at.to) != at.from) continue;
    falls += column.values[at.to] < column.values[at.from] ? 1 : 0;
    rises += column.values[at.to] > column.values[at.from] ? 1 : 0;
  }
  return progress.falls > 0 && falls >= 20 && 2 * falls >= 5 * rises;
}

double StepsSince(double first, const Progress& progress, std::size_t record) {
  return progress.counter->values[record] + 1 - first;
}

/// The time of each step in the interval, if the column is the mean of all from the `first` on.
double UndoMean(double first, const Progress& progress, const Column& column, const Interval& at) {
  const auto total = [&](std::size_t record) {
    return column.values[record] * StepsSince(first, progress, record);
  };
  return (total(at.to) - total(at.from)) / at.count;
}

/// A mean of all steps from the `first` on, undone, gives times which are positive, and calmer than
/// the mean while it recovers from a slow first step.
bool IsMeanSince(double first, const Progress& progress, const Column& column) {
  std::vector<double> undone;  // Where the rounding of the mean lets that be done.
  std::vector<double> means;
  std::size_t count = 0;
  std::size_t negative = 0;
  for (const Interval& at : progress.intervals) {
    const double value = UndoMean(first, progress, column, at);
    if (std::isnan(value)) continue;
    const double rounding = column.resolution * StepsSince(first, progress, at.to) / at.count;
    ++count;
    negative += value < -rounding ? 1 : 0;
    if (rounding > 0.1 * column.usual) continue;
    undone.push_back(value);
    means.push_back(column.values[at.to]);
  }
  if (20 * negative > count) return false;
  if (column.first.bracketed || KeepsSettling(progress, column)) return true;
  const auto spread = [](const std::vector<double>& values) {
    const double middle = LowerMedian(values);
    return std::accumulate(values.begin(), values.end(), 0.0, [&](double sum, double value) {
      return std::isnan(value) ? sum : sum + std::abs(value - middle);
    });
  };
  return undone.size() >= 4 && spread(undone) < 0.8 * spread(means);
}

}  // namespace

double EvenFallOf(const Progress& progress, const Column& column) {
  std::vector<double> falls = progress.RisesOf(column);
  std::ranges::transform(falls, falls.begin(), std::negate());
  const double usual = LowerMedian(falls);
  const auto is_even = [&](double fall) { return WithinFactor(fall, usual, 1.5); };
  const bool fits = falls.size() >= 8 && usual > 0 &&
                    10 * std::ranges::count_if(falls, is_even) >= 7 * std::ssize(falls);
  return fits ? usual : 0;
}

std::vector<double> ValuesAtEnds(const Progress& progress, const Column& column) {
  std::vector<double> values;
  for (const Interval& interval : progress.intervals) values.push_back(column.values[interval.to]);
  return values;
}

double UsualValue(const Progress& progress, const Column& column) {
  return LowerMedian(progress.intervals.empty() ? column.values : ValuesAtEnds(progress, column));
}

double WeightedMean(const Progress& progress, const Column& column) {
  double total = 0;
  double count = 0;
  for (const Interval& interval : progress.intervals) {
    if (std::isnan(column.values[interval.to])) continue;
    total += column.values[interval.to] * interval.count;
    count += interval.count;
  }
  return total / count;
}

int FitOf(const Column& column, Senses whole) {
  const Name& name = column.name();
  const Senses others =
      (sense::kCounter & ~whole) | sense::kData | sense::kEvaluation | sense::kChore;
  if (!IsSpentTime(column) || name.Has(others)) return 0;
  if (name.Has(sense::kPart)) return 0;
  // `100 epochs took` is not the time of one.
  if (name.Has(sense::kSeveral) && !name.Has(sense::kPer)) return whole == sense::kStep ? 1 : 0;
  // The time of an epoch's training is better than one that may hold its validation.
  if (name.Has(whole) || (whole == sense::kEpoch && name.Has(sense::kTrain)))
    return name.Has(sense::kTrain) && whole == sense::kEpoch ? 5 : 4;
  if (name.Has(sense::kTrain)) return 3;
  return name.Has(sense::kUnknown) ? 1 : 2;
}

std::vector<const Column*> CandidatesFor(const Progress& progress, Senses whole) {
  std::vector<const Column*> found;
  // Where the counter often stands still, the lines in between show more of a running total.
  const bool stands_still = progress.repeats > progress.intervals.size();
  const Progress by_line = stands_still ? Follow({progress.family}) : Progress();
  for (const Column& column : progress.family->columns) {
    // One that is mostly printed as zero has too few digits.
    const bool usual = progress.family->IsInAtLeastHalf(column) && column.usual > 0;
    if (usual && !column.first.bracketed && FitOf(column, whole) > 0 && !HasTimeSince1970(column) &&
        !IsRunningTotal(progress, column) && !CountsDown(progress, column) &&
        !(stands_still && IsRunningTotal(by_line, column)))
      found.push_back(&column);
  }
  std::ranges::stable_sort(found, std::greater(), [&](const Column* column) {
    return std::tuple(FitOf(*column, whole), !column->name().Has(sense::kMean),
                      column->usual * ScaleOf(*column));
  });
  return found;
}

bool IsSpentTime(const Column& column) {
  const Name& name = column.name();
  const bool maybe = name.quantity == Quantity::kMaybeTime && !column.whole;
  const bool may_be_metres = column.first.text.ends_with('m') &&
                             column.first.form == Form::kDuration && !column.first.key.empty() &&
                             !name.Has(sense::kTime | sense::kRunning | sense::kCounter |
                                       sense::kPhase | sense::kLogger) &&
                             Contains(column.first.text, '.');
  return (name.quantity == Quantity::kTime || maybe) && !may_be_metres && !IsTimeOfDay(column) &&
         column.first.total == 0 && !name.Has(sense::kForecast | sense::kExtreme) &&
         column.first.form != Form::kTimestamp && !column.first.IsNamedCounter() &&
         column.first.after != "%" && column.usual >= 0;
}

bool NamesOneStep(const Column& column) {
  return FitOf(column, sense::kStep) == 4 && column.name().quantity == Quantity::kTime &&
         StepsInUnit(column) == 0;
}

bool MayBeMilliseconds(const Progress& steps, const Column& time) {
  constexpr double kSlowStep = 100;
  constexpr double kLongestRun = 30 * 86'400;
  if (time.first.form == Form::kDuration || time.name().seconds > 0 || time.usual < kSlowStep)
    return false;
  const double planned = std::max(steps.counter->first.total, steps.counter->values.back());
  return time.whole || (steps.per_step == 1 && planned * time.usual > kLongestRun);
}

double StepsInUnit(const Column& time) {
  const std::string_view unit = time.first.after;
  const std::size_t start = unit.find_first_of(kDigits);
  if (start == kAbsent) return 0;
  Cursor cursor(unit.substr(start));
  double steps = 0;
  for (const char digit : cursor.TakeDigits()) steps = 10 * steps + (digit - '0');
  return LowerOf(cursor.Peek()) == 'k' ? 1000 * steps : steps;
}

bool IsAllSaidOfEpoch(const Progress& epochs, const Column& time) {
  return epochs.counter != nullptr && &time == epochs.counter + 1 &&
         &time == &epochs.family->columns.back() && FitOf(time, sense::kEpoch) >= 2 &&
         !epochs.family->evaluates;
}

bool IsStepRate(const Column& column) {
  constexpr double kFastest = 2000;
  return column.name().quantity == Quantity::kStepRate && column.usual > 0 &&
         column.usual < kFastest;
}

bool SumsUpRun(const Family& family, const Column& rate) {
  return rate.name().Has(sense::kTrain) &&
         std::ranges::any_of(family.columns,
                             [&](const Column& time) {
                               return IsSpentTime(time) && time.name().Has(sense::kTrain) &&
                                      !time.name().Has(sense::kCounter) &&
                                      time.usual * ScaleOf(time) * rate.usual > 1.5;
                             }) &&
         family.size() <= 20;
}

bool SumsUpRun(const Family& family) {
  return std::ranges::any_of(family.columns, [&](const Column& column) {
    return IsStepRate(column) && SumsUpRun(family, column);
  });
}

bool IsRunningTotal(const Progress& progress, const Column& column) {
  if (column.usual * ScaleOf(column) > kUnixSeconds) return true;
  std::vector<double> paces = progress.RisesOf(column);
  std::size_t falls = std::ranges::count_if(paces, [](double pace) { return pace < 0; });
  std::erase_if(paces, [](double pace) { return !(pace >= 0); });
  double rise = 0;
  double highest = 0;
  for (const Interval& at : progress.intervals) {
    const double step = column.values[at.to] - column.values[at.from];
    if (!(step >= 0)) continue;
    rise += step;
    highest = std::max(highest, column.values[at.to]);
  }
  // A total that starts again comes down to about one of its rises, and no other time does.
  const double usual_pace = LowerMedian(paces);
  const auto is_reset = [&](const Interval& at) {
    return column.values[at.to] < std::min(column.values[at.from] / 2, 2 * usual_pace * at.count);
  };
  if (const std::size_t resets = std::ranges::count_if(progress.intervals, is_reset);
      2 * resets <= paces.size())
    falls -= resets;
  const auto rises = std::ranges::count_if(paces, [](double pace) { return pace > 0; });
  if (10 * falls > paces.size() || std::cmp_greater_equal(2 * falls, rises)) return false;
  const bool named = column.name().Has(sense::kRunning) && !column.name().Has(sense::kMean);
  const bool only_rises_past_an_hour = falls == 0 && highest * ScaleOf(column) > 3600;
  const bool may_be_time_of_day =
      only_rises_past_an_hour && std::ranges::count(column.first.text, ':') == 2;
  if (paces.size() < 4) {  // Any time may rise a few times by chance, but not evenly.
    const auto [slowest, fastest] = std::ranges::minmax(paces, std::greater());
    return (named || paces.size() > 1) && WithinFactor(slowest, fastest, 2) &&
           (rise >= 0.3 * highest || (may_be_time_of_day && column.first.key.empty()));
  }
  // A clock with few digits mostly stands still, but then it never jumps.
  const bool creeps =
      rise >= 5 * column.resolution && std::ranges::max(paces) <= 2 * column.resolution;
  const bool keeps_rising = usual_pace > 0 || creeps;
  // A time of day, or the total of a resumed run, is large from the start. Unlike a mean that
  // drifts, it rises evenly.
  const auto is_even = [&](double pace) { return WithinFactor(pace, usual_pace, 1.3); };
  const auto even = std::ranges::count_if(paces, is_even);
  const bool ticks =
      falls == 0 && usual_pace > 0 && rise > 20 * column.resolution &&
      (paces.size() >= 8 ? 10 * even >= 7 * std::ssize(paces) : even == std::ssize(paces));
  // Nor does a time that varies ever go up so often and so far without coming down.
  constexpr std::ptrdiff_t kManyRises = 10;
  const bool only_rises =
      std::cmp_greater_equal(rises, kManyRises * (falls + 1)) && rise >= 0.6 * highest;
  // A clock of whole seconds may move only once or twice beside quick steps.
  const bool lingers = named && falls == 0 && usual_pace == 0 && paces.size() >= 8 &&
                       column.name().quantity == Quantity::kTime;
  if (ticks || only_rises || lingers || (only_rises_past_an_hour && paces.size() >= 8)) return true;
  return keeps_rising && rise >= (named ? 0.02 : 0.3) * highest;
}

bool IsRunningMean(const Progress& progress, const Column& column) {
  if (progress.counter == nullptr || progress.spans_epochs || progress.per_step != 1) return false;
  if (IsMeanSince(progress.FirstNumber(), progress, column)) return true;
  // That of a resumed run begins with it.
  const double first = progress.counter->first.value;
  return progress.IsResumed() && progress.falls == 0 && progress.intervals.size() > 1 &&
         IsMeanSince(
             first + (progress.intervals[0].count < progress.stride ? 0 : 1 - progress.stride),
             progress, column);
}

bool IsRunningMeanByClock(const Progress& progress, const Column& time, const Column& clock,
                          double scale) {
  constexpr std::size_t kFewestIntervals = 6;
  if (progress.spans_epochs || progress.per_step != 1 ||
      progress.intervals.size() < kFewestIntervals)
    return false;
  const int first = progress.FirstNumber();
  const std::vector<double> paces = progress.RisesOf(clock);
  std::vector<double> errors_as_printed;
  std::vector<double> errors_undone;
  for (std::size_t i = 0; i < paces.size(); ++i) {
    const Interval& at = progress.intervals[i];
    errors_as_printed.push_back(std::abs(time.values[at.to] * scale - paces[i]));
    errors_undone.push_back(std::abs(UndoMean(first, progress, time, at) * scale - paces[i]));
  }
  return 3 * LowerMedian(std::move(errors_undone)) < LowerMedian(std::move(errors_as_printed));
}

bool IsRunningRate(const Progress& progress, const Column& rate) {
  constexpr double kFewestGrains = 50;  // All then depends on the last one.
  if (rate.usual < kFewestGrains * rate.resolution) return false;
  Column paces = rate;
  for (double& value : paces.values) value = 1 / value;
  paces.resolution = rate.resolution / (rate.usual * rate.usual);
  return IsRunningMean(progress, paces);
}

std::int64_t PeriodOfSpikes(const Progress& progress, const Column& column) {
  constexpr double kSpike = 3;
  const double usual = column.usual;
  const auto number_at = [&](std::size_t record) {
    const double number = progress.counter->values[record];
    return number > 1 && number < 1e15 ? static_cast<std::int64_t>(number) : 0;
  };
  std::int64_t period = 0;
  int spikes = 0;
  for (std::size_t i = 0; i < column.values.size(); ++i) {
    if (number_at(i) == 0 || !(column.values[i] > kSpike * usual)) continue;
    period = std::gcd(period, number_at(i));
    ++spikes;
  }
  if (spikes < 2 || period % 10 != 0 || static_cast<double>(period) <= progress.stride) return 0;
  int multiples = 0;
  for (std::size_t i = 0; i < column.values.size(); ++i)
    multiples += number_at(i) != 0 && number_at(i) % period == 0 ? 1 : 0;
  return 10 * spikes >= 8 * multiples ? period : 0;
}

double ScaleOf(const Column& column, double otherwise) {
  if (column.first.form == Form::kDuration || column.first.form == Form::kTimestamp) return 1;
  return column.name().seconds > 0 ? column.name().seconds : otherwise;
}

const Column* BracketAfter(const Family& family, const Column& column) {
  const auto next = std::ranges::find(family.columns, column.identity, &Column::identity) + 1;
  const bool found = next != family.columns.end() && next->first.bracketed &&
                     !column.first.bracketed && 2 * next->present >= column.present &&
                     // No mean is far below most of its values.
                     !(2 * next->usual + 2 * next->resolution < column.usual);
  return found ? &*next : nullptr;
}

const Column* FindDataColumn(const Family& family) {
  const auto found = std::ranges::find_if(family.columns, [&](const Column& column) {
    return column.name().Has(sense::kData) && IsSpentTime(column) &&
           !column.name().Has(sense::kEvaluation) && family.IsInAtLeastHalf(column);
  });
  return found == family.columns.end() ? nullptr : &*found;
}

bool HasRate(const Family& family) {
  return std::ranges::any_of(family.columns, [](const Column& column) {
    return column.name().quantity >= Quantity::kStepRate;
  });
}

}  // namespace batchtime::infer
