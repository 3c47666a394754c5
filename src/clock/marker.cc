#include "clock/marker.h"

#include <algorithm>
#include <utility>

namespace batchtime::clock {
namespace {

using namespace std::chrono_literals;
using Turn = Progress::Turn;

constexpr std::size_t kOpeningLines = 6;
constexpr std::size_t kLossWordingsKept = 8;
/// Another rank or kind of line takes over after so many lines without the followed one.
constexpr int kLinesToTakeOver = 20;
/// Marks closer than this merge, which also gives a pace where timestamps have whole seconds.
constexpr ClockTime kGrain = 1s;

/// A step's line announces no other activity, whatever its words are. What shows it as training is
/// kept, since a better counter may yet take over.
void Mute(Mark& mark) {
  const Cues cues = std::exchange(mark.cues, {.wording = mark.cues.wording});
  if (!mark.training) return;
  mark.cues.first_words = cues.first_words;
  mark.cues.reports_loss = cues.reports_loss;
  mark.cues.reports_progress = cues.reports_progress;
}

bool SaysNothing(const Mark& mark) {
  return !mark.cues.before && !mark.cues.after && !mark.cues.resumes &&
         !mark.cues.begins_training && mark.like_opening_line == 0 && !mark.evaluates;
}

bool GoesAhead(const Mark& mark) {
  return mark.training && mark.training->turn == Turn::kAhead && SaysNothing(mark);
}

/// For a log whose steps no parser reads.
StepLine GuessedStep(const StampedLine& line) {
  const auto number_at = [&](std::size_t at) {
    const std::string_view rest = line.message.substr(std::min(at, line.message.size()), 15);
    const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789,"));
    const Numeral grouped = ReadCount(digits);
    return grouped.ok() && grouped.value.exponent() == 0
               ? grouped.value.ToInteger()
               : ParseInteger(rest.substr(0, rest.find_first_not_of(kDigits)));
  };
  const Cues& cues = line.cues;
  return {line.number, number_at(cues.step_at).value_or(0),
          cues.epoch_at == 0 ? std::nullopt : number_at(cues.epoch_at)};
}

}  // namespace

/// Forgets what only looked like steps.
void Marker::PreferParser() {
  if (std::exchange(parser_counts_, true)) return;
  position_.reset();
  stream_.reset();
}

/// Another rank or parser takes over only once the followed one has fallen silent.
bool Marker::Follows(const StepLine& step) {
  streams_ = std::max(streams_, step.stream + 1);
  if (stream_ && stream_ != step.stream &&
      ++others_in_a_row_ <= kLinesToTakeOver * std::int64_t{streams_})
    return false;
  stream_ = step.stream;
  others_in_a_row_ = 0;
  return true;
}

std::optional<Progress> Marker::Advance(const StepLine& step) {
  const Position now{step.epoch.value_or(position_ ? position_->epoch : 0), step.batch};
  if (now == position_) return std::nullopt;
  if (!position_) {
    for (Mark& mark : marks_) mark.training.reset();  // Lines that only looked like steps.
    training_lines_ = 0;
  }
  Progress progress{now};
  const std::optional<Position> before = std::exchange(position_, now);
  if (!before || now < *before) return progress;
  if (now.batch <= before->batch) {
    progress.turn = Turn::kWrap;
  } else {
    progress.turn = now.epoch == before->epoch ? Turn::kAhead : Turn::kNewEpoch;
    progress.steps = progress.stride = now.batch - before->batch;
  }
  return progress;
}

void Marker::AddUnstamped(const StepLine& step) {
  if (step.evaluates) {
    unstamped_activity_ = Activity::kEval;
    return;
  }
  PreferParser();
  std::int64_t passed = 0;
  while (passed <= step.followers && !Follows(step)) ++passed;
  if (passed > step.followers) return;
  unstamped_fell_ |= position_ && step.batch + passed * step.stride < position_->batch;
  unstamped_ = step.Last();
}

void Marker::AddUnstamped(const Cues& cues) {
  if (marks_.empty()) return;
  // After a line that says nothing itself, this may be the rest of its message.
  Mark& last = marks_.back();
  if (cues.reports_score && !last.training && !last.cues.counts && SaysNothing(last)) {
    last.cues.before = cues.before;
  } else if (unstamped_activity_ != Activity::kEval) {
    unstamped_activity_ = cues.before ? cues.before : cues.after;
  }
}

void Marker::TakeStep(const StepLine& step, Mark& mark) {
  // A parser may take a line of evaluation for training, if only the words tell them apart.
  const Cues& cues = mark.cues;
  const bool differs = position_ && cues.wording != step_cues_.wording;
  const bool names_evaluation =
      (cues.before == Activity::kEval || cues.after == Activity::kEval) && !cues.reports_loss;
  if (step.evaluates ||
      (differs && names_evaluation && step_cues_.reports_loss && !step_cues_.before)) {
    mark.evaluates = step.evaluates || cues.before;
    if (mark.evaluates) mark.cues = {.wording = cues.wording, .before = Activity::kEval};
    return;
  }
  if (Follows(step)) {
    mark.training = Advance(step);
    // A counter that is rounded, or that stays put while steps are skipped, hides steps.
    const bool hides_steps =
        !differs && mark.time - step_time_ >= std::max(kGrain * 10, step_length_ / 2);
    if (!mark.training && hides_steps) mark.training = {*position_, Turn::kAhead, stride_, stride_};
  }
  if (mark.training) {
    step_cues_ = cues;
    step_length_ = mark.time - std::exchange(step_time_, mark.time);
    if (mark.training->counts_on()) stride_ = mark.training->stride;
  }
  if (mark.training || !differs) Mute(mark);
}

/// `own` is the step on the mark's own line, or null.
void Marker::TakeUnstampedSteps(const StepLine* own, Mark& mark) {
  if (own == nullptr && OpensAnotherRun(mark)) {
    mark.follows_unstamped_steps = true;
    opening_is_over_ = true;
  } else if (!mark.training && (own == nullptr || own->stream != stream_)) {
    mark.training = Advance(*unstamped_);
    // A progress bar for each epoch ends on the same number every time.
    if (!mark.training && unstamped_fell_) mark.training = {*position_, Turn::kWrap};
    if (mark.training) mark.training->unstamped = own == nullptr;
  } else if (mark.training && mark.training->counts_on()) {
    mark.training->stride = std::clamp<std::int64_t>(
        mark.training->position.batch - unstamped_->batch, 1, mark.training->steps);
  }
}

/// Whether the log's first line comes again, after steps without timestamps. Then the time before
/// it is not theirs alone.
bool Marker::OpensAnotherRun(const Mark& mark) const {
  return opening_.size() > 1 && mark.cues.first_words == opening_.front() &&
         (opening_sets_up_ || mark.line - unstamped_->line >= kFewestStartupLines);
}

/// Where the log has no counter, a line with a loss is a step once its wording has recurred. A
/// step may print several losses, so a second wording counts only when the next step is due.
void Marker::TakeUncounted(Mark& mark) {
  const auto count = [&](Mark& step) {
    step.training = {
        {0, training_lines_}, training_lines_ == 0 ? Turn::kBack : Turn::kAhead, 1, 1, true};
    // Another wording may be that of the next run, and the time before it is then no step's.
    const ClockTime length = step.time - std::exchange(step_time_, step.time);
    step_length_ = step.cues.wording == counted_wording_ ? length : std::min(length, step_length_);
    Mute(step);
  };
  const std::uint32_t wording = mark.cues.wording;
  if (!Contains(loss_wordings_, wording)) {
    if (loss_wordings_.size() == kLossWordingsKept) loss_wordings_.erase(loss_wordings_.begin());
    return loss_wordings_.push_back(wording);
  }
  if (training_lines_ == 0 || wording == counted_wording_ ||
      ++other_losses_in_a_row_ > kLinesToTakeOver) {
    counted_wording_ = wording;
    other_losses_in_a_row_ = 0;
  } else if (mark.time - step_time_ <= step_length_ * 3 / 4) {
    return;
  }
  if (training_lines_ == 0) {
    const auto first = std::find_if(marks_.rbegin() + 1, marks_.rend(), [&](const Mark& other) {
      return other.cues.wording == wording;
    });
    if (first != marks_.rend()) {
      if (mark.time - first->time < 10ms) return;  // A list of settings.
      count(*first);
      ++training_lines_;
    }
  }
  count(mark);
}

bool Marker::has_opening() const {
  return opening_is_over_ || opening_sets_up_ || opening_.size() == kOpeningLines;
}

void Marker::CompareWithOpening(Mark& mark) {
  const Cues& cues = mark.cues;
  opening_is_over_ |= mark.training || mark.evaluates || cues.reports_loss;
  const bool may_recur_in_run = mark.training || mark.evaluates || cues.reports_loss ||
                                (cues.counts && !cues.sets_up) || cues.before ||
                                cues.first_words == 0;
  if (may_recur_in_run) return;
  const auto same = std::ranges::find(opening_, cues.first_words);
  if (same != opening_.end()) {
    mark.like_opening_line = static_cast<std::uint8_t>(same - opening_.begin() + 1);
  } else if (!opening_is_over_ && opening_.size() < kOpeningLines) {
    opening_.push_back(cues.first_words);
    opening_sets_up_ |= cues.sets_up;
  }
}

/// Drops the last mark but one, if the gaps on its two sides are short and of one activity.
void Marker::MergeLatest() {
  while (marks_.size() >= 3) {
    const Mark& before = marks_.end()[-3];
    Mark& middle = marks_.end()[-2];
    Mark& last = marks_.back();
    if (middle.time - before.time >= kGrain || last.time - middle.time >= 2 * kGrain) return;
    const bool all_evaluate = before.evaluates && middle.evaluates && last.evaluates;
    const bool all_train = before.training && GoesAhead(middle) && GoesAhead(last);
    const bool idle = !middle.training && SaysNothing(middle) && !middle.cues.reports_loss &&
                      !last.cues.before && last.like_opening_line == 0 && !last.cues.resumes;
    if (!all_evaluate && (before.cues.after || !(all_train || idle))) return;
    if (all_train) last.training->steps += middle.training->steps;
    middle = last;
    marks_.pop_back();
  }
}

void Marker::Add(ClockTime time, const StampedLine& line, const StepLine* step) {
  Mark& mark = marks_.emplace_back();
  mark.time = time;
  mark.line = line.number;
  mark.stamp = line.stamp;
  mark.cues = line.cues;
  mark.text_size =
      static_cast<std::uint8_t>(line.message.copy(mark.text_bytes.data(), Mark::kKeptText));

  if (step != nullptr) {
    if (!step->evaluates) PreferParser();
    TakeStep(*step, mark);
  } else if (!parser_counts_ && line.cues.step_at != 0) {
    TakeStep(GuessedStep(line), mark);
  }
  if (unstamped_) TakeUnstampedSteps(step, mark);
  if (!position_ && !unstamped_ && mark.cues.reports_loss) TakeUncounted(mark);
  training_lines_ += mark.training ? 1 : 0;
  CompareWithOpening(mark);
  if (unstamped_activity_ && !unstamped_ && !mark.cues.before && mark.like_opening_line == 0)
    mark.cues.before = unstamped_activity_;
  unstamped_.reset();
  unstamped_fell_ = false;
  unstamped_activity_.reset();
  MergeLatest();
}

}  // namespace batchtime::clock
