#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "extract/apply/running_mean.h"
#include "extract/apply/scopes.h"
#include "extract/apply/sliding_window.h"

// Printed means, weighted by the batches that they cover.
//
// Invariant: a mean stands only for batches that the log vouches for. Those are the ones since the
// line before, unless lines were lost in between; and for a run's first line, all from the first
// batch on only if the log could have begun there. Where that shows only at the next line, the
// mean waits for it.

namespace batchtime {

/// The means of one series in one phase of a stream.
class PrintedMeans {
 public:
  PrintedMeans(Scopes& scopes, const RuleOutlet& outlet)
      : scopes_(scopes), outlet_(outlet), running_(outlet), check_(outlet) {}

  /// Before a line is added while it follows no numbering. `first` is the number of a stretch's
  /// first batch.
  void StartStretch(const MeanSpec& spec, std::int64_t first);
  /// A line of the scopes' current batch. It gets its context here, since settling the one before
  /// may renumber the batches.
  void Add(const MeanSpec& spec, MeanLine& line);
  /// Whether each further line that is `stride` batches on covers just those. AddSteady may then
  /// take the place of Add, for a line that has its context.
  bool IsSteadyAt(std::int64_t stride) const {
    return steady_ && !is_first_ && interval_ == stride && gap_ == stride && waiting_.empty() &&
           scopes_.context().batch == batch_;
  }
  /// Returns how many of the `rows` after it have been added too.
  std::size_t AddSteady(const MeanSpec& spec, const MeanLine& line, MeanRows rows);
  /// The log states the time of the stretch that these means are of.
  void AddStated(const Evidence& total);

  /// The numbering whose current stretch it follows, if any.
  const BatchNumbering* numbering() const { return numbering_; }
  /// Where it began to follow that stretch.
  std::int64_t first_line() const { return first_line_; }
  /// At the end of that stretch: emits what is held back.
  void Flush();

 private:
  struct Waiting : KeptMeanLine {
    const MeanSpec* spec;
  };

  void Advance(std::int64_t batch);
  /// Settles what the waiting lines cover. `next_gap` is zero where no line follows.
  void Release(std::int64_t next_gap);
  void ReleaseFirst(std::int64_t interval);
  void ReleaseAfterGap(std::int64_t next_gap);
  void Emit(const MeanSpec& spec, const MeanLine& line, std::int64_t span, bool guessed);

  Scopes& scopes_;
  const RuleOutlet& outlet_;
  RunningMean running_;
  SlidingWindow window_;
  MeanCheck check_;

  BatchNumbering* numbering_ = nullptr;
  std::int64_t stretch_ = 0;
  std::int64_t first_line_ = 0;
  std::int64_t first_ = 0;  // The batch that means since the start begin at.
  std::int64_t batch_ = 0;  // Of the latest line.
  std::int64_t gap_ = 0;    // The most batches that it can cover.
  bool is_first_ = false;   // Of its stretch.
  bool is_sure_ = false;    // That it covers them all.

  std::int64_t interval_ = 0;  // Between the two lines before it, in any stretch.
  bool steady_ = false;        // The interval before that was the same.
  std::vector<Waiting> waiting_;
};

}  // namespace batchtime
