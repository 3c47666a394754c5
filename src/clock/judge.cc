#include "clock/judge.h"

#include <algorithm>

#include "clock/restarts.h"

// docs/wall-clock.md lists the thresholds.
namespace batchtime::clock {
namespace {

using namespace std::chrono_literals;

/// Where nothing tells what is usual: before the first step, or at the first end of an epoch.
constexpr ClockTime kLongestUnexplainedWait = 10min;

bool IsTrainingStretch(Stretch stretch) {
  return stretch.size() > 1 && stretch.front().training && stretch.back().training;
}

ClockTime Undecided(const Gaps& gaps, std::optional<Activity> activity) {
  ClockTime sum{0};
  for (const Gap& gap : gaps) sum += gap.activity == activity ? gap.undecided : ClockTime(0);
  return sum;
}

/// Gives `amount` of the gaps that words call `from` to `to`, the latest first. Returns the rest.
ClockTime Give(Gaps& gaps, std::optional<Activity> from, Activity to, ClockTime amount) {
  std::for_each(gaps.rbegin(), gaps.rend(), [&](Gap& gap) {
    if (gap.activity == from && !gap.enclosed) amount -= gap.Give(to, amount);
  });
  return amount;
}

/// A stall lies in the longest gaps.
void GiveStall(Gaps& gaps, std::optional<Activity> from, ClockTime amount) {
  const auto room = [&](const Gap& gap) {
    return gap.activity == from && !gap.enclosed ? gap.undecided : ClockTime(0);
  };
  // A few rounds take nearly all, and keep the work linear.
  for (int round = 0; round < 16 && amount > ClockTime(0); ++round) {
    Gap& longest = *std::ranges::max_element(gaps, {}, room);
    amount -= longest.Give(Activity::kStall, std::min(amount, room(longest)));
  }
}

void GiveRest(Gaps& gaps, Activity unexplained) {
  for (Gap& gap : gaps) gap.Give(gap.activity.value_or(unexplained));
}

/// The first of the lines of training that come before the first step which a parser reads. Its
/// wording must recur later, since a list of settings may name a loss and an epoch too.
std::optional<std::size_t> FirstProgressLine(Stretch stretch) {
  HashMap<std::uint32_t, std::size_t> first_of_wording;
  for (std::size_t i = 1; i + 1 < stretch.size(); ++i) {
    if (!stretch[i].cues.reports_progress) continue;
    const std::size_t first =
        first_of_wording.try_emplace(stretch[i].cues.first_words, i).first->second;
    if (stretch[i].time - stretch[first].time >= 1s) return first;
  }
  return std::nullopt;
}

}  // namespace

std::int64_t Judge::FirstSteps(const Progress& first) const {
  return first.uncounted ? 1 : std::clamp<std::int64_t>(first.position.batch, 1, habits_.stride);
}

/// From a run's first line to its first step, or to its end if it has none.
void Judge::DecideStartup(Stretch stretch, Gaps& gaps) const {
  const std::size_t end = FirstProgressLine(stretch).value_or(gaps.size());
  for (std::size_t i = end; i < gaps.size(); ++i)
    gaps[i].Give(gaps[i].activity.value_or(Activity::kTrain));
  // Start-up talks of test sets and checkpoints, so here only steps and results prove evaluation.
  for (std::size_t i = 0; i < end; ++i) {
    const Mark& from = stretch[i];
    const bool announced = from.cues.after == Activity::kEval && gaps[i].enclosed;
    if (gaps[i].activity != Activity::kEval || !(from.evaluates || announced))
      gaps[i] = {gaps[i].length};
  }
  if (end < gaps.size()) {
    gaps[end - 1].Give(Activity::kTrain, gaps[end].times[Activity::kTrain]);
  } else if (const std::optional<Progress>& first = stretch.back().training) {
    const ClockTime training =
        first->unstamped ? ClockTime::max() : habits_.TimeOf(FirstSteps(*first));
    if (!gaps.back().activity) gaps.back().Give(Activity::kTrain, training);
    const auto begins = std::find_if(stretch.rbegin(), stretch.rend(),
                                     [](const Mark& mark) { return mark.cues.begins_training; });
    // Once training has been announced, a long silence is a hang.
    for (auto i = begins.base() - stretch.begin(); i > 0 && i <= std::ssize(gaps); ++i) {
      Gap& gap = gaps[i - 1];
      if (!gap.activity && gap.undecided > kLongestUnexplainedWait &&
          gap.undecided / kStallFactor > training)
        gap.Give(Activity::kStall);
    }
  }
  GiveRest(gaps, Activity::kStartup);
}

/// Between two lines of training.
void Judge::DecideTraining(Stretch stretch, Gaps& gaps) const {
  if (stretch.back().training->unstamped) {
    gaps.back().Give(Activity::kTrain);
    return GiveRest(gaps, Activity::kTrain);
  }
  const StepRange steps = habits_.StepsIn(stretch);
  const ClockTime expected = habits_.TimeOf(steps.likely());

  // The steps lie where no word claims the time, or else next to a line of training.
  ClockTime missing = Give(gaps, std::nullopt, Activity::kTrain, expected);
  for (Gap* gap : {&gaps.back(), &gaps.front()})
    missing -= gap->enclosed ? ClockTime(0) : gap->Give(Activity::kTrain, missing);
  missing = Give(gaps, Activity::kEval, Activity::kTrain, missing);
  Give(gaps, Activity::kCheckpoint, Activity::kTrain, missing);

  const ClockTime variation =
      std::max(kShortestStall, (kStallFactor - 1) * habits_.TimeOf(steps.most));
  if (const ClockTime evaluated = Undecided(gaps, Activity::kEval);
      habits_.evaluation &&
      evaluated > std::max<ClockTime>(variation, 1min) + kStallFactor * *habits_.evaluation) {
    GiveStall(gaps, Activity::kEval, evaluated - *habits_.evaluation);
  }
  const ClockTime excess = Undecided(gaps, std::nullopt);
  if (excess <= variation || !habits_.pace) return GiveRest(gaps, Activity::kTrain);
  if (!habits_.IsBreak(stretch, gaps)) {
    GiveStall(gaps, std::nullopt, excess);
  } else if (excess > variation + (habits_.pause ? kStallFactor * *habits_.pause
                                                 : kLongestUnexplainedWait)) {
    GiveStall(gaps, std::nullopt, excess - habits_.pause.value_or(0s));
  }
  GiveRest(gaps, Activity::kOther);
}

/// From a run's last step to its last line. The epoch may have had a few more steps.
void Judge::DecideEnd(Stretch stretch, Gaps& gaps) const {
  const StepRange left = habits_.StepsLeftAfter(stretch.front());
  Gap& first = gaps.front();
  if (!first.enclosed)
    first.Give(Activity::kTrain, habits_.TimeOf(first.activity ? left.likely() : left.most));
  for (std::size_t i = 0; i < gaps.size(); ++i) {
    if (!gaps[i].activity && stretch[i + 1].cues.reports_progress) gaps[i].Give(Activity::kTrain);
  }
  GiveRest(gaps, Activity::kOther);
}

/// Where there are no steps to go by. Start-up lasts until a line reports something. In a log that
/// has steps elsewhere it is all the time before that; otherwise the lines must say so.
void Judge::DecideByWords(Stretch stretch, Gaps& gaps) {
  for (std::size_t i = 0; i < gaps.size(); ++i) {
    Gap& gap = gaps[i];
    const Cues& from = stretch[i].cues;
    const Cues& to = stretch[i + 1].cues;
    const bool reports = to.reports_loss || (to.before && to.reports_score);
    starting_ &= !stretch[i].evaluates && !reports && (trains_ || !from.begins_training);
    if (gap.enclosed) continue;
    const bool sets_up = from.sets_up || (to.sets_up && gap.length < kLongestUnexplainedWait);
    if (starting_ && (trains_ || sets_up)) {
      gap.Give(Activity::kStartup);
    } else if (TellsOfTraining(from) && !gap.activity &&
               (to.counts || to.after || to.reports_loss)) {
      gap.Give(Activity::kTrain);
      starting_ = false;
    } else if (!from.after && !stretch[i].evaluates && !from.reports_loss &&
               !(trains_ && from.reports_score)) {
      // With no pace to go by, nothing tells how much of the time before a result was training. But
      // where other runs print their steps, one that prints only scores does not train.
      gap.Give(Activity::kOther);
    }
  }
  GiveRest(gaps, Activity::kOther);
}

void Judge::NoteFirstStep(const Progress& first) {
  const Position& at = first.position;
  if (!first_epoch_) first_epoch_ = std::min<std::int64_t>(at.epoch, 1);
  const bool in_first_epoch = at.epoch <= *first_epoch_ || counts_across_epochs_;
  if (first.uncounted || (in_first_epoch && at.batch <= habits_.stride)) {
    lost_work_.StartOver();
  } else {
    lost_work_.ResumeFrom({at.epoch, at.batch - FirstSteps(first)});
  }
}

void Judge::BookPart(const Part& part) {
  const Stretch stretch = part.marks;
  const std::optional<Progress>& last = stretch.back().training;
  if (part.follows_restart) {
    const Mark& before = *(stretch.data() - 1);
    // If no step of the log has a timestamp, the run before may have trained for any part of this.
    const bool unknown = stretch.front().follows_unstamped_steps && !habits_.pace;
    Times between;
    between[unknown ? Activity::kOther : Activity::kDown] = stretch.front().time - before.time;
    ledger_.Book(before, between);
    starting_ = true;
  }
  const bool first_step = starting_ && last;
  counts_across_epochs_ |= last && !first_step && last->turn == Progress::Turn::kNewEpoch;
  if (first_step) NoteFirstStep(*last);
  if (last && !first_step && last->turn == Progress::Turn::kBack && stretch.size() > 1)
    lost_work_.StartOver();
  starting_ &= !last;
  if (stretch.size() < 2) return;

  Gaps gaps = GapsOf(stretch);
  if (IsTrainingStretch(stretch)) {
    DecideTraining(stretch, gaps);
  } else if (first_step) {
    DecideStartup(stretch, gaps);
  } else if (stretch.front().training) {
    DecideEnd(stretch, gaps);
  } else {
    DecideByWords(stretch, gaps);
  }
  ClockTime training{0};
  for (std::size_t i = 0; i < gaps.size(); ++i) {
    ledger_.Book(stretch[i], gaps[i].times);
    training += gaps[i].times[Activity::kTrain];
  }
  if (last) {
    const std::int64_t steps = last->counts_on() && !first_step ? last->steps : FirstSteps(*last);
    lost_work_.Trained(
        {last->position, steps, stretch.front().time, stretch.back().time, training});
  }
}

std::vector<Judge::Part> Judge::SplitIntoParts(std::span<const Mark> marks, bool has_opening) {
  std::vector<Stretch> stretches;
  for (std::size_t begin = 0, end = 1; end < marks.size(); ++end) {
    if (!marks[end].training && end + 1 < marks.size()) continue;
    stretches.push_back(marks.subspan(begin, end - begin + 1));
    begin = end;
  }
  std::vector<Stretch> training;
  std::ranges::copy_if(stretches, std::back_inserter(training), IsTrainingStretch);
  habits_.Learn(training);

  std::vector<Part> parts;
  if (starting_ && marks.front().training) parts.push_back({marks.first(1), false});
  for (const Stretch stretch : stretches) {
    std::size_t begin = 0;
    for (const std::size_t start : FindRestarts(stretch, {habits_, has_opening, last_fall_})) {
      parts.push_back({stretch.subspan(begin, start - begin), begin > 0});
      begin = start;
    }
    parts.push_back({stretch.subspan(begin), begin > 0});
    if (begin == 0 && IsTrainingStretch(stretch) && !stretch.back().training->counts_on())
      last_fall_ = stretch.front().training->position.batch;
  }
  return parts;
}

void Judge::Book(std::span<const Mark> marks, bool has_opening) {
  if (marks.empty()) return;
  trains_ |= std::ranges::any_of(marks, [](const Mark& mark) { return mark.training.has_value(); });
  const std::vector<Part> parts = SplitIntoParts(marks, has_opening);
  const Habits of_all_runs = habits_;
  for (auto first = parts.begin(); first != parts.end();) {
    const auto end =
        std::find_if(first + 1, parts.end(), [](const Part& part) { return part.follows_restart; });
    // Each run is held to its own pace, as it may be on other hardware.
    if (end - first != std::ssize(parts)) {
      std::vector<Stretch> own;
      for (const Part& part : std::span(first, end)) {
        if (IsTrainingStretch(part.marks)) own.push_back(part.marks);
      }
      habits_ = of_all_runs;
      habits_.Learn(own);
    }
    for (; first != end; ++first) BookPart(*first);
  }
}

}  // namespace batchtime::clock
