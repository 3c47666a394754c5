#include "clock/habits.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/text.h"
#include "number/numeral.h"

namespace batchtime::clock {
namespace {

/// Fewer cases do not replace what was learnt before.
constexpr std::size_t kEnoughCases = 3;
/// Of stretches that are plain training, no more than about this many are looked at.
constexpr std::size_t kMostSampled = 256;
/// Quick steps merge into longer stretches, so a shorter one is mostly lines printed together.
constexpr ClockTime kShortestTelling = std::chrono::milliseconds(500);

/// The median, leaving out values over three times the lower quartile: up to three quarters of
/// them may be stalls.
template <typename Value>
Value Usual(std::vector<Value> values) {
  std::ranges::sort(values);
  const auto end = std::ranges::upper_bound(values, 3 * values[values.size() / 4]);
  return values[static_cast<std::size_t>(end - values.begin() - 1) / 2];
}

/// The N of `batch/N`, which a line may print for the batch or the one after it.
std::optional<std::int64_t> EpochLength(const Mark& mark) {
  const std::string_view text = mark.text();
  const std::int64_t batch = mark.training->position.batch;
  for (std::size_t slash = text.find('/'); slash != std::string_view::npos;
       slash = text.find('/', slash + 1)) {
    const std::string_view left = Trim(text.substr(0, slash));
    const std::string_view right = Trim(text.substr(slash + 1));
    const auto done = ParseInteger(left.substr(left.find_last_not_of(kDigits) + 1));
    const auto length = ParseInteger(right.substr(0, right.find_first_not_of(kDigits)));
    if (done && length && (*done == batch || *done == batch + 1) && *length >= *done) return length;
  }
  return std::nullopt;
}

ClockTime TimeIn(const Gaps& gaps, std::optional<Activity> activity) {
  ClockTime sum{0};
  for (const Gap& gap : gaps) sum += gap.activity == activity ? gap.length : ClockTime(0);
  return sum;
}

/// For a log in which every stretch holds something else as well.
ClockTime LikelyTraining(Stretch stretch, const Gaps& gaps) {
  ClockTime time = TimeIn(gaps, std::nullopt);
  if (gaps.back().activity && !gaps.back().enclosed) time += gaps.back().length;
  if (10 * time >= stretch.back().time - stretch.front().time) return time;
  const auto open = [](const Gap& gap) { return gap.enclosed ? ClockTime(0) : gap.length; };
  return std::max(time, open(std::ranges::max(gaps, {}, open)));
}

std::int64_t BatchOf(const Mark& mark) { return mark.training->position.batch; }

/// Whether a multiple of `period` is among the stretch's steps, the one before them included.
bool TouchesMultiple(Stretch stretch, std::int64_t period) {
  return BatchOf(stretch.back()) / period * period >= BatchOf(stretch.front());
}

/// Those within an epoch that take as long as a stall, with no word to explain it.
std::vector<Stretch> SilentPauses(std::span<const Stretch> stretches, ClockTime pace) {
  std::vector<Stretch> pauses;
  std::ranges::copy_if(stretches, std::back_inserter(pauses), [&](Stretch stretch) {
    const Progress& progress = *stretch.back().training;
    const ClockTime length = stretch.back().time - stretch.front().time;
    return progress.turn == Progress::Turn::kAhead && !progress.uncounted &&
           length > kShortestStall && length / progress.steps / kStallFactor > pace &&
           !Habits().IsBreak(stretch, GapsOf(stretch));
  });
  return pauses;
}

/// N, if at least three in four multiples of N steps have one of the pauses. That is a script which
/// evaluates or saves in silence.
std::optional<std::int64_t> PeriodOf(const std::vector<Stretch>& pauses,
                                     std::span<const Stretch> stretches) {
  constexpr std::int64_t kShortestPeriod = 50;  // A dataloader's workers make shorter ones.
  std::vector<std::int64_t> distances;
  for (std::size_t i = 1; i < pauses.size(); ++i) {
    const std::int64_t distance = BatchOf(pauses[i].front()) - BatchOf(pauses[i - 1].front());
    if (distance > 0) distances.push_back(distance);
  }
  if (distances.empty()) return std::nullopt;
  std::ranges::sort(distances);
  const std::int64_t period = distances[distances.size() / 2];
  if (period < kShortestPeriod) return std::nullopt;
  const auto paused =
      std::ranges::count_if(pauses, [&](Stretch pause) { return TouchesMultiple(pause, period); });
  const auto multiples = std::ranges::count_if(stretches, [&](Stretch stretch) {
    return BatchOf(stretch.back()) / period > BatchOf(stretch.front()) / period;
  });
  return paused >= 2 && 4 * paused >= 3 * multiples ? std::optional(period) : std::nullopt;
}

}  // namespace

bool Habits::IsBreak(Stretch stretch, const Gaps& gaps) const {
  return stretch.back().training->turn != Progress::Turn::kAhead ||
         (pause_period && TouchesMultiple(stretch, *pause_period)) ||
         std::ranges::any_of(gaps, [](const Gap& gap) { return gap.activity.has_value(); });
}

StepRange Habits::StepsLeftAfter(const Mark& mark) const {
  const Progress& progress = *mark.training;
  if (progress.uncounted) return {};
  if (const std::optional<std::int64_t> length = EpochLength(mark);
      length && *length - progress.position.batch <= stride) {
    const std::int64_t left = std::max<std::int64_t>(0, *length - progress.position.batch);
    return {left, left};
  }
  const bool printed_out_of_turn = progress.counts_on() && progress.stride < stride;
  return {0, printed_out_of_turn ? 0 : stride - 1};
}

StepRange Habits::StepsIn(Stretch stretch) const {
  const Progress& progress = *stretch.back().training;
  if (progress.counts_on()) return {progress.steps, progress.steps};
  const StepRange left = StepsLeftAfter(stretch.front());
  // A counter that fell by itself may have fallen to anywhere.
  const std::int64_t batch = std::max<std::int64_t>(1, progress.position.batch);
  const bool from_zero = progress.turn == Progress::Turn::kWrap || batch <= 3 * stride;
  const std::int64_t done = from_zero ? batch : stride;
  return {done + left.fewest, done + left.most};
}

ClockTime Habits::TimeOf(std::int64_t steps) const {
  return Scaled(pace.value_or(ClockTime(0)), static_cast<double>(steps));
}

void Habits::Learn(std::span<const Stretch> stretches) {
  std::vector<std::int64_t> strides;
  std::vector<ClockTime> paces;
  std::vector<ClockTime> bursts;
  Breaks breaks;
  std::int64_t first_batch = 0;
  const std::optional<std::int64_t> earlier_period = std::exchange(pause_period, std::nullopt);
  const std::size_t every = (stretches.size() / kMostSampled) | 1U;
  for (std::size_t i = 0; i < stretches.size(); ++i) {
    const Stretch stretch = stretches[i];
    const Progress& progress = *stretch.back().training;
    const bool plain = stretch.size() == 2 && progress.turn == Progress::Turn::kAhead;
    if (plain && i % every != 0) continue;
    if (progress.counts_on()) {
      strides.push_back(progress.stride);
    } else if (const std::int64_t batch = progress.position.batch;
               std::exchange(first_batch, batch) == batch && batch > 1) {
      strides.push_back(batch);  // Each epoch's first line comes after that many steps.
    }
    if (Gaps gaps = GapsOf(stretch); IsBreak(stretch, gaps)) {
      breaks.emplace_back(stretch, std::move(gaps));
    } else if (const ClockTime length = stretch.back().time - stretch.front().time;
               length > ClockTime(0)) {
      (length < kShortestTelling ? bursts : paces).push_back(length / progress.steps);
    }
  }
  if (paces.empty()) paces = std::move(bursts);
  if (strides.size() >= kEnoughCases || (!pace && !strides.empty())) {
    std::ranges::sort(strides);
    stride = strides[strides.size() * 3 / 4];
  }
  if (paces.empty()) {
    for (const auto& [stretch, gaps] : breaks)
      paces.push_back(LikelyTraining(stretch, gaps) / StepsIn(stretch).likely());
  }
  if (paces.size() >= kEnoughCases || (!pace && !paces.empty())) pace = Usual(paces);

  const std::vector<Stretch> silent =
      pace ? SilentPauses(stretches, *pace) : std::vector<Stretch>();
  pause_period = silent.size() > 1 ? PeriodOf(silent, stretches) : earlier_period;
  for (const Stretch stretch : silent) {
    if (Gaps gaps = GapsOf(stretch); IsBreak(stretch, gaps))
      breaks.emplace_back(stretch, std::move(gaps));
  }
  LearnBreaks(breaks);
}

void Habits::LearnBreaks(const Breaks& breaks) {
  std::vector<ClockTime> pauses;
  std::vector<ClockTime> evaluations;
  for (const auto& [stretch, gaps] : breaks) {
    const ClockTime spare = TimeIn(gaps, std::nullopt) - TimeOf(StepsIn(stretch).most);
    pauses.push_back(std::max(spare, ClockTime(0)));
    const ClockTime evaluated = TimeIn(gaps, Activity::kEval) + std::min(spare, ClockTime(0));
    if (evaluated >= std::chrono::seconds(1)) evaluations.push_back(evaluated);
  }
  if (pauses.size() >= kEnoughCases) {
    std::ranges::sort(pauses);
    pause = pauses[(pauses.size() - 1) / 2];
  }
  if (evaluations.size() >= kEnoughCases) evaluation = Usual(evaluations);
}

}  // namespace batchtime::clock
