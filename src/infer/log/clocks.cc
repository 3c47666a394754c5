#include "infer/log/clocks.h"

#include <algorithm>

namespace batchtime::infer {
namespace {

using enum Timing::Kind;

/// The seconds for one count by a clock, without its pauses; zero if it does not keep up.
double PaceOf(const Progress& progress, const std::vector<double>& clock, double resolution) {
  constexpr double kPause = 3;
  std::vector<double> paces;
  for (const Interval& at : progress.intervals) {
    const double rise = clock[at.to] - clock[at.from];
    if (rise >= 0) paces.push_back(rise / at.count);
  }
  if (10 * paces.size() < 7 * progress.intervals.size()) return 0;
  const double usual = LowerMedian(paces);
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

bool IsTotalOfAll(const Progress& progress, const Column& column) {
  return IsSpentTime(column) && column.name().quantity == Quantity::kTime &&
         !column.name().Has(sense::kEvaluation | sense::kData | sense::kPart | sense::kMean) &&
         IsRunningTotal(progress, column) &&
         // The first lines of epochs may show a rise by chance, which the lines between do not.
         (progress.repeats <= progress.intervals.size() || progress.family->is_doubled ||
          IsRunningTotal(Follow({progress.family}), column));
}

/// Whether it rises by just the same with each step, as a schedule or a simulated time does.
bool IsComputed(const Progress& progress, const Column& column) {
  const std::vector<double> paces = progress.RisesOf(column);
  const double usual = LowerMedian(paces);
  return std::ranges::none_of(paces, [&](double pace) {
    return pace > 0 && std::abs(pace - usual) * progress.stride > 1.5 * column.resolution;
  });
}

/// The `[12.345]` that opens a line, the second of `[10 | 12.3]`, or `t=12.3`.
bool ActsAsSeconds(const Progress& progress, const Column& column) {
  constexpr std::size_t kFewestIntervals = 8;
  const bool opens_line =
      &column == progress.family->columns.data() && Trim(column.first.before) == "[";
  const bool follows_counter = progress.counter != nullptr && &column == progress.counter + 1 &&
                               Trim(column.first.before) == "|" &&
                               progress.family->Has(sense::kLoss);
  const bool may_be = opens_line || follows_counter || column.name().senses == sense::kMaybeTime;
  return may_be && column.first.form == Form::kReal &&
         progress.intervals.size() >= kFewestIntervals && !column.name().Has(sense::kScore) &&
         IsRunningTotal(progress, column) && !IsComputed(progress, column);
}

/// The seconds in the unit that makes a time since 1970 one of our days.
double UnitOfUnixTime(double value) {
  for (const double unit : {1e-9, 1e-6, 1e-3}) {
    if (value * unit > kUnixSeconds) return unit;
  }
  return 1;
}

/// Seconds or milliseconds since 1970. A whole number may as well count tokens, so it needs a name,
/// or must open the line and rise unevenly.
bool IsUnixTime(const Progress& progress, const Column& column) {
  const auto is_recent = [&](double scale) {
    return column.usual * scale > kUnixSeconds && column.usual * scale < 3 * kUnixSeconds;
  };
  if (is_recent(ScaleOf(column)) && (!column.whole || column.name().Has(sense::kTime))) return true;
  const bool opens_line = &column == progress.family->columns.data() && column.first.key.empty() &&
                          column.first.after.empty();
  if (!opens_line || &column == progress.counter || !(is_recent(1) || is_recent(1e-3)))
    return false;
  const std::vector<double> paces = progress.RisesOf(column);
  return std::ranges::adjacent_find(paces, std::not_equal_to()) != paces.end();
}

}  // namespace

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

std::optional<Timing> FindClock(const Progress& progress) {
  const Family& family = *progress.family;
  if (progress.intervals.empty()) return std::nullopt;
  std::optional<Timing> best;
  for (const Column& column : family.columns) {
    if (!family.IsInAtLeastHalf(column)) continue;
    const bool stamp = column.first.form == Form::kTimestamp;
    if (!stamp && !IsUnixTime(progress, column) && !IsTotalOfAll(progress, column) &&
        !ActsAsSeconds(progress, column))
      continue;
    if (!stamp && !family.Has(sense::kScore | sense::kTime | sense::kTrain) &&
        IsComputed(progress, column))
      continue;
    // A total that starts again with each epoch is rounded the same way each time.
    const bool too_coarse = !stamp && progress.falls > 0 &&
                            std::ranges::max(column.values) < 8 * column.resolution &&
                            column.resolution > 1;
    if (too_coarse) continue;
    const double scale = ScaleOf(column, UnitOfUnixTime(column.usual));
    const double pace = scale * PaceOf(progress, column.values, column.resolution);
    if (pace > 0 && (!best || &column == family.Stamps()))
      best = Timing{kClock, &column, scale, pace};
  }
  return best ? best : BorrowClock(progress);
}

}  // namespace batchtime::infer
