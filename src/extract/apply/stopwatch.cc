#include "extract/apply/stopwatch.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "sample/vocabulary.h"

namespace batchtime {
namespace {

/// The first laps wait until there are this many, since only then is the usual pace known.
constexpr std::size_t kLapsToCompare = 7;
constexpr int kLongSilence = 300;  // Seconds.
/// After a long silence, steps that were so much slower than usual held a stall.
constexpr double kStallFactor = 20;
constexpr std::int64_t kSecondsPerDay = 86'400;

/// A lap of this length has enough digits, where it ends between these readings.
Decimal LongEnough(const Decimal& from, const Decimal& to) {
  return Decimal(10, std::min(from.exponent(), to.exponent()));
}

/// A bar cuts its time to whole seconds. A rate that is of the whole has more digits, and gives the
/// rest. Nothing if it does not fit, as that of only the last steps mostly does not.
std::optional<Decimal> FractionByRate(const Stopwatch::Reading& last) {
  if (last.pace.is_zero()) return std::nullopt;
  const Decimal by_rate = (last.pace * Decimal(last.count)).WithDecimals(3) - last.seconds;
  const Decimal fraction = std::clamp(by_rate, Decimal(), Decimal(1));
  const double rounding = 0.1 + last.seconds.ToDouble() / 100;
  return std::abs((by_rate - fraction).ToDouble()) <= rounding ? std::optional(fraction)
                                                               : std::nullopt;
}

Decimal CutOffFraction(const Stopwatch::Reading& last) {
  return last.pace.is_zero() ? Decimal() : FractionByRate(last).value_or(Decimal(5, -1));
}

/// A clock of whole seconds may leave a rest that is too short for a lap.
bool IsCoarse(const Decimal& long_enough) { return long_enough.exponent() >= 0; }

}  // namespace

Stopwatch::Stopwatch(const ClockSpec& spec, const ReadySeries& series, const RuleOutlet& outlet)
    : spec_(spec),
      series_(series),
      outlet_(outlet),
      of_epochs_(series.metric == metric::kEpochTime),
      usual_paces_(kLapsToCompare) {}

inline bool Stopwatch::StartsOver(const Reading& reading, bool new_run, bool new_epoch) const {
  if (reading.count < last_->count || new_run) return true;
  if (!spec_.from_zero)
    return reading.count == last_->count && new_epoch && (!of_epochs_ || spec_.total);
  const bool is_another_bar = last_->count == last_->total && reading.total != last_->total;
  if (reading.seconds < last_->seconds || is_another_bar) return true;
  if (reading.count > last_->count) return false;
  // A bar is redrawn when it closes, and when its title changes. But some logs keep only the last
  // state of each.
  if (new_epoch && readings_in_pass_ == 1) return true;
  const bool redrawn = reading.seconds == last_->seconds && reading.line <= last_->line + 1;
  const bool may_be_last = 10 * reading.count >= 9 * reading.total;
  return !redrawn &&
         (new_epoch || (may_be_last && readings_in_pass_ == 1 && reading.line > last_->line));
}

[[gnu::flatten]] void Stopwatch::Add() {
  Reading& reading = next();
  const bool new_epoch = last_ != nullptr && last_->context.epoch != reading.context.epoch;
  const bool new_run = last_ != nullptr && last_->context.labels != reading.context.labels &&
                       last_->context.Get(key::kRun) != reading.context.Get(key::kRun);
  if (last_ == nullptr || StartsOver(reading, new_run, new_epoch)) {
    EndEpochAtLast(new_epoch && !new_run);
    EndPass(true);
    epochs_ = {.first_count = reading.count};
    // A bar that is titled only after its first item shows that item's time at a count of zero.
    if (spec_.from_zero && reading.count == 0) reading.seconds = Decimal::kZero;
    if (spec_.from_zero && reading.count > 0)
      AddInterval({.seconds = {}, .line = reading.line, .pauses = reading.pauses}, reading, false);
  } else if (reading.count == last_->count) {
    // A bar that is drawn again after other output may have a validation in its rate.
    has_waited_ |= reading.line > last_->line + 1;
    last_->line = reading.line;
    if (reading.seconds == last_->seconds && !(has_waited_ && FractionByRate(*last_)))
      last_->pace = reading.pace;
    return;
  } else if (new_epoch && spec_.total && reading.total == 0) {
    EndEpochBefore(reading.count);
  } else {
    AddInterval(*last_, reading, new_epoch);
  }
  ++readings_in_pass_;
  has_waited_ = false;
  last_ = &reading;
}

[[gnu::noinline]] const Numeral* Stopwatch::AddPlainLaps(const Numeral* clock, const Numeral* last,
                                                         const AlikeRecords& records,
                                                         Streak streak) {
  if (open_.count > 0 || laps_ < kLapsToCompare || of_epochs_ || IsInterrupted(open_) ||
      MayHideOtherWork(open_))
    return clock;
  SampleBlock& block = outlet_.block();
  SampleColumn* const column = block.ColumnFor(open_.context, series_);
  if (column == nullptr) return clock;
  const std::size_t width = records.width;
  // They are counted in the clock's last digit, for as long as it keeps its decimals.
  const int exponent = clock->value.exponent();
  const Decimal long_enough = LongEnough(clock->value, clock->value);
  if (IsCoarse(long_enough)) return clock;
  const std::int64_t shortest = long_enough.DigitsOr(exponent, 0);
  const std::int64_t silence = LongSilenceIn(exponent);
  std::int64_t laps = 0;
  std::int64_t ordinal = open_.context.ordinal;
  for (std::int64_t from = clock->value.DigitsOr(exponent, -1); from >= 0 && clock != last;
       clock += width, ++laps) {
    const std::int64_t to = clock[width].value.DigitsOr(exponent, -1);
    const std::int64_t digits = to - std::exchange(from, to);
    if (digits < shortest || digits >= silence) break;
    column->entries.Add({block.Keep(Decimal(digits, exponent)), ordinal += streak.stride,
                         streak.stride, streak.stride});
  }
  for (const SampleColumn::Entry& lap :
       column->entries.items().last(std::min<std::size_t>(laps, kLapsToCompare)))
    usual_paces_.push_back(PaceOf(*lap.total, lap.count));
  laps_ += laps;
  open_.context.MoveOn(laps * streak.stride);
  open_.line += laps * records.line_stride;
  return clock;
}

std::int64_t Stopwatch::CountJoined(NumeralColumn clock, std::int64_t most) const {
  const int exponent = clock[0].value.exponent();
  const std::int64_t start = clock[0].value.DigitsOr(exponent, -1);
  if (start < 0 || (spec_.total && IsInterrupted(open_))) return 1;
  const std::int64_t room =
      spec_.total
          ? LongSilenceIn(exponent)
          : (LongEnough(clock[0].value, clock[0].value) - open_.seconds).CoefficientOr(exponent, 0);
  // The last one stays apart, since it shows the stride.
  std::int64_t count = 0;
  for (; count + 1 < most; ++count) {
    const std::int64_t reached = clock[count + 1].value.DigitsOr(exponent, -1);
    if (reached < 0 || reached - start >= room) break;
  }
  return std::max<std::int64_t>(count, 1);
}

[[gnu::flatten]] void Stopwatch::AddAlike(const AlikeRecords& records, std::size_t number,
                                          Streak streak) {
  const std::size_t width = records.width;
  const Numeral* clock = records.NumbersAt(kReadingsBeforeAlike) + number;
  const std::int64_t rest = streak.length - kReadingsBeforeAlike;
  for (const Numeral* const last = clock + rest * width; clock != last;) {
    open_.most_lines = std::max(open_.most_lines, records.line_stride);
    if (held_.empty() && !spec_.total &&
        (clock = AddPlainLaps(clock, last, records, streak)) == last)
      break;
    const Decimal& from = clock->value;
    const std::int64_t intervals =
        CountJoined({clock, width}, (last - clock) / static_cast<std::ptrdiff_t>(width));
    clock += intervals * width;
    open_.context.MoveOn(intervals * streak.stride);
    open_.line += intervals * records.line_stride;
    Extend(clock->value - from, intervals * streak.stride, LongEnough(from, clock->value));
  }
  if (open_.count == 0) open_.most_lines = 0;
  last_->seconds = clock->value;
  last_->line += rest * records.line_stride;
  last_->count += rest * streak.stride;
  last_->context.MoveOn(rest * streak.stride);
  readings_in_pass_ += rest;
}

void Stopwatch::AddInterval(const Reading& from, const Reading& to, bool new_epoch) {
  Decimal seconds = to.seconds - from.seconds;
  if (seconds.is_negative()) {
    // A time of day without a date starts again at midnight; a running total that was reset does
    // not.
    const bool past_midnight = seconds < Decimal(-kSecondsPerDay / 2) &&
                               from.seconds < Decimal(kSecondsPerDay) &&
                               from.seconds > Decimal(kSecondsPerDay * 3 / 4);
    if (past_midnight) seconds += Decimal(kSecondsPerDay);
    if (seconds.is_negative()) return;
  }

  const Decimal long_enough = LongEnough(from.seconds, to.seconds);
  const bool paused = to.pauses != from.pauses;
  // It has too few digits to show whether it was slow, and would hide among the others of a lap.
  if (!std::exchange(had_pause_, paused) && paused && !of_epochs_ && !spec_.from_zero &&
      seconds < long_enough)
    return;

  // Where most laps would hold a pause, none would be left to show the usual pace.
  if (paused && !of_epochs_ && !spec_.from_zero && !open_.has_pause && open_.count > 0)
    CloseLap(true);
  open_.context.CopyFrom(spec_.opens ? from.context : to.context);
  open_.line = to.line;
  open_.most_lines = std::max(open_.most_lines, to.line - from.line);
  open_.has_new_epoch |= new_epoch && !spec_.from_zero;
  open_.has_pause |= paused;
  if (to.count - from.count > longest_stride_) {
    open_.has_lost_lines |= laps_ >= kLapsToCompare && to.count - from.count > 10 * longest_stride_;
    longest_stride_ = to.count - from.count;
  }
  stays_in_epoch_ |= !new_epoch;
  fewest_lines_ = std::min(fewest_lines_, to.line - from.line);
  Extend(seconds, to.count - from.count, long_enough);
}

void Stopwatch::Extend(const Decimal& seconds, std::int64_t count, const Decimal& long_enough) {
  if (open_.count == 0) {
    open_.seconds = seconds;
  } else {
    open_.seconds += seconds;
  }
  open_.count += count;
  if (spec_.total) {
    if (!IsInterrupted(open_) && !(uninterrupted_.count > 0 && IsLongSilence(open_.seconds) &&
                                   open_.pace() > kStallFactor * uninterrupted_.pace())) {
      uninterrupted_.seconds += open_.seconds;
      uninterrupted_.count += open_.count;
      stride_ = open_.count;
    }
    return open_.Clear();
  }
  // One lap is held so that a short rest can join it.
  if (open_.seconds >= long_enough) CloseLap(IsCoarse(long_enough));
}

void Stopwatch::CloseLap(bool is_held) {
  if (!IsInterrupted(open_) || usual_paces_.empty()) usual_paces_.push_back(open_.pace());
  held_is_of_pass_ = true;
  laps_with_repeat_ += open_.has_repeat ? 1 : 0;
  const bool knows_pace = ++laps_ >= kLapsToCompare || spec_.from_zero;
  if (knows_pace && !held_.empty()) Release();
  knows_pace && !is_held ? EmitUnlessPause(open_) : held_.push_back(open_);
  open_.Clear();
}

void Stopwatch::EmitTotal(const Lap& seen, bool another_follows) const {
  const std::int64_t total = last_->total;
  if (seen.count == total) return Emit(last_->context, {seen.seconds, 1, 1, last_->line});
  // Lines, and bars that are wiped when they close, need not show the last few steps.
  const std::int64_t unseen = total - last_->count;
  const bool is_last_line = !spec_.from_zero && unseen <= stride_;
  const bool ended = unseen <= 1 || (another_follows ? is_last_line || 10 * unseen <= total
                                                     : is_last_line && 50 * unseen <= total);
  if (ended && unseen >= 0) EmitScaled(seen, total);
}

[[gnu::noinline]] void Stopwatch::EndEpochAtLast(bool next_has_begun) {
  if (last_ == nullptr || !spec_.total || last_->total > 0 || spec_.from_zero || epochs_.start)
    return;
  // The steps after the last line are half a stride, at a guess.
  const std::int64_t count = last_->count + (epochs_.first_count == 0 ? 1 : 0) + stride_ / 2;
  if (next_has_begun) whole_pass_ = count;
  if (whole_pass_ > 0 && std::abs(count - whole_pass_) < stride_ + whole_pass_ / 50)
    EmitScaled(uninterrupted_, count);
}

[[gnu::noinline]] void Stopwatch::EndEpochBefore(std::int64_t count) {
  // Halfway is as good a guess as any, and what one epoch gets too much the next gets too little.
  const std::int64_t end = std::midpoint(last_->count, count);
  if (!epochs_.start && epochs_.first_count <= stride_) epochs_.start = 0;
  if (epochs_.start) {
    epochs_.length = end - *epochs_.start;
    EmitScaled(uninterrupted_, epochs_.length);
  }
  epochs_.start = end;
  uninterrupted_ = {};
}

void Stopwatch::EmitScaled(const Lap& seen, std::int64_t total) const {
  if (seen.count == 0 || 3 * seen.count < total) return;
  const Decimal whole = (seen.seconds * Decimal(total)).DividedBy(Decimal(seen.count));
  Emit(last_->context, {whole.WithDecimals(3), 1, 1, last_->line, true});
}

[[gnu::noinline]] void Stopwatch::EndPass(bool another_follows) {
  if (last_ == nullptr) return;
  const Decimal fraction = CutOffFraction(*last_);
  if (spec_.total) {
    uninterrupted_.seconds += fraction;
    if (last_->total > 0) EmitTotal(uninterrupted_, another_follows);
    if (epochs_.start && epochs_.length > 0 &&
        last_->count + stride_ > *epochs_.start + epochs_.length)
      EmitScaled(uninterrupted_, std::max(epochs_.length, last_->count - *epochs_.start));
    uninterrupted_ = {};
  } else if (open_.count > 0 || (held_is_of_pass_ && !held_.empty())) {
    (open_.count > 0 ? open_ : held_.back()).seconds += fraction;
  }
  if (open_.count > 0 && held_is_of_pass_ && !held_.empty() && !IsInterrupted(open_) &&
      !IsInterrupted(held_.back())) {
    open_.seconds += held_.back().seconds;
    open_.count += held_.back().count;
    held_.back() = std::exchange(open_, {});
  } else if (open_.count > 0) {
    held_.push_back(std::exchange(open_, {}));
  }
  held_is_of_pass_ = false;
  readings_in_pass_ = 0;
}

bool Stopwatch::IsInterrupted(const Lap& lap) const {
  const bool goes_by_lines = !spec_.pauses && !spec_.from_zero;
  return (!of_epochs_ || spec_.total) &&
         (lap.has_pause || (lap.has_new_epoch && (stays_in_epoch_ || spec_.total)) ||
          (goes_by_lines && lap.most_lines > fewest_lines_));
}

/// Lines may be missing from it. Or it begins twice where few laps do, as when a job was restarted.
bool Stopwatch::MayHideOtherWork(const Lap& lap) const {
  return !spec_.from_zero &&
         (lap.has_lost_lines || (lap.has_repeat && 2 * laps_with_repeat_ < laps_));
}

inline bool Stopwatch::IsLongSilence(const Decimal& seconds) const {
  return !spec_.from_zero && seconds.ToDouble() >= kLongSilence;
}

std::int64_t Stopwatch::LongSilenceIn(int exponent) const {
  return spec_.from_zero ? INT64_MAX : Decimal(kLongSilence).CoefficientOr(exponent, 0);
}

/// Validation and checkpoints print lines of their own. A job that stood still for long need not.
bool Stopwatch::IsPause(const Lap& lap) const {
  const bool interrupted = IsInterrupted(lap) || MayHideOtherWork(lap);
  if (usual_paces_.empty() || !(interrupted || IsLongSilence(lap.seconds))) return false;
  if (!interrupted) return lap.pace() > (of_epochs_ ? 5 : kStallFactor) * UsualPace();
  // Where other laps are even, less shows a pause.
  constexpr std::size_t kEnoughLaps = 4;
  return lap.pace() > kSlowAfterPause * UsualPace() ||
         (usual_paces_.size() >= kEnoughLaps && lap.pace() > 1.08 * std::ranges::max(usual_paces_));
}

[[gnu::noinline]] double Stopwatch::UsualPace() const {
  std::vector<double> paces(usual_paces_.begin(), usual_paces_.end());
  const auto middle = paces.begin() + (std::ssize(paces) - 1) / 2;
  std::ranges::nth_element(paces, middle);
  return *middle;
}

void Stopwatch::EmitUnlessPause(const Lap& lap) const {
  if (!IsPause(lap))
    Emit(lap.context, {lap.seconds, lap.count, of_epochs_ ? 1 : lap.count, lap.line});
}

[[gnu::noinline]] void Stopwatch::Release() {
  for (const Lap& lap : held_) EmitUnlessPause(lap);
  held_.clear();
}

[[gnu::always_inline]] inline void Stopwatch::Emit(const Context& context,
                                                   const Measure& measure) const {
  if (!of_epochs_) return outlet_.block().Add(context, series_, measure);
  Context of_epoch = context;
  of_epoch.batch.reset();
  outlet_.block().Add(of_epoch, series_, measure);
}

void Stopwatch::Flush() {
  EndEpochAtLast(false);
  EndPass(false);
  last_ = nullptr;
  Release();
}

}  // namespace batchtime
