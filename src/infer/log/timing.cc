#include "infer/log/timing.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/text.h"
#include "infer/log/clocks.h"
#include "infer/log/forecast.h"

namespace batchtime::infer {
namespace {

using enum Timing::Kind;

std::string Agreement(double ratio, const Timing& clock) {
  return fmt::format("it agrees with {} within {}%", clock.Title(),
                     std::max(1.0, std::ceil(100 * std::abs(ratio - 1))));
}

/// The units that it could have.
std::vector<double> ScalesOf(const Column& column) {
  if (column.first.form == Form::kDuration || column.name().seconds > 0) return {ScaleOf(column)};
  return {1, 1e-3, 60};
}

/// Two means of a line are over the same steps, and a slow start shows best in that of the wait.
bool IsBesideRunningWait(const Progress& progress, const Column& time) {
  const Column* wait = FindDataColumn(*progress.family);
  return wait != nullptr && wait->name().Has(sense::kMean) && time.name().Has(sense::kMean) &&
         IsRunningMean(progress, *wait);
}

/// Reads a column that is known to be of one step each.
Timing AsOneStep(const Progress& progress, const Column& column, double scale,
                 const std::string& evidence) {
  const double pace = UsualValue(progress, column) * scale;
  if (!progress.EveryOnePrinted()) {
    const Column* bracket = BracketAfter(*progress.family, column);
    // Without the number of steps, a mean since the start cannot be undone.
    const bool is_of_no_use =
        bracket != nullptr && progress.per_step != 1 && progress.counter != nullptr &&
        IsRunningMean(Follow({progress.family, progress.counter, progress.epoch}), *bracket);
    if (bracket != nullptr && !is_of_no_use && !IsRunningTotal(progress, *bracket)) {
      return {IsRunningMean(progress, *bracket) ? kRunningMean : kEach, bracket, scale, pace,
              evidence};
    }
  }
  const bool runs = IsRunningMean(progress, column) || IsBesideRunningWait(progress, column);
  return {runs ? kRunningMean : kEach, &column, scale, pace, evidence};
}

/// A time that is usually right may still have the wrong sum: a mean over a window repeats the slow
/// first steps, and a timer around the computation misses the waits for data.
bool AddsUp(const Progress& progress, const Timing& stated, const Timing& clock,
            const Hints& hints) {
  if (progress.EveryOnePrinted() && stated.column->name().Has(sense::kMean)) return false;
  if (clock.column == nullptr) return true;
  // Steps that are all printed as `0.2` round the same way.
  if (stated.column->usual < 5 * stated.column->resolution) return false;
  const double share = stated.scale * WeightedMean(progress, *stated.column) /
                       (clock.scale * PaceWithPauses(progress, *clock.column));
  return share < 1.07 && (share > 0.75 || !hints.never_interrupted || !progress.EveryOnePrinted());
}

constexpr double kAgreeingMeans = 1.05;

/// The mean of a stated time over the clock's. Where they differ and its name says that it is of
/// one step, only the intervals without other lines count.
double ShareOfClock(const Progress& progress, const Timing& stated, const Timing& clock) {
  const double share = stated.scale * WeightedMean(progress, *stated.column) / clock.pace;
  if (WithinFactor(share, 1, kAgreeingMeans) || !NamesOneStep(*stated.column)) return share;
  const std::vector<Record>& records = progress.family->records;
  Progress quiet = progress;
  std::erase_if(quiet.intervals, [&](const Interval& at) {
    return records[at.to].order > records[at.from].order + 1;
  });
  if (quiet.intervals.size() < 2 || clock.column == nullptr) return share;
  return stated.scale * WeightedMean(quiet, *stated.column) /
         (clock.scale * PaceWithPauses(quiet, *clock.column));
}

/// A stated time wins where the clock bears it out, since it has more digits and the first step.
Timing HoldAgainstClock(const Progress& progress, const Timing& clock, const Hints& hints) {
  const std::vector<const Column*> candidates = CandidatesFor(progress, sense::kStep);
  for (const Column* column : candidates) {
    for (const double scale : ScalesOf(*column)) {
      Timing stated = AsOneStep(progress, *column, scale, "");
      if (stated.kind == kEach && clock.column != nullptr &&
          IsRunningMeanByClock(progress, *stated.column, *clock.column, scale / clock.scale)) {
        // Only timestamps on some of the steps miss much of what that mean has.
        if (progress.EveryOnePrinted() || clock.column->first.form != Form::kTimestamp) continue;
        stated.kind = kRunningMean;
      }
      const bool whole_record = stated.kind == kRunningMean || progress.EveryOnePrinted();
      const double ratio = whole_record
                               ? scale * LowerMedian(ValuesAtEnds(progress, *column)) / clock.pace
                               : ShareOfClock(progress, stated, clock);
      const bool sure = column->name().quantity == Quantity::kTime;
      if (!WithinFactor(ratio, 1, !whole_record ? kAgreeingMeans : sure ? 1.25 : 1.1)) continue;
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
                                !WithinFactor(pace, clock.pace * progress.stride, 1.2);
    if (counts_samples && pace < clock.pace * progress.stride)
      return {kUnnumbered, candidates[0], ScaleOf(*candidates[0]), pace, "its name says so"};
  }
  return clock;
}

/// The paces of the hints, and those that a forecast or a rate in the line implies.
std::vector<double> OtherPaces(const Progress& progress, const Hints& hints) {
  std::vector<double> paces = hints.paces;
  if (progress.intervals.empty()) return paces;
  const std::size_t record = progress.intervals[progress.intervals.size() / 2].to;
  const double total = progress.counter->totals[record];
  const double left = total - progress.counter->values[record];
  for (const Column& column : progress.family->columns) {
    const double value = column.values[record];
    const Quantity quantity = column.name().quantity;
    if (quantity == Quantity::kStepRate) paces.push_back(1 / value);
    if (quantity == Quantity::kSampleRate && hints.batch_size > 0)
      paces.push_back(hints.batch_size / value);
    if (!column.name().Has(sense::kForecast) || column.first.form != Form::kDuration) continue;
    if (const double fall = EvenFallOf(progress, column); fall > 0) paces.push_back(fall);
    if (left <= 0) continue;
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
  if (shares.size() >= 2 && WithinFactor(LowerMedian(shares), LowerMedian(counts), 1.25))
    return kSinceLastLine;
  if (shares.size() >= 2 && LowerMedian(shares) > 0.75) return kEach;

  shares.clear();  // An epoch's first line may come after a single step.
  for (std::size_t i = 0; i < column.values.size(); ++i) {
    if (progress.counter->values[i] <= 1) shares.push_back(column.values[i] / usual);
  }
  if (progress.stride < 5 || shares.empty()) return std::nullopt;
  if (LowerMedian(shares) < 0.4) return kSinceLastLine;
  // A timer that runs on into the next epoch has the last steps of this one in it.
  const double total = progress.counter->first.total;
  if (total > 0 && std::fmod(total - 1, progress.stride) > 0.6 * progress.stride)
    return std::nullopt;
  return shares.size() >= 3 && progress.stride >= 20 && WithinFactor(LowerMedian(shares), 1, 1.3)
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
  const auto is_stride = [&](const Column& other) {
    return (other.name().Has(sense::kSeveral) || column.name().Has(sense::kSeveral)) &&
           other.usual == progress.stride && other.IsConstant();
  };
  if (std::ranges::any_of(progress.family->columns, is_stride))
    return as(kSinceLastLine, "the line says of how many steps it is");
  const std::vector<double> paces = OtherPaces(progress, hints);
  const double variation = std::min(std::sqrt(progress.stride) * 0.9, 2.0);
  const auto borne_out = [&](double pace) {
    return std::ranges::any_of(paces,
                               [&](double hint) { return WithinFactor(pace, hint, variation); });
  };
  if (borne_out(value) != borne_out(value / progress.stride))
    return as(borne_out(value) ? kEach : kSinceLastLine, "other figures of the log bear that out");
  constexpr double kLongStep = 10;  // Seconds.
  if (value < kLongStep && IsRunningMean(progress, column))
    return as(kEach, "it settles as such a mean does");
  if (const auto kind = JudgeByShortIntervals(progress, column))
    return as(*kind, "lines that come after fewer steps show that");
  constexpr double kLongSilence = 1000;
  if (value >= kLongStep && value * progress.stride >= kLongSilence && progress.stride >= 20)
    return as(kSinceLastLine, "steps that slow would be printed more often");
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
           other.usual * ScaleOf(other, ScaleOf(step)) > 1.25 * step.usual * ScaleOf(step) &&
           !IsRunningTotal(progress, other);
  });
}

/// Whether an epoch's time or a bar shows that a time is a total, whatever its name says.
bool IsPaceOfMany(double each, const Progress& progress, const Hints& hints) {
  return progress.stride >= 5 && progress.per_step == 1 &&
         progress.counter->first.IsNamedCounter() && progress.counter->first.total > 0 &&
         std::ranges::any_of(hints.paces,
                             [&](double pace) { return WithinFactor(each, pace, 1.3); });
}

/// Whether a mean follows it that is of steps. One of just the printed values shows that the timer
/// is read only for these lines, and says nothing of what it times.
bool HasMeanOfSteps(const Progress& progress, const Column& time) {
  const Column* mean = BracketAfter(*progress.family, time);
  if (mean == nullptr || progress.stride < 5 || time.values.size() < 3) return mean != nullptr;
  const auto is_mean_of_first = [&](std::ptrdiff_t count) {
    const double sum = std::accumulate(time.values.begin(), time.values.begin() + count, 0.0);
    return std::abs(sum / static_cast<double>(count) - mean->values[count - 1]) <= mean->resolution;
  };
  const bool differ = std::abs(time.values[0] - time.values[1]) > 20 * mean->resolution;
  return !(differ && is_mean_of_first(1) && is_mean_of_first(2) && is_mean_of_first(3));
}

/// A time of one step that may be in seconds or in milliseconds.
Timing JudgeUnit(const Progress& progress, const Column& time, const Hints& hints) {
  const std::vector<double> paces = OtherPaces(progress, hints);
  for (const double scale : {1.0, 1e-3}) {
    const auto agrees = [&](double pace) { return WithinFactor(pace, time.usual * scale, 5); };
    if (std::ranges::any_of(paces, agrees))
      return AsOneStep(progress, time, scale, "other figures of the log show its unit");
  }
  return {.kind = kDoubtful, .column = &time, .pace = time.usual, .doubts_unit = true};
}

std::optional<Timing> JudgeByWords(const Progress& progress, const Hints& hints) {
  const Family& family = *progress.family;
  const std::vector<const Column*> candidates = CandidatesFor(progress, sense::kStep);
  for (const Column* column : candidates) {
    const bool with_data = FindDataColumn(family) != nullptr;
    const bool sure = column->name().quantity == Quantity::kTime;
    const bool with_mean =
        column->name().Has(sense::kStep) && BracketAfter(family, *column) != nullptr;
    if ((!sure && !with_data && !with_mean) || HasLongerPart(progress, *column)) continue;
    const auto one_step = [&](const char* why) {
      return MayBeMilliseconds(progress, *column)
                 ? JudgeUnit(progress, *column, hints)
                 : AsOneStep(progress, *column, ScaleOf(*column), why);
    };
    if (const double each = UsualValue(progress, *column) * ScaleOf(*column) / progress.stride;
        IsPaceOfMany(each, progress, hints) && BracketAfter(family, *column) == nullptr)
      return Timing{kSinceLastLine, column, ScaleOf(*column), each,
                    "other figures of the log bear that out"};
    if (NamesOneStep(*column)) return one_step("its name says so");
    if (with_data) return one_step("the wait for data stands beside it");
    if (HasMeanOfSteps(progress, *column) || column->name().Has(sense::kMean))
      return one_step("it is printed as a mean");
    if (progress.intervals.empty() || (FitOf(*column, sense::kStep) == 1 && candidates.size() > 1))
      break;
    if (progress.EveryOnePrinted()) return one_step("every step is printed");
    if (const double steps = StepsInUnit(*column); steps > 0) {
      if (steps != progress.stride) break;
      return Timing{kSinceLastLine, column, ScaleOf(*column),
                    UsualValue(progress, *column) / progress.stride, "its unit says so"};
    }
    return JudgeBareTime(progress, *column, hints);
  }
  return std::nullopt;
}

/// A bare time becomes that of many steps when a later run prints less often. A rate stays true.
bool IsSaferThan(const Column& rate, const Timing& stated, const Progress& progress) {
  const double usual = rate.usual;
  return stated.kind == kEach && progress.EveryOnePrinted() && !NamesOneStep(*stated.column) &&
         WithinFactor(stated.pace * usual, 1, 1.05) && usual >= 200 * rate.resolution;
}

std::optional<Timing> JudgeWithoutClock(const Progress& progress, const Hints& hints) {
  std::optional<Timing> stated = JudgeByWords(progress, hints);
  if (progress.per_step == 0) {
    if (!stated || (stated->kind != kEach && stated->kind != kRunningMean)) return std::nullopt;
    stated->kind = kUnnumbered;
  }
  for (const Column& column : progress.family->columns) {
    if (!IsStepRate(column) || !progress.family->IsUsual(column) ||
        SumsUpRun(*progress.family, column))
      continue;
    if (!stated || stated->kind == kDoubtful || IsSaferThan(column, *stated, progress))
      return Timing{IsRunningRate(progress, column) ? kRunningRate : kRate, &column, 1,
                    1 / column.usual, "its unit says so"};
  }
  return stated ? stated : JudgeByForecast(progress);
}

/// The first epoch's line has the time of one. If that is no less than the others, so have they.
bool StartsAsUsual(const Progress& epochs, const Column& time) {
  return epochs.counter != nullptr && epochs.stride >= 5 && epochs.counter->first.value <= 1 &&
         time.values.front() > 0.7 * time.usual;
}

/// Whether a line with the scores of validation opens with the epoch, and is then about all of it.
bool SumsUpEpoch(const Progress& epochs) {
  return epochs.counter == epochs.family->columns.data() && epochs.intervals.size() > 1 &&
         !epochs.counter->name().Has(sense::kEvaluation) && epochs.family->Has(sense::kScore);
}

/// Reads the column as the time of each epoch, if the clock bears that out. The time between lines
/// also holds validation, so one that is `named` as the epoch's may be much less.
std::optional<Timing> HoldEpochsAgainstClock(const Progress& epochs, const Column& column,
                                             bool named, const Timing& clock) {
  const double usual = UsualValue(epochs, column);
  const double mean = WeightedMean(epochs, column);
  for (const double scale : ScalesOf(column)) {
    // In runs of several sizes, the mean is far from the median.
    const double ratio =
        (WithinFactor(mean * scale, clock.pace, 1.1) ? mean : usual) * scale / clock.pace;
    const double least = named && scale == ScaleOf(column) ? 0.25
                         : epochs.family->evaluates        ? 0.9
                                                           : 0.6;
    if (ratio < least || ratio > 1.1) continue;
    return Timing{kEach, &column, scale, usual * scale, ratio > 0.9 ? Agreement(ratio, clock) : ""};
  }
  return std::nullopt;
}

/// By how much a counter of samples or tokens rises with each step; zero if there is none.
double WorkOfStep(const Progress& progress, Senses counted) {
  for (const Column& column : progress.family->columns) {
    if (!column.whole || !column.name().Has(counted) || column.name().quantity != Quantity::kOther)
      continue;
    const std::vector<double> sizes = progress.RisesOf(column);
    const double usual = LowerMedian(sizes);
    if (usual >= 1 && 10 * std::ranges::count(sizes, usual) >= 9 * std::ssize(sizes)) return usual;
  }
  return 0;
}

}  // namespace

std::string Timing::Title() const {
  const bool stamps = column == nullptr || column->first.form == Form::kTimestamp ||
                      (column->first.key.empty() && column->usual > kUnixSeconds);
  return stamps ? "the timestamps" : column->Title();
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

std::optional<Timing> JudgeByWork(const Progress& progress, const Survey& survey) {
  if (progress.counter == nullptr || progress.per_step != 1 || progress.intervals.empty())
    return std::nullopt;
  for (const Column& rate : progress.family->columns) {
    const bool of_tokens = rate.name().quantity == Quantity::kTokenRate;
    if ((!of_tokens && rate.name().quantity != Quantity::kSampleRate) ||
        !progress.family->IsUsual(rate) || !(rate.usual > 0) ||
        rate.name().Has(sense::kRank | sense::kEvaluation | sense::kExtreme | sense::kPart))
      continue;
    const double counted = WorkOfStep(progress, of_tokens ? sense::kToken : sense::kSample);
    const double stated = of_tokens                        ? survey.settings.tokens_per_step
                          : survey.settings.is_batch_whole ? survey.settings.batch_size
                                                           : 0;
    if (const double work = counted > 0 ? counted : stated; work > 0)
      return Timing{kRate, &rate, work, work / rate.usual,
                    counted > 0 ? "the lines count that work" : "the log states that size"};
  }
  return std::nullopt;
}

std::optional<Timing> JudgeEpochs(const Progress& progress, const std::optional<Timing>& clock) {
  const Family& family = *progress.family;
  for (const Column* column : CandidatesFor(progress, sense::kEpoch)) {
    const Name& name = column->name();
    const double usual = UsualValue(progress, *column);
    const bool is_setting = column->whole && name.seconds == 0 && !name.Has(sense::kEpoch) &&
                            name.senses != sense::kTime && column->IsConstant();
    if (is_setting) continue;
    const bool named =
        (FitOf(*column, sense::kEpoch) >= 3 || IsAllSaidOfEpoch(progress, *column)) &&
        name.quantity == Quantity::kTime;
    if (clock) {
      if (auto stated = HoldEpochsAgainstClock(progress, *column, named, *clock)) return stated;
      continue;
    }
    // Beside the wait for data or a mean, a bare time is that of a step.
    constexpr double kLongestStep = 20;  // Seconds.
    const bool of_steps =
        (FindDataColumn(family) != nullptr && usual * ScaleOf(*column) < kLongestStep) ||
        name.Has(sense::kMean) || BracketAfter(family, *column) != nullptr;
    const bool unclear =
        (family.evaluates && !SumsUpEpoch(progress)) ||
        !(progress.EveryOnePrinted() || family.size() == 1 || StartsAsUsual(progress, *column));
    if (name.quantity != Quantity::kTime || (of_steps && !name.Has(sense::kEpoch)) ||
        (unclear && !name.Has(sense::kEpoch) && !(named && progress.stride == 1)))
      continue;
    return Timing{kEach, column, ScaleOf(*column), usual * ScaleOf(*column)};
  }
  return clock;
}

}  // namespace batchtime::infer
