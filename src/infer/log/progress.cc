#include "infer/log/progress.h"

#include <algorithm>
#include <map>
#include <utility>

namespace batchtime::infer {
namespace {

bool CanCount(const Family& family, const Column& column) {
  if (!column.whole || !family.IsUsual(column)) return false;
  const bool is_what_is_left = HasAny(SensesOf(column.first.key), sense::kForecast) &&
                               HasAny(WordsOf(column.first.key).back().senses, sense::kForecast);
  return &column != family.rank && column.first.after != "%" && !is_what_is_left &&
         !(column.name().Has(sense::kExtreme) && column.first.total == 0 && !column.in_head);
}

bool IsNamed(const Column& column, Senses counted) {
  return column.first.IsNamedCounter() && HasAny(column.name().last, counted);
}

double ShareAtStride(const Progress& progress) {
  return static_cast<double>(
             std::ranges::count(progress.intervals, progress.stride, &Interval::count)) /
         static_cast<double>(progress.intervals.size());
}

/// Whether it only says again which epoch it is, as in `Epoch 3 (3/200)`.
bool RepeatsEpoch(const Progress& progress) {
  const auto keeps_up = [&](const Interval& at) {
    return progress.epoch->values[at.to] - progress.epoch->values[at.from] == at.count;
  };
  return progress.epoch != nullptr && std::ranges::all_of(progress.intervals, keeps_up);
}

/// The length of each episode is called `steps` too, but it goes up and down at random.
bool Wanders(const Progress& progress) {
  constexpr std::size_t kFewestFalls = 10;
  return progress.falls >= kFewestFalls && 2 * progress.falls > progress.intervals.size() &&
         ShareAtStride(progress) < 0.2;
}

/// As `runtime.step` and `time/step` do, whose first word only groups the figures.
bool CountsDespiteName(const Progress& progress) {
  constexpr std::size_t kFewestIntervals = 8;
  return IsNamed(*progress.counter, sense::kStep) && progress.family->Has(sense::kLoss) &&
         progress.intervals.size() >= kFewestIntervals * (progress.falls + 1) &&
         ShareAtStride(progress) > 0.9;
}

/// Notebooks number the lines of their output.
bool IsLineNumber(const Progress& progress) {
  const Number& first = progress.counter->first;
  return first.key.empty() && first.total == 0 && progress.stride == 1 && progress.falls == 0;
}

/// The 3 of `Iter: [3][0/40]`, where only the first step of each epoch is printed.
bool PrecedesFirstStep(const Progress& progress) {
  const Column* next = progress.counter + 1;
  return progress.stride == 1 && next != std::to_address(progress.family->columns.end()) &&
         next->first.before == "][" && next->first.total > 1 && std::ranges::max(next->values) <= 1;
}

/// A counter without a name must prove itself by rising evenly. If it rises by one on each of a
/// few lines, it could as well count epochs.
bool ActsAsSteps(const Progress& progress) {
  constexpr std::size_t kMostRanks = 64;
  const Column& counter = *progress.counter;
  const bool may_count =
      counter.first.total > 0 ||
      (counter.in_head &&
       (counter.first.key.empty() || HasAny(counter.name().last, sense::kTrain | sense::kLogger)));
  if (!may_count || counter.name().Has(sense::kScore) || ShareAtStride(progress) < 0.5 ||
      progress.intervals.size() < progress.falls ||
      progress.repeats > kMostRanks * progress.intervals.size() || RepeatsEpoch(progress))
    return false;
  if (progress.epoch != nullptr || progress.family->Has(sense::kEpoch)) return true;
  const auto times_step = [](const Column& column) {
    return column.name().quantity == Quantity::kTime && column.name().Has(sense::kStep);
  };
  if (progress.falls > 0 && counter.first.total > 0 &&
      std::ranges::any_of(progress.family->columns, times_step))
    return true;
  const double highest = std::max(counter.first.total, counter.values.back());
  return progress.intervals.size() >= 2 && (progress.stride >= 10 || highest > kMostEpochs);
}

/// People print every 10 or 250 steps. A stride of 640 is ten batches of 64 samples, and one of 64
/// a single batch.
double SamplesPerStep(const Progress& progress, double batch_size) {
  const Column& counter = *progress.counter;
  if (IsNamed(counter, sense::kStep)) return 1;
  const auto is_round = [](double stride) {
    while (stride >= 10 && std::fmod(stride, 10) == 0) stride /= 10;
    return stride == 25 || (stride <= 5 && stride == std::floor(stride));
  };
  const auto& columns = progress.family->columns;
  const auto next = std::ranges::find(columns, counter.identity, &Column::identity) + 1;
  const bool with_percent = next != columns.end() && next->first.after == "%";
  const bool of_samples =
      counter.name().Has(sense::kSample) ||
      (progress.stride == batch_size && !is_round(batch_size)) ||
      (progress.stride >= (with_percent ? 8 : 32) && !is_round(progress.stride) &&
       std::fmod(progress.stride, 8) == 0) ||
      (with_percent && progress.stride > 100 && (progress.epoch != nullptr || progress.falls > 0));
  if (!of_samples) return 1;
  if (batch_size > 0) return is_round(progress.stride / batch_size) ? batch_size : 0;
  constexpr double kLargestUsualBatch = 256;
  const bool is_one_batch = progress.stride <= kLargestUsualBatch &&
                            std::exp2(std::round(std::log2(progress.stride))) == progress.stride;
  return is_one_batch ? progress.stride : 0;
}

/// `iteration:4 step:13/29`, then `iteration:7 step:26/29`: a hundred steps.
std::optional<Progress> FindStepsAcrossEpochs(const Progress& within) {
  if (within.counter->first.total == 0 || 3 * within.falls < within.intervals.size())
    return std::nullopt;
  // Lines that come at the same steps of each epoch follow those, and no counter of the whole run.
  const std::vector<double>& steps = within.counter->values;
  if (within.falls > 1 &&
      std::cmp_greater(std::ranges::count(steps, steps[0]), within.falls * 3 / 4))
    return std::nullopt;
  for (const Column& outer : within.family->columns) {
    if (&outer == within.counter || !outer.in_head || !CanCount(*within.family, outer)) continue;
    const Progress across = Follow({within.family, within.counter, &outer, true});
    if (across.intervals.size() >= 3 && across.intervals.size() > within.intervals.size() &&
        ShareAtStride(across) >= 0.8 && std::fmod(across.stride, within.counter->first.total) != 0)
      return across;
  }
  return std::nullopt;
}

/// The numbers from which the counter went back within a run.
std::vector<double> PeaksOf(const Progress& progress) {
  std::vector<double> peaks;
  const std::vector<double>& values = progress.counter->values;
  for (std::size_t i = 1; i < values.size(); ++i) {
    if (values[i] < values[i - 1] && !progress.family->BeginsRun(i)) peaks.push_back(values[i - 1]);
  }
  return peaks;
}

/// The intervals that end in another epoch.
std::vector<Interval> CrossingsOf(const Progress& progress) {
  std::vector<Interval> crossings;
  for (const Interval& at : progress.intervals) {
    if (progress.epoch != nullptr &&
        progress.epoch->values[at.from] != progress.epoch->values[at.to])
      crossings.push_back(at);
  }
  return crossings;
}

}  // namespace

bool Progress::EveryOnePrinted() const { return stride == 1 && !intervals.empty(); }

int Progress::FirstNumber() const {
  if (counter == nullptr) return 1;
  if (Contains(counter->values, 0.0)) return 0;
  return stride > 2 && std::fmod(counter->first.value + 1, stride) == 0 ? 0 : 1;
}

std::vector<double> Progress::RisesOf(const Column& column) const {
  std::vector<double> rises;
  rises.reserve(intervals.size());
  for (const Interval& at : intervals)
    rises.push_back((column.values[at.to] - column.values[at.from]) / at.count);
  return rises;
}

Progress Follow(Progress progress) {
  const Family& family = *progress.family;
  const auto count_at = [&](std::size_t record) {
    if (progress.counter == nullptr) return static_cast<double>(record);
    const double passed = progress.spans_epochs
                              ? progress.epoch->values[record] * progress.counter->totals[record]
                              : 0;
    return (passed + progress.counter->values[record]) / std::max(progress.per_step, 1.0);
  };
  progress.intervals.clear();
  progress.falls = progress.restarts = progress.repeats = 0;
  std::optional<std::size_t> from;
  double count_before = 0;
  std::vector<double> counts;
  counts.reserve(family.size());
  progress.intervals.reserve(family.size());
  for (std::size_t to = 0; to < family.size(); ++to) {
    const double count_now = count_at(to);
    if (std::isnan(count_now)) continue;
    const double count = from ? count_now - count_before : 0;
    const bool new_epoch = from && progress.epoch != nullptr &&
                           progress.epoch->values[to] != progress.epoch->values[*from];
    if (from && family.records[to].run != family.records[*from].run) {
      ++progress.restarts;
      ++progress.falls;
    } else if (count > 0) {
      // Lines without a counter of steps tell nothing across the end of an epoch.
      if (progress.counter != nullptr || !new_epoch)
        progress.intervals.push_back({*from, to, count});
      counts.push_back(count);
    } else if (count < 0 || new_epoch) {
      ++progress.falls;
    } else if (from) {
      ++progress.repeats;
      continue;
    }
    from = to;
    count_before = count_now;
  }
  progress.stride = counts.empty() ? 1 : LowerMedian(std::move(counts));
  return progress;
}

const Column* FindEpochColumn(const Family& family, const Column* inner) {
  for (const Column& column : family.columns) {
    if (&column != inner && IsNamed(column, sense::kEpoch) && CanCount(family, column))
      return &column;
  }
  if (inner == nullptr) return nullptr;
  for (const Column& column : family.columns) {
    if (&column == inner || !column.in_head) break;
    if (!CanCount(family, column)) continue;
    std::size_t with_restart = 0;
    std::size_t alone = 0;
    for (std::size_t i = 1; i < family.size(); ++i) {
      if (column.values[i] > column.values[i - 1])
        ++(inner->values[i] <= inner->values[i - 1] ? with_restart : alone);
    }
    const bool looks_it =
        column.first.total > 0 && alone == 0 &&
        (column.first.key.empty() || HasAny(column.name().last, sense::kTrain | sense::kLogger));
    if (with_restart > 4 * alone || looks_it) return &column;
  }
  return nullptr;
}

bool HasStepWithTotal(const Family& family) {
  const Column* epoch = FindEpochColumn(family, nullptr);
  return epoch != nullptr && std::ranges::any_of(family.columns, [&](const Column& column) {
           return &column != epoch && column.in_head && column.usual < 0.9 * column.first.total &&
                  column.values != epoch->values;
         });
}

const Column* FindFractionOfEpochs(const Family& family) {
  const auto found = std::ranges::find_if(family.columns, [](const Column& column) {
    return column.first.total == 0 && column.name().senses == sense::kEpoch &&
           column.first.form <= Form::kReal;
  });
  return found == family.columns.end() ? nullptr : &*found;
}

double LengthByFractions(const std::vector<double>& steps, const Column& fractions,
                         double all_steps) {
  std::vector<double> lengths;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (fractions.values[i] >= 0.9 && steps[i] > 0)
      lengths.push_back(steps[i] / fractions.values[i]);
  }
  const double usual = LowerMedian(lengths);
  const auto agrees = [&](double length) { return std::abs(length / usual - 1) < 0.02; };
  if (fractions.whole || lengths.size() < 2 ||
      10 * std::ranges::count_if(lengths, agrees) < 8 * std::ssize(lengths))
    return 0;
  const double even = all_steps / std::round(all_steps / usual);
  return std::round(agrees(even) ? even : usual);
}

