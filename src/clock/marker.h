// Turns timestamped lines and steps into marks.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "clock/mark.h"
#include "clock/stamped_line.h"
#include "extract/step_line.h"

namespace batchtime::clock {

/// Follows the step counter of one rank, and drops the marks that lie too close to tell anything.
class Marker {
 public:
  /// A step on a line without a timestamp. It counts at the next line that has one.
  void AddUnstamped(const StepLine& step);
  /// The words of a line without a timestamp, which follows the last mark closely.
  void AddUnstamped(const Cues& cues);
  /// `step` is null for a line that is none.
  void Add(ClockTime time, const StampedLine& line, const StepLine* step);

  /// Whoever has judged marks erases them, but for the last.
  std::vector<Mark>& marks() { return marks_; }
  /// The lines on which training was seen to go ahead.
  std::int64_t training_lines() const { return training_lines_; }
  /// Whether the log opens with several kinds of line before its first step.
  bool has_long_opening() const { return opening_.size() > 1; }

 private:
  void PreferParser();
  bool Follows(const StepLine& step);
  std::optional<Progress> Advance(const StepLine& step);
  void TakeStep(const StepLine& step, Mark& mark);
  void TakeUncounted(Mark& mark);
  void CompareWithOpening(Mark& mark);
  void MergeLatest();

  std::vector<Mark> marks_;
  std::int64_t training_lines_ = 0;

  bool parser_counts_ = false;           // Until then, steps are guessed from their words.
  std::optional<std::uint32_t> stream_;  // The one that is followed.
  std::uint32_t streams_ = 0;
  std::int64_t others_in_a_row_ = 0;
  std::optional<Position> position_;
  std::optional<StepLine> unstamped_;
  std::optional<Activity> unstamped_activity_;
  // Of the last line of training.
  Cues step_cues_;
  ClockTime step_time_{0};
  ClockTime step_length_{0};
  std::int64_t stride_ = 1;

  std::vector<std::uint32_t> opening_;  // Wordings.
  bool opening_is_over_ = false;
  bool opening_sets_up_ = false;
  std::vector<std::uint32_t> loss_wordings_;
};

}  // namespace batchtime::clock
