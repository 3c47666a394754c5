// Turns the readings of a clock beside a counter into the time that each count took.
#pragma once

#include <array>
#include <boost/circular_buffer.hpp>
#include <cstdint>
#include <optional>
#include <vector>

#include "extract/apply/rule_outlet.h"
#include "parser/parser.h"

namespace batchtime {

/// Follows one `clock` sample of a rule, in one stream.
class Stopwatch {
 public:
  struct Reading {
    Decimal seconds;
    std::int64_t line = 0;
    std::int64_t count = 0;
    std::int64_t total = 0;  ///< The count at which an epoch or a bar ends; zero if unknown.
    Decimal pace = {};       ///< Zero if unknown.
    std::int64_t pauses = 0;
    Context context = {};
  };

  Stopwatch(const ClockSpec& spec, const ReadySeries& series, const RuleOutlet& outlet);
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;

  /// The count after that of the last reading, for lines that have no counter.
  std::int64_t NextCount() const { return last_ != nullptr ? last_->count + 1 : 0; }
  /// Whether a reading can only repeat the last, as that of an epoch's clock does on most lines. It
  /// then needs no Add.
  bool PassOver(std::int64_t count, const Decimal& seconds, const Context& context,
                std::int64_t line) {
    if (last_ == nullptr || count != last_->count || spec_.from_zero || spec_.pace ||
        context.epoch != last_->context.epoch || context.labels != last_->context.labels)
      return false;
    last_->line = line;
    if (IsNewStart(seconds)) {
      last_->seconds = seconds;
    } else {
      open_.has_repeat = true;
    }
    return true;
  }
  /// To be filled in for Add. Readings stay in place, since copying one costs more than using it.
  Reading& next() { return readings_[last_ == readings_.data() ? 1 : 0]; }
  void Add();
  /// The same for the rest of a streak, once its first kReadingsBeforeAlike have been added. They
  /// have shown all that its intervals share. The clock is the records' `number`.
  static constexpr std::uint32_t kReadingsBeforeAlike = 2;
  void AddAlike(const AlikeRecords& records, std::size_t number, Streak streak);
  /// Emits what is held back.
  void Flush();

 private:
  static double PaceOf(const Decimal& seconds, std::int64_t count) {
    return seconds.ToDouble() / static_cast<double>(count);
  }

  /// Consecutive intervals that together are long enough for the clock's last digit not to matter.
  struct Lap {
    Decimal seconds;
    std::int64_t count = 0;
    Context context;
    std::int64_t line = 0;
    std::int64_t most_lines = 0;  // From one reading to the next.
    bool has_new_epoch = false;
    bool has_pause = false;  // One that the parser counted.
    bool has_repeat = false;
    bool has_lost_lines = false;

    double pace() const { return PaceOf(seconds, count); }
    void Clear() {
      seconds = Decimal();
      count = most_lines = 0;
      has_new_epoch = has_pause = has_repeat = has_lost_lines = false;
    }
  };

  /// Whether the first step comes again so much later that the job has been started again.
  bool IsNewStart(const Decimal& seconds) const {
    constexpr std::int64_t kShortestRestart = 30;  // Seconds.
    return readings_in_pass_ == 1 && (!of_epochs_ || spec_.total) &&
           seconds - last_->seconds >= Decimal(kShortestRestart);
  }
  bool StartsOver(const Reading& reading, bool new_run, bool new_epoch) const;
  void EndPass(bool another_follows);
  void AddInterval(const Reading& from, const Reading& to, bool new_epoch);
  /// Adds to the open lap, and closes that once it is `long_enough`.
  void Extend(const Decimal& seconds, std::int64_t count, const Decimal& long_enough);
  /// Emits the intervals after `clock` for as long as each is a lap, and cannot be a pause. Returns
  /// the reading at which they end.
  const Numeral* AddPlainLaps(const Numeral* clock, const Numeral* last,
                              const AlikeRecords& records, Streak streak);
  /// How many of the `most` intervals of a streak's clock may be added as one, since together they
  /// neither end a lap nor can be a stall. At least one.
  std::int64_t CountJoined(NumeralColumn clock, std::int64_t most) const;
  void EmitTotal(const Lap& seen, bool another_follows) const;
  /// For a counter without a total that starts again with each epoch.
  void EndEpochAtLast(bool next_has_begun);
  void EndEpochBefore(std::int64_t count);
  void EmitScaled(const Lap& seen, std::int64_t total) const;
  void CloseLap(bool is_held);
  bool IsInterrupted(const Lap& lap) const;
  bool MayHideOtherWork(const Lap& lap) const;
  bool IsLongSilence(const Decimal& seconds) const;
  /// The shortest of those, in units of ten to that power.
  std::int64_t LongSilenceIn(int exponent) const;
  bool IsPause(const Lap& lap) const;
  double UsualPace() const;
  void EmitUnlessPause(const Lap& lap) const;
  void Release();
  void Emit(const Context& context, const Measure& measure) const;

  const ClockSpec& spec_;
  const ReadySeries& series_;
  const RuleOutlet& outlet_;
  bool of_epochs_;

  std::array<Reading, 2> readings_;
  Reading* last_ = nullptr;
  std::int64_t readings_in_pass_ = 0;
  bool has_waited_ = false;  // Whether other lines have come since the counter last moved.
  Lap open_;
  bool had_pause_ = true;        // In the last interval.
  bool stays_in_epoch_ = false;  // Whether any interval has. If none does, a new epoch is no break.
  Lap uninterrupted_;            // Of the current pass, for a `total`.
  std::int64_t stride_ = 0;      // The count of its last interval.
  /// Of a counter without a total, which runs on from one epoch into the next.
  struct {
    std::int64_t first_count = 0;
    std::optional<std::int64_t> start = {};  // Of the current epoch.
    std::int64_t length = 0;                 // Of the one before.
  } epochs_;
  std::int64_t whole_pass_ = 0;  // The count of the latest that the next epoch has followed.
  std::vector<Lap> held_;
  bool held_is_of_pass_ = false;  // Whether the last held lap is of the current pass.
  std::size_t laps_ = 0;
  std::size_t laps_with_repeat_ = 0;
  std::int64_t longest_stride_ = 0;
  boost::circular_buffer<double> usual_paces_;  // Of the latest laps.
  std::int64_t fewest_lines_ = INT64_MAX;
};

}  // namespace batchtime