std::optional<Progress> FindSteps(const Family& family, double batch_size, bool restarting) {
  std::optional<Progress> best;
  // An epoch without a name shows only beside a counter that it restarts.
  const Column* epoch = nullptr;
  const auto merit = [&](const Progress& progress) {
    return std::tuple(restarting ? progress.falls + (progress.counter->first.total > 0 ? 1 : 0) : 0,
                      progress.counter->first.after.empty() || progress.counter->first.total > 0,
                      progress.intervals.size() * (IsLineNumber(progress) ? 1 : 2),
                      IsNamed(*progress.counter, sense::kStep));
  };
  for (const Column& column : family.columns) {
    if (!CanCount(family, column) || IsNamed(column, sense::kEpoch)) continue;
    const Progress progress = Follow({&family, &column, FindEpochColumn(family, &column)});
    if (column.name().quantity == Quantity::kTime && !CountsDespiteName(progress)) continue;
    if (auto across = FindStepsAcrossEpochs(progress)) return across;
    const bool named = IsNamed(column, sense::kStep);
    const bool counts = progress.intervals.empty()
                            ? named
                            : !PrecedesFirstStep(progress) &&
                                  ((named && !Wanders(progress)) || ActsAsSteps(progress));
    if (counts && progress.falls > 0 && epoch == nullptr) epoch = progress.epoch;
    if (counts && (!best || merit(progress) > merit(*best))) best = progress;
  }
  if (!best) return std::nullopt;
  if (best->epoch == nullptr && epoch != best->counter) best->epoch = epoch;
  best->per_step = SamplesPerStep(*best, batch_size);
  return Follow(*best);
}

