#include "clock/stretch.h"

#include <algorithm>

namespace batchtime::clock {
namespace {

/// Labels the gaps from a line that announces the activity to the last that reports it, whatever
/// is printed in between.
void Enclose(Stretch stretch, Activity activity, Gaps& gaps) {
  const Activity rival = activity == Activity::kEval ? Activity::kCheckpoint : Activity::kEval;
  std::optional<std::size_t> opened;
  for (std::size_t i = 0; i < stretch.size(); ++i) {
    const Mark& mark = stretch[i];
    if (opened && mark.cues.before == activity) {
      for (; *opened < i; ++*opened) {
        gaps[*opened].activity = activity;
        gaps[*opened].enclosed = true;
      }
      if (activity == Activity::kCheckpoint || mark.cues.reports_score) opened.reset();
    }
    if (mark.cues.after == rival || TellsOfTraining(mark.cues)) opened.reset();
    const bool opens =
        mark.cues.after == activity || (mark.evaluates && activity == Activity::kEval);
    if (opens && !opened) opened = i;
  }
}

/// Some frameworks announce a checkpoint, and then evaluate without a word until it is nearly over.
bool EvaluatesAfterSaving(Stretch stretch, std::size_t saving) {
  const Mark& next = stretch[saving + 1];
  const ClockTime length = next.time - stretch[saving].time;
  const ClockTime following =
      saving + 2 < stretch.size() ? stretch[saving + 2].time - next.time : ClockTime(0);
  if (next.evaluates) return length <= 2 * following;
  if (next.cues.before) return next.cues.before == Activity::kEval;
  return next.cues.after == Activity::kEval && length > std::chrono::seconds(30) &&
         length > 2 * following;
}

}  // namespace

Gaps GapsOf(Stretch stretch) {
  Gaps gaps;
  bool evaluating = false;  // It was announced, and nothing else has been since.
  for (std::size_t i = 0; i + 1 < stretch.size(); ++i) {
    const Cues& from = stretch[i].cues;
    const Mark& to = stretch[i + 1];
    Gap& gap = gaps.emplace_back(Gap{to.time - stretch[i].time});
    if (from.after || from.before || from.begins_training || from.counts)
      evaluating = from.after == Activity::kEval;
    gap.activity = from.after ? from.after : to.cues.before;
    if (evaluating || (from.after == Activity::kCheckpoint && EvaluatesAfterSaving(stretch, i)) ||
        (!gap.activity && stretch[i].evaluates && !to.training)) {
      gap.activity = Activity::kEval;
    }
  }
  if (gaps.size() > 1) {
    Enclose(stretch, Activity::kEval, gaps);
    Enclose(stretch, Activity::kCheckpoint, gaps);
  }
  return gaps;
}

}  // namespace batchtime::clock
