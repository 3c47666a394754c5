#include "infer/log/timing.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/text.h"

namespace batchtime::infer {
namespace {

using enum Timing::Kind;

constexpr double kUnixSeconds = 1e9;

bool Near(double value, double wanted, double factor) {
  return value <= wanted * factor && wanted <= value * factor;
}

/// For each interval, the column's value at its end.
std::vector<double> ValuesAtEnds(const Progress& progress, const Column& column) {
  std::vector<double> values;
  for (const Interval& interval : progress.intervals) values.push_back(column.values[interval.to]);
  return values;
}

double UsualValue(const Progress& progress, const Column& column) {
  return Median(progress.intervals.empty() ? column.values : ValuesAtEnds(progress, column));
}

/// With each value weighted by the count since the line before.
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

/// The seconds for one count by a clock, without its pauses; zero if it does not keep up.
double PaceOf(const Progress& progress, const std::vector<double>& clock, double resolution) {
  constexpr double kPause = 3;
  std::vector<double> paces;
  for (const Interval& at : progress.intervals) {
    const double rise = clock[at.to] - clock[at.from];
    if (rise >= 0) paces.push_back(rise / at.count);
  }
  if (10 * paces.size() < 7 * progress.intervals.size()) return 0;
  const double usual = Median(paces);
  double seconds = 0;
  double count = 0;
  for (const Interval& at : progress.intervals) {
    const double rise = clock[at.to] - clock[at.from];
    if (!(rise >= 0 && rise <= kPause * usual * at.count + 2 * resolution)) continue;
    seconds += rise;
    count += at.count;
  }
  // Lines that are written all at once show when they were written, not when they happened.
  constexpr double kFastest = 5e-4;
  const bool fine_enough =
      seconds >= 5 * resolution && seconds >= kFastest * static_cast<double>(paces.size());
  return fine_enough ? seconds / count : 0;
}

double PaceWithPauses(const Progress& progress, const Column& clock) {
  double seconds = clock.resolution;
  double count = 0;
  for (const Interval& at : progress.intervals) {
    const double rise = clock.values[at.to] - clock.values[at.from];
    if (!(rise >= 0)) continue;
    seconds += rise;
    count += at.count;
  }
  return seconds / count;
}

/// The timestamps of other lines, if one kind of them comes between each two records.
std::optional<Timing> BorrowClock(const Progress& progress) {
  if (progress.intervals.size() < 2) return std::nullopt;
  const std::vector<Record>& records = progress.family->records;
  const Family* source = records[progress.intervals[progress.intervals.size() / 2].to].clock_family;
  if (source == nullptr) return std::nullopt;
  std::vector<double> clock;
  clock.reserve(records.size());
  for (const Record& record : records)
    clock.push_back(record.clock_family == source ? record.clock : NAN);
  const double pace = PaceOf(progress, clock, source->columns[0].resolution);
  return pace > 0 ? std::optional(Timing{kClock, nullptr, 1, pace, "", source}) : std::nullopt;
}

std::string Agreement(double ratio, const Timing& clock) {
  return fmt::format("it agrees with {} within {}%", clock.Title(),
                     std::max(1.0, std::ceil(100 * std::abs(ratio - 1))));
}

/// The units that it could have.
std::vector<double> ScalesOf(const Column& column) {
  if (column.first.form == Form::kDuration || column.name().seconds > 0) return {ScaleOf(column)};
  return {1, 1e-3, 60};
}

/// How well its name fits the time of a whole step or epoch; zero if it names something else.
int FitOf(const Column& column, Senses whole) {
  const Name& name = column.name();
  const Senses others =
      (sense::kCounter & ~whole) | sense::kData | sense::kEvaluation | sense::kChore;
  if (!IsSpentTime(column) || name.Has(others)) return 0;
  if (name.Has(sense::kPart)) return 0;
  // `100 epochs took` is not the time of one.
  if (name.Has(sense::kSeveral) && !name.Has(sense::kPer)) return whole == sense::kStep ? 1 : 0;
  if (name.Has(whole)) return 4;
  if (name.Has(sense::kTrain)) return 3;
  return name.Has(sense::kUnknown) ? 1 : 2;
}

/// The columns that could be the time of a whole step or epoch, the likeliest first.
std::vector<const Column*> CandidatesFor(const Progress& progress, Senses whole) {
  std::vector<const Column*> found;
  for (const Column& column : progress.family->columns) {
    const bool usual = 2 * column.present >= progress.family->size();
    if (usual && !column.first.bracketed && FitOf(column, whole) > 0 &&
        !IsRunningTotal(progress, column))
      found.push_back(&column);
  }
  std::ranges::stable_sort(found, std::greater(), [&](const Column* column) {
    return std::tuple(FitOf(*column, whole), !column->name().Has(sense::kMean),
                      Median(column->values) * ScaleOf(*column));
  });
  return found;
}

/// Reads a column that is known to be of one step each.
Timing AsOneStep(const Progress& progress, const Column& column, double scale,
                 const std::string& evidence) {
  const double pace = UsualValue(progress, column) * scale;
  if (!progress.EveryOnePrinted()) {
    const Column* bracket = BracketAfter(*progress.family, column);
    if (bracket != nullptr) {
      return {IsRunningMean(progress, *bracket) ? kRunningMean : kEach, bracket, scale, pace,
              evidence};
    }
  }
  return {IsRunningMean(progress, column) ? kRunningMean : kEach, &column, scale, pace, evidence};
}

/// A time that is usually right may still have the wrong sum: a mean over a window repeats the slow
/// first steps, and a timer around the computation misses the waits for data.
bool AddsUp(const Progress& progress, const Timing& stated, const Timing& clock,
            const Hints& hints) {
  if (progress.EveryOnePrinted() && stated.column->name().Has(sense::kMean)) return false;
  if (clock.column == nullptr) return true;
  const double share = stated.scale * WeightedMean(progress, *stated.column) /
                       (clock.scale * PaceWithPauses(progress, *clock.column));
  return share < 1.07 && (share > 0.75 || !hints.never_interrupted || !progress.EveryOnePrinted());
}

/// A stated time wins where the clock bears it out, since it has more digits and the first step.
Timing HoldAgainstClock(const Progress& progress, const Timing& clock, const Hints& hints) {
  const std::vector<const Column*> candidates = CandidatesFor(progress, sense::kStep);
  for (const Column* column : candidates) {
    for (const double scale : ScalesOf(*column)) {
      Timing stated = AsOneStep(progress, *column, scale, "");
      const bool whole_record = stated.kind == kRunningMean || progress.EveryOnePrinted();
      const double ratio = scale *
                           (whole_record ? Median(ValuesAtEnds(progress, *column))
                                         : WeightedMean(progress, *stated.column)) /
                           clock.pace;
      const bool sure = column->name().quantity == Quantity::kTime;
      if (!Near(ratio, 1, !whole_record ? 1.05 : sure ? 1.25 : 1.1)) continue;
      if (stated.kind == kEach && !AddsUp(progress, stated, clock, hints)) continue;
      stated.evidence = Agreement(ratio, clock);
      stated.confirmed = true;
      return stated;
    }
  }
  if (!candidates.empty() && NamesOneStep(*candidates[0])) {
    const double pace = UsualValue(progress, *candidates[0]) * ScaleOf(*candidates[0]);
    const bool counts_samples = !progress.counter->first.IsNamedCounter() &&
                                pace > 2 * clock.pace &&
                                !Near(pace, clock.pace * progress.stride, 1.2);
    if (counts_samples && pace < clock.pace * progress.stride)
      return {kUnnumbered, candidates[0], ScaleOf(*candidates[0]), pace, "its name says so"};
  }
  return clock;
}

/// The paces that a forecast or a rate in the line implies.
std::vector<double> PacesInLine(const Progress& progress, double batch_size) {
  std::vector<double> paces;
  const std::size_t record = progress.intervals[progress.intervals.size() / 2].to;
  const double total = progress.counter->totals[record];
  const double left = total - progress.counter->values[record];
  for (const Column& column : progress.family->columns) {
    const double value = column.values[record];
    const Quantity quantity = column.name().quantity;
    if (quantity == Quantity::kStepRate) paces.push_back(1 / value);
    if (quantity == Quantity::kSampleRate && batch_size > 0) paces.push_back(batch_size / value);
    if (!column.name().Has(sense::kForecast) || column.first.form != Form::kDuration || left <= 0)
      continue;
    const Column* epoch = progress.epoch;
    const double epochs_left = epoch != nullptr ? epoch->totals[record] - epoch->values[record] : 0;
    if (epoch == nullptr || epochs_left >= 0) paces.push_back(value / left);
    if (epochs_left > 0) paces.push_back(value / (left + epochs_left * total));
  }
  return paces;
}

/// Lines that come after fewer steps than usual show whether a time grows with the steps.
std::optional<Timing::Kind> JudgeByShortIntervals(const Progress& progress, const Column& column) {
  const double usual = UsualValue(progress, column);
  std::vector<double> shares;  // Of the usual value.
  std::vector<double> counts;
  for (const Interval& interval : progress.intervals) {
    if (interval.count > 0.6 * progress.stride) continue;
    shares.push_back(column.values[interval.to] / usual);
    counts.push_back(interval.count / progress.stride);
  }
  if (shares.size() >= 2 && Near(Median(shares), Median(counts), 1.25)) return kSinceLastLine;
  if (shares.size() >= 2 && Median(shares) > 0.75) return kEach;

  shares.clear();  // An epoch's first line may come after a single step.
  for (std::size_t i = 0; i < column.values.size(); ++i) {
    if (progress.counter->values[i] <= 1) shares.push_back(column.values[i] / usual);
  }
  if (progress.stride < 5 || shares.empty()) return std::nullopt;
  if (Median(shares) < 0.4) return kSinceLastLine;
  return shares.size() >= 3 && progress.stride >= 20 && Near(Median(shares), 1, 1.3)
             ? std::optional(kEach)
             : std::nullopt;
}

/// A time that is printed every few steps, and does not say whether it is of one or of all.
Timing JudgeBareTime(const Progress& progress, const Column& column, const Hints& hints) {
  const double scale = ScaleOf(column);
  const double value = UsualValue(progress, column) * scale;
  const auto as = [&](Timing::Kind kind, const std::string& evidence) {
    return kind == kEach ? AsOneStep(progress, column, scale, evidence)
                         : Timing{kind, &column, scale, value / progress.stride, evidence};
  };
  std::vector<double> paces = PacesInLine(progress, hints.batch_size);
  paces.insert(paces.end(), hints.paces.begin(), hints.paces.end());
  const double variation = std::min(std::sqrt(progress.stride) * 0.9, 2.0);
  const auto borne_out = [&](double pace) {
    return std::ranges::any_of(paces, [&](double hint) { return Near(pace, hint, variation); });
  };
  if (borne_out(value) != borne_out(value / progress.stride))
    return as(borne_out(value) ? kEach : kSinceLastLine, "other figures of the log bear that out");
  if (const auto kind = JudgeByShortIntervals(progress, column))
    return as(*kind, "lines that come after fewer steps show that");
  const bool in_milliseconds = column.first.text.ends_with("ms") || scale < 1;
  if (in_milliseconds && !column.name().Has(sense::kRunning))
    return as(kEach, "a total of many steps would not be in milliseconds");
  return as(kDoubtful, "");
}

/// A step is not shorter than any of its parts.
bool HasLongerPart(const Progress& progress, const Column& step) {
  return std::ranges::any_of(progress.family->columns, [&](const Column& other) {
    return other.name().Has(sense::kPart) && other.name().quantity == Quantity::kTime &&
           IsSpentTime(other) &&
           Median(other.values) * ScaleOf(other, ScaleOf(step)) >
               1.25 * Median(step.values) * ScaleOf(step) &&
           !IsRunningTotal(progress, other);
  });
}

std::optional<Timing> JudgeByWords(const Progress& progress, const Hints& hints) {
  const Family& family = *progress.family;
  const std::vector<const Column*> candidates = CandidatesFor(progress, sense::kStep);
  for (const Column* column : candidates) {
    const bool with_data = FindDataColumn(family) != nullptr;
    const bool sure = column->name().quantity == Quantity::kTime;
    if ((!sure && !with_data) || HasLongerPart(progress, *column)) continue;
    const auto one_step = [&](const char* why) {
      return AsOneStep(progress, *column, ScaleOf(*column), why);
    };
    if (NamesOneStep(*column)) return one_step("its name says so");
    if (with_data) return one_step("the wait for data stands beside it");
    if (BracketAfter(family, *column) != nullptr || column->name().Has(sense::kMean))
      return one_step("it is printed as a mean");
    if (progress.intervals.empty() || (FitOf(*column, sense::kStep) == 1 && candidates.size() > 1))
      break;
    if (progress.EveryOnePrinted()) return one_step("every step is printed");
    if (column->first.after.find_first_of(kDigits) != std::string_view::npos)
      return Timing{kSinceLastLine, column, ScaleOf(*column),
                    UsualValue(progress, *column) / progress.stride, "its unit says so"};
    return JudgeBareTime(progress, *column, hints);
  }
  return std::nullopt;
}

/// A bare time becomes that of many steps when a later run prints less often. A rate stays true.
bool IsSaferThan(const Column& rate, const Timing& stated, const Progress& progress) {
  const double usual = Median(rate.values);
  return stated.kind == kEach && progress.EveryOnePrinted() && !NamesOneStep(*stated.column) &&
         Near(stated.pace * usual, 1, 1.05) && usual >= 200 * rate.resolution;
}

std::optional<Timing> JudgeWithoutClock(const Progress& progress, const Hints& hints) {
  std::optional<Timing> stated = JudgeByWords(progress, hints);
  if (progress.per_step == 0) {
    if (!stated || (stated->kind != kEach && stated->kind != kRunningMean)) return std::nullopt;
    stated->kind = kUnnumbered;
  }
  for (const Column& column : progress.family->columns) {
    if (column.name().quantity != Quantity::kStepRate || !progress.family->IsUsual(column))
      continue;
    if (!stated || stated->kind == kDoubtful || IsSaferThan(column, *stated, progress))
      return Timing{kRate, &column, 1, 1 / Median(column.values), "its unit says so"};
  }
  return stated;
}

bool IsTotalOfAll(const Progress& progress, const Column& column) {
  return IsSpentTime(column) && column.name().quantity == Quantity::kTime &&
         !column.name().Has(sense::kEvaluation | sense::kData | sense::kPart | sense::kMean) &&
         IsRunningTotal(progress, column);
}

/// For each record of `family`, the first value of the other's column before the next record.
std::vector<double> ValuesBelow(const Family& family, const Family& other, const Column& column) {
  std::vector<double> values(family.size(), NAN);
  for (std::size_t i = other.size(); i-- > 0;) {
    const auto next =
        std::ranges::upper_bound(family.records, other.records[i].order, {}, &Record::order);
    if (next != family.records.begin())
      values[next - family.records.begin() - 1] = column.values[i];
  }
  return values;
}

}  // namespace

std::string Timing::Title() const {
  if (total_below != nullptr) return total_below->Title();
  const bool stamps = column == nullptr || column->first.form == Form::kTimestamp;
  return stamps ? "the timestamps" : column->Title();
}

bool IsSpentTime(const Column& column) {
  const Name& name = column.name();
  const bool maybe = name.quantity == Quantity::kMaybeTime && !column.whole;
  return (name.quantity == Quantity::kTime || maybe) && column.first.total == 0 &&
         !name.Has(sense::kForecast | sense::kExtreme) && column.first.form != Form::kTimestamp &&
         !column.first.IsNamedCounter() && column.first.after != "%" && Median(column.values) >= 0;
}

bool NamesOneStep(const Column& column) {
  const bool of_many = column.first.after.find_first_of(kDigits) != std::string_view::npos;
  return FitOf(column, sense::kStep) == 4 && column.name().quantity == Quantity::kTime && !of_many;
}

bool IsRunningTotal(const Progress& progress, const Column& column) {
  if (Median(column.values) > kUnixSeconds) return true;
  std::vector<double> paces;
  double rise = 0;
  double highest = 0;
  std::size_t falls = 0;
  for (const Interval& at : progress.intervals) {
    const double step = column.values[at.to] - column.values[at.from];
    if (step < 0) ++falls;
    if (!(step >= 0)) continue;
    paces.push_back(step / at.count);
    rise += step;
    highest = std::max(highest, column.values[at.to]);
  }
  if (paces.empty() || 10 * falls > paces.size() || rise == 0) return false;
  const bool named = column.name().Has(sense::kRunning) && !column.name().Has(sense::kMean);
  if (paces.size() < 4) {  // Any time may rise a few times by chance, but not evenly.
    const auto [slowest, fastest] = std::ranges::minmax(paces, std::greater());
    return (named || paces.size() > 1) && Near(slowest, fastest, 2) && rise >= 0.3 * highest;
  }
  // A clock with few digits mostly stands still, but then it never jumps.
  const bool creeps =
      rise >= 5 * column.resolution && std::ranges::max(paces) <= 2 * column.resolution;
  const bool keeps_rising = Median(paces) > 0 || creeps;
  return keeps_rising && rise >= (named ? 0.02 : 0.3) * highest;
}

bool IsRunningMean(const Progress& progress, const Column& column) {
  if (progress.counter == nullptr || progress.spans_epochs || progress.per_step != 1) return false;
  // Undo the mean. If it is one, that gives times which are positive, and calmer than the mean
  // while it recovers from a slow first step.
  const double offset = 1 - progress.FirstNumber();
  std::vector<double> undone;
  std::size_t negative = 0;
  for (const Interval& at : progress.intervals) {
    const auto total = [&](std::size_t record) {
      return column.values[record] * (progress.counter->values[record] + offset);
    };
    const double value = (total(at.to) - total(at.from)) / at.count;
    if (std::isnan(value)) continue;
    undone.push_back(value);
    const double rounding = column.resolution * progress.counter->values[at.to] / at.count;
    negative += value < -rounding ? 1 : 0;
  }
  if (20 * negative > undone.size()) return false;
  if (column.first.bracketed) return true;
  const auto spread = [](const std::vector<double>& values) {
    const double middle = Median(values);
    return std::accumulate(values.begin(), values.end(), 0.0, [&](double sum, double value) {
      return std::isnan(value) ? sum : sum + std::abs(value - middle);
    });
  };
  return undone.size() >= 4 && spread(undone) < 0.8 * spread(ValuesAtEnds(progress, column));
}

std::int64_t PeriodOfSpikes(const Progress& progress, const Column& column) {
  constexpr double kSpike = 3;
  const double usual = Median(column.values);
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
  const bool found =
      next != family.columns.end() && next->first.bracketed && !column.first.bracketed;
  return found ? &*next : nullptr;
}

const Column* FindDataColumn(const Family& family) {
  const auto found = std::ranges::find_if(family.columns, [&](const Column& column) {
    return column.name().Has(sense::kData) && IsSpentTime(column) &&
           !column.name().Has(sense::kEvaluation) && 2 * column.present >= family.size();
  });
  return found == family.columns.end() ? nullptr : &*found;
}

std::optional<Timing> FindClock(const Progress& progress) {
  const Family& family = *progress.family;
  if (progress.intervals.empty()) return std::nullopt;
  std::optional<Timing> best;
  for (const Column& column : family.columns) {
    if (2 * column.present < family.size()) continue;
    const double usual = Median(column.values);
    const bool stamp = column.first.form == Form::kTimestamp;
    const bool unix_time = usual > kUnixSeconds && usual < 3 * kUnixSeconds && !column.whole;
    if (!stamp && !unix_time && !IsTotalOfAll(progress, column)) continue;
    const double scale = ScaleOf(column, usual > 1000 * kUnixSeconds ? 1e-3 : 1);
    const double pace = scale * PaceOf(progress, column.values, column.resolution);
    if (pace > 0 && (!best || stamp)) best = Timing{kClock, &column, scale, pace};
  }
  return best ? best : BorrowClock(progress);
}

std::optional<Timing> FindTotalBelow(const Progress& progress, const Survey& survey) {
  const Family& family = *progress.family;
  if (progress.counter == nullptr || progress.per_step != 1 || progress.intervals.size() < 3)
    return std::nullopt;
  for (const Family& other : survey.families) {
    if (&other == &family || other.bar || other.evaluates ||
        !Near(static_cast<double>(other.size()), static_cast<double>(family.size()), 1.3) ||
        other.records[0].order < family.records[0].order)
      continue;
    const Progress by_line = Follow({&other});
    for (const Column& column : other.columns) {
      if (!other.IsUsual(column) || !IsTotalOfAll(by_line, column)) continue;
      const double scale = ScaleOf(column);
      const double pace = PaceOf(progress, ValuesBelow(family, other, column), column.resolution);
      if (pace > 0) return Timing{kClock, nullptr, scale, scale * pace, "", &other, false, &column};
    }
  }
  return std::nullopt;
}

std::optional<Timing> JudgeSteps(const Progress& progress, const Hints& hints) {
  std::optional<Timing> clock = progress.per_step > 0 ? FindClock(progress) : std::nullopt;
  if (progress.counter == nullptr) return clock;
  if (clock) clock = HoldAgainstClock(progress, *clock, hints);
  if (clock && (clock->confirmed || !hints.always_interrupted)) return clock;
  std::optional<Timing> stated = JudgeWithoutClock(progress, hints);
  const bool sure = stated && stated->kind != kDoubtful;
  return clock && !(sure && stated->pace < clock->pace) ? clock : stated;
}

std::optional<Timing> JudgeEpochs(const Progress& progress, const std::optional<Timing>& clock) {
  const Family& family = *progress.family;
  for (const Column* column : CandidatesFor(progress, sense::kEpoch)) {
    const Name& name = column->name();
    const double usual = UsualValue(progress, *column);
    const bool named = FitOf(*column, sense::kEpoch) >= 3 && name.quantity == Quantity::kTime;
    if (clock) {
      // The time between lines also holds validation.
      for (const double scale : ScalesOf(*column)) {
        const double ratio = usual * scale / clock->pace;
        if (ratio < (named ? 0.25 : family.evaluates ? 0.9 : 0.6) || ratio > 1.1) continue;
        return Timing{kEach, column, scale, usual * scale,
                      ratio > 0.9 ? Agreement(ratio, *clock) : ""};
      }
      continue;
    }
    // Beside the wait for data or a mean, a bare time is that of a step.
    const bool of_steps = FindDataColumn(family) != nullptr || name.Has(sense::kMean) ||
                          BracketAfter(family, *column) != nullptr;
    const bool unclear = family.evaluates || !(progress.EveryOnePrinted() || family.size() == 1);
    if (name.quantity != Quantity::kTime || (of_steps && !name.Has(sense::kEpoch)) ||
        (unclear && !name.Has(sense::kEpoch) && !(named && progress.stride == 1)))
      continue;
    return Timing{kEach, column, ScaleOf(*column), usual * ScaleOf(*column)};
  }
  return clock;
}

}  // namespace batchtime::infer