bool RestartsEvenly(const Progress& progress) {
  const std::vector<double> peaks = PeaksOf(progress);
  const double total = progress.counter->first.total;
  if (peaks.size() == 1 && total > 0) return peaks[0] + progress.stride >= total;
  if (peaks.size() == 1)
    return progress.epoch != nullptr &&
           progress.epoch->values.back() > progress.epoch->values.front();
  const Column& counter = *progress.counter;
  std::ptrdiff_t near_total = 0;
  for (std::size_t i = 1; i < counter.values.size(); ++i) {
    const double peak = counter.values[i - 1];
    near_total += total > 0 && counter.values[i] < peak && !progress.family->BeginsRun(i) &&
                          peak >= 0.9 * counter.totals[i - 1]
                      ? 1
                      : 0;
  }
  return !peaks.empty() &&
         10 * std::max(near_total, std::ranges::count(peaks, LowerMedian(peaks))) >=
             7 * std::ssize(peaks);
}

bool CountsThroughEpoch(const Progress& progress) {
  if (progress.counter == nullptr || progress.spans_epochs) return false;
  const double total = progress.counter->first.total;
  return total > 0 &&
         (progress.epoch != nullptr ? CrossingsOf(progress).empty() : RestartsEvenly(progress)) &&
         std::ranges::equal(progress.counter->values, progress.counter->totals,
                            std::not_fn(std::greater()));
}

