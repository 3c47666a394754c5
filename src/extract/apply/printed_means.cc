#include "extract/apply/printed_means.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace batchtime {
namespace {

constexpr Problem kLostLines{"lost_lines", ""};
constexpr Problem kLateStart{"late_start",
                             "The job was resumed there, or the log's start is lost."};

}  // namespace

void PrintedMeans::StartStretch(const MeanSpec& spec, std::int64_t first) {
  const std::int64_t batch = *scopes_.context().batch;
  numbering_ = scopes_.numbering();
  first_ = std::min(first, batch);
  // Some logs count on through the epochs.
  if (numbering_->stretches() == stretch_ + 1 && stretch_ > 0 && batch > batch_)
    first_ = std::max(first_, batch_ + 1);
  stretch_ = numbering_->stretches();
  first_line_ = outlet_.place.line;
  batch_ = batch;
  gap_ = batch - first_ + 1;
  is_first_ = true;
  is_sure_ = gap_ == 1;
  if (!spec.across_epochs || stretch_ == 1) window_.Restart();
}

void PrintedMeans::Advance(std::int64_t batch) {
  const std::int64_t gap = batch - batch_;
  Release(gap);
  if (!is_first_ || interval_ == 0) steady_ = std::exchange(interval_, gap_) == gap_;
  batch_ = batch;
  gap_ = gap;
  is_first_ = false;
  is_sure_ = gap < 2 * interval_ || gap % interval_ != 0;
}

void PrintedMeans::Add(const MeanSpec& spec, MeanLine& line) {
  const std::int64_t batch = *scopes_.context().batch;
  const bool running = spec.over == MeanSpec::Over::kStart;
  if (batch > batch_) Advance(batch);
  line.context.CopyFrom(scopes_.context());
  if (batch < batch_) {
    // It came late. The line after it has covered its batches, unless that one still waits.
    if (running || waiting_.empty() || is_first_) return;
    gap_ = batch_ - batch;
    return Emit(spec, line, gap_, false);
  }
  // A running mean holds the batches of lost lines too.
  if (is_sure_ || (running && !is_first_)) {
    Emit(spec, line, gap_, false);
  } else {
    waiting_.push_back({KeptMeanLine(line), &spec});
  }
}

std::size_t PrintedMeans::AddSteady(const MeanSpec& spec, const MeanLine& line, MeanRows rows) {
  batch_ += gap_;
  Emit(spec, line, gap_, false);
  if (line.means.empty() || rows.count == 0) return 0;
  std::size_t further = 0;
  if (spec.over == MeanSpec::Over::kStart) {
    further = running_.CountTooSoon(rows, batch_ - first_ + 1, gap_);
  } else if (spec.over == MeanSpec::Over::kWindow) {
    further = window_.CutAlike(line, rows, check_);
  }
  batch_ += static_cast<std::int64_t>(further) * gap_;
  return further;
}

void PrintedMeans::Release(std::int64_t next_gap) {
  if (waiting_.empty()) return;
  is_first_ ? ReleaseFirst(std::max(next_gap, interval_)) : ReleaseAfterGap(next_gap);
  waiting_.clear();
}

void PrintedMeans::ReleaseFirst(std::int64_t interval) {
  constexpr std::int64_t kLongestUsualInterval = 100;
  const Waiting& front = waiting_.front();
  std::int64_t span = interval > 0 ? std::min(gap_, std::max(interval, front.line.window)) : gap_;
  if (front.spec->over == MeanSpec::Over::kStart) {
    if (stretch_ > 1 || gap_ <= 2 * span) span = gap_;
    if (span < gap_) {
      first_ = batch_ - span + 1;
      outlet_.diagnostics.Add(
          kLateStart, {outlet_.place.source, front.line.number},
          fmt::format("the log begins at batch {}, so the ones before {} do not count", batch_,
                      first_));
    }
  }
  const bool guessed = span < gap_ || (interval == 0 && span > kLongestUsualInterval);
  numbering_->Cover(batch_, gap_ = span);
  scopes_.Renumber();
  for (Waiting& waiting : waiting_) {
    waiting.line.context.ordinal = numbering_->OrdinalOf(batch_);
    Emit(*waiting.spec, waiting.line, span, guessed);
  }
}

/// A long gap is a new interval, unless the log then returns to the old one.
void PrintedMeans::ReleaseAfterGap(std::int64_t next_gap) {
  // One line right after another says little: many logs print a stretch's first or last batch too.
  const bool returns = next_gap == interval_ && (steady_ || interval_ > 1);
  const bool keeps_pace =
      steady_ &&
      (next_gap == 0 || (interval_ > 1 && next_gap != gap_ && next_gap % interval_ == 0));
  const bool lost = gap_ > interval_ && (returns || keeps_pace);
  if (lost) {
    outlet_.diagnostics.Add(kLostLines, {outlet_.place.source, waiting_.front().line.number},
                            fmt::format("no line covers batches {} to {}, so they do not count",
                                        batch_ - gap_ + 1, batch_ - interval_));
    gap_ = interval_;
  }
  for (const Waiting& waiting : waiting_) Emit(*waiting.spec, waiting.line, gap_, lost);
}

void PrintedMeans::Emit(const MeanSpec& spec, const MeanLine& line, std::int64_t span,
                        bool guessed) {
  if (spec.over == MeanSpec::Over::kStart)
    return running_.Add(line, *line.context.batch - first_ + 1);
  if (spec.over == MeanSpec::Over::kWindow) {
    if (line.means.empty()) return;
    // The evidence is also of the batches that do not count.
    if (guessed) check_.Flush();
    return check_.Add(line, window_.Cut(line, span, guessed, check_));
  }
  for (const PrintedMean& printed : line.means) {
    if (printed.series != nullptr && printed.mean != nullptr)
      outlet_.block().Add(line.context, *printed.series,
                          {*printed.mean * Decimal(span), span, span, line.number, guessed});
  }
}

void PrintedMeans::AddStated(const Evidence& total) {
  if (numbering_ == nullptr || numbering_ != scopes_.numbering()) return;
  Release(0);
  check_.AddStated(total);
}

void PrintedMeans::Flush() {
  Release(0);
  running_.Flush();
  check_.Flush();
  // The last line of an epoch often comes early, and says nothing of the usual interval.
  if (!is_first_ && !steady_) interval_ = std::max(interval_, gap_);
  numbering_ = nullptr;
}

}  // namespace batchtime
