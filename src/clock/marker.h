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
  /// Steps on lines without a timestamp. They count at the next line that has one.
  void AddUnstamped(const StepLine& step);
  /// The words of a line without a timestamp, which follows the last mark closely.
  void AddUnstamped(const Cues& cues);
  /// `step` is null for a line that is none.
  void Add(ClockTime time, const StampedLine& line, const StepLine* step);

  /// Whoever has judged marks erases them, but for the last.
  std::vector<Mark>& marks() { return marks_; }
  /// The lines on which training was seen to go ahead.
  std::int64_t training_lines() const { return training_lines_; }
  /// Whether the log's first lines are those of a start. A log that only ever repeats a few lines
  /// has no opening.
  bool has_opening() const;

 private:
  void PreferParser();
  bool Follows(const StepLine& step);
  std::optional<Progress> Advance(const StepLine& step);
  void TakeStep(const StepLine& step, Mark& mark);
  void TakeUnstampedSteps(const StepLine* own, Mark& mark);
  void TakeUncounted(Mark& mark);
  bool OpensAnotherRun(const Mark& mark) const;
  void CompareWithOpening(Mark& mark);
  void MergeLatest();

  std::vector<Mark> marks_;
  std::int64_t training_lines_ = 0;

  bool parser_counts_ = false;           // Until then, steps are guessed from their words.
  std::optional<std::uint32_t> stream_;  // The one that is followed.
  std::uint32_t streams_ = 0;
  std::int64_t others_in_a_row_ = 0;
  std::optional<Position> position_;
  std::optional<StepLine> unstamped_;  // The latest since the last mark.
  bool unstamped_fell_ = false;        // Their counter started over.
  std::optional<Activity> unstamped_activity_;
  // Of the last line of training.
  Cues step_cues_;
  ClockTime step_time_{0};
  ClockTime step_length_{0};
  std::int64_t stride_ = 1;

  std::vector<std::uint32_t> opening_;  // The `first_words` of its lines.
  bool opening_is_over_ = false;
  bool opening_sets_up_ = false;

  // For a log without a counter.
  std::vector<std::uint32_t> loss_wordings_;
  std::uint32_t counted_wording_ = 0;  // The one of them that stands for a step.
  int other_losses_in_a_row_ = 0;
};

}  // namespace batchtime::clock
