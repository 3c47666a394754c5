// Where the time of a log went, from its first timestamp to its last.
//
// StampFinder finds lines and their Cues. The Account gives them a steady time, the Marker makes
// marks of them, the Judge decides the gaps between marks, and the Ledger adds them up.
#pragma once

#include <span>
#include <string>

#include "clock/judge.h"
#include "clock/marker.h"
#include "number/steady_clock.h"

namespace batchtime::clock {

/// One log's account. Its memory is bounded, whatever the log's length.
class Account {
 public:
  Account() = default;
  Account(const Account&) = delete;
  Account& operator=(const Account&) = delete;

  /// The next part of the log, whose first line has the number `first_line`. Both lists are in the
  /// order of their lines.
  void Add(std::span<const StampedLine> lines, std::int64_t first_line,
           std::span<const StepLine> steps);
  /// After the last part.
  const Ledger& Finish();

  /// Whether training was seen to go ahead between timestamps.
  bool has_steps() const { return marker_.training_lines() >= 2; }
  /// Zero before the first.
  std::int64_t last_stamped_line() const { return last_stamped_line_; }

 private:
  /// A line whose timestamp leaps, kept until later lines show whether the log follows it.
  struct Doubtful {
    StampedLine line;
    std::optional<StepLine> step;
    std::string message;
  };

  void AddLine(const StampedLine& line, const StepLine* step);
  void Believe(const StampedLine& line, const StepLine* step);
  void SettleDoubt(bool believed);

  SteadyClock clock_;
  Timestamp latest_;
  std::int64_t believed_ = 0;
  std::int64_t last_stamped_line_ = 0;
  std::vector<Doubtful> doubtful_;
  Marker marker_;
  Ledger ledger_;
  Judge judge_{ledger_};
};

}  // namespace batchtime::clock
