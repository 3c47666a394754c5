#include "clock/restarts.h"

#include <algorithm>

namespace batchtime::clock {
namespace {

using namespace std::chrono_literals;

/// No process dies and starts again in less.
constexpr ClockTime kQuickestRestart = 1s;
/// Ranks print the opening lines within this time of each other.
constexpr ClockTime kRanksStartWithin = 60s;
// The silence that makes a restart of a counter that falls, where no word says so.
constexpr ClockTime kSilenceWithinCount = 10s;
constexpr ClockTime kSilenceAtFirstBatch = 10min;

ClockTime GapBefore(Stretch stretch, std::size_t mark) {
  return stretch[mark].time - stretch[mark - 1].time;
}

/// The mark after the longest gap, among those up to `last`. A run's last evaluation may hold a
/// longer one than its end, so a fair gap after the last result is preferred.
std::size_t AfterLongestGap(Stretch stretch, std::size_t last) {
  std::size_t longest = last;
  for (std::size_t i = last; i >= 1; --i) {
    if (stretch[i].cues.before && GapBefore(stretch, longest) >= kSilenceWithinCount) break;
    if (GapBefore(stretch, i) >= GapBefore(stretch, longest)) longest = i;
  }
  return longest;
}

/// Whether these marks, up to a first step, look like a process that sets itself up.
bool LooksLikeStartup(Stretch marks) {
  return marks.back().line - marks.front().line >= kFewestStartupLines &&
         std::ranges::any_of(
             marks,
             [](const Mark& mark) { return mark.cues.sets_up || mark.cues.begins_training; }) &&
         std::ranges::none_of(
             marks, [](const Mark& mark) { return mark.evaluates || mark.cues.reports_score; });
}

bool Falls(Stretch stretch) {
  return stretch.front().training && stretch.back().training &&
         stretch.back().training->turn == Progress::Turn::kBack;
}

/// A run begins where the lines that the log opened with come again.
std::vector<std::size_t> ByOpeningLines(Stretch stretch, const Habits& habits) {
  constexpr std::size_t kReach = 12;
  std::vector<std::size_t> starts;
  for (std::size_t i = 1; i < stretch.size(); ++i) {
    const std::uint8_t which = stretch[i].like_opening_line;
    const bool trained = starts.empty() && stretch.front().training;
    const ClockTime gap = GapBefore(stretch, i);
    if (which == 0 || which > 2 || gap < (trained ? kQuickestRestart : kRanksStartWithin)) continue;
    if (which == 2 && (!trained || stretch[i - 1].like_opening_line != 0)) continue;
    const Stretch next = stretch.subspan(i, std::min(kReach, stretch.size() - i));
    const bool more_follow = std::ranges::any_of(next, [&](const Mark& mark) {
      return mark.like_opening_line > which || mark.cues.resumes;
    });
    const Cues& cues = stretch[i].cues;
    const ClockTime silence = gap - habits.TimeOf(habits.stride);
    const bool first_line_suffices =
        Falls(stretch) || (!trained && cues.begins_training) ||
        silence >= (cues.sets_up ? kRanksStartWithin : kSilenceAtFirstBatch);
    if (more_follow || (which == 1 && first_line_suffices)) starts.push_back(i);
  }
  return starts;
}

std::optional<std::size_t> ByResuming(Stretch stretch) {
  if (!stretch.front().training || !stretch.back().training) return std::nullopt;
  const auto resumes = std::find_if(stretch.begin() + 1, stretch.end(),
                                    [](const Mark& mark) { return mark.cues.resumes; });
  if (resumes == stretch.end()) return std::nullopt;
  const std::size_t start = AfterLongestGap(stretch, resumes - stretch.begin());
  // A job may also load its own checkpoint, to evaluate it.
  const bool evaluates = std::any_of(
      resumes, stretch.end(), [](const Mark& mark) { return mark.cues.before == Activity::kEval; });
  if (GapBefore(stretch, start) < kQuickestRestart || (evaluates && !Falls(stretch)) ||
      (!Falls(stretch) && stretch[start].cues.before)) {
    return std::nullopt;
  }
  return start;
}

std::optional<std::size_t> ByCounter(Stretch stretch, const RestartEvidence& evidence) {
  const bool uncounted =
      stretch.front().training && stretch.back().training && stretch.back().training->uncounted;
  if (!Falls(stretch) && !uncounted) return std::nullopt;
  const Habits& habits = evidence.habits;
  const Position from = stretch.front().training->position;
  const Position to = stretch.back().training->position;
  const std::size_t start = AfterLongestGap(stretch, stretch.size() - 1);
  const ClockTime gap = GapBefore(stretch, start);
  if (gap >= kSilenceWithinCount && LooksLikeStartup(stretch.subspan(start))) return start;
  if (uncounted) return std::nullopt;

  const ClockTime silence = gap - habits.TimeOf(2 * habits.stride);
  const bool like_new_epoch = to.epoch == from.epoch && to.batch <= 2 * habits.stride;
  if (!like_new_epoch) return silence >= kSilenceWithinCount ? std::optional(start) : std::nullopt;
  const bool ends_as_before =
      evidence.last_fall && std::abs(*evidence.last_fall - from.batch) < habits.stride;
  if (ends_as_before || stretch[start].cues.before || silence < kSilenceAtFirstBatch)
    return std::nullopt;
  return start;
}

}  // namespace

std::vector<std::size_t> FindRestarts(Stretch stretch, const RestartEvidence& evidence) {
  if (stretch.size() < 2 || (stretch.size() == 2 && stretch[1].training &&
                             stretch[1].training->counts_on() && !stretch[1].training->unstamped))
    return {};
  std::vector<std::size_t> starts;
  if (evidence.has_opening) starts = ByOpeningLines(stretch, evidence.habits);
  if (!starts.empty()) return starts;
  std::optional<std::size_t> start = ByResuming(stretch);
  if (!start) start = ByCounter(stretch, evidence);
  if (start) starts.push_back(*start);
  return starts;
}

}  // namespace batchtime::clock