bool PrintsFirstOfEpoch(const Progress& progress) {
  return progress.falls > 0 && progress.intervals.size() > progress.falls &&
         progress.counter->first.value <= progress.stride / 10 && progress.stride >= 10;
}

std::size_t CountEndsOfEpochs(const Progress& progress) {
  return RunsOn(progress) ? CrossingsOf(progress).size() : progress.falls - progress.restarts;
}

bool RunsOn(const Progress& progress) {
  return !progress.spans_epochs &&
         CrossingsOf(progress).size() > progress.falls - progress.restarts;
}

double LeastEpochLength(const Progress& progress) {
  if (progress.counter == nullptr || progress.epoch == nullptr || progress.spans_epochs) return 0;
  std::map<double, double> lengths;  // By epoch.
  double length = 0;
  std::size_t reached = 0;
  for (const Interval& at : progress.intervals) {
    const double epoch = progress.epoch->values[at.to];
    const bool goes_on = std::exchange(reached, at.to) == at.from;
    length = epoch == progress.epoch->values[at.from] ? at.count + (goes_on ? length : 0) : 0;
    if (!std::isnan(epoch)) lengths[epoch] = std::max(lengths[epoch], length);
  }
  std::vector<double> values;
  values.reserve(lengths.size());
  for (const auto& [epoch, longest] : lengths) values.push_back(longest);
  return values.empty() ? 0 : LowerMedian(std::move(values));
}

double EpochLength(const Progress& progress) {
  constexpr double kFewestLines = 12;
  const Column& counter = *progress.counter;
  if (CountsThroughEpoch(progress)) return counter.first.total;
  if (RunsOn(progress)) {
    std::vector<double> lengths;
    double start = counter.first.value <= progress.stride ? 0 : NAN;
    for (const Interval& at : CrossingsOf(progress))
      lengths.push_back(counter.values[at.from] - std::exchange(start, counter.values[at.from]));
    const double usual = LowerMedian(lengths);
    // What one epoch gets too much, the next gets too little.
    return usual * static_cast<double>(lengths.size()) >= kFewestLines * progress.stride ? usual
                                                                                         : 0;
  }
  if (progress.spans_epochs || !RestartsEvenly(progress)) return 0;
  const double peak = LowerMedian(PeaksOf(progress)) + 1 - progress.FirstNumber();
  return progress.stride == 1 || peak >= kFewestLines * progress.stride
             ? peak + std::floor(progress.stride / 2)
             : 0;
}

}  // namespace batchtime::infer
