#include "clock/account.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace batchtime::clock {
namespace {

using namespace std::chrono_literals;

/// Judged at once, and so the span over which the usual pace is learnt.
constexpr std::size_t kMostMarks = 8192;
/// Lines in another style are a second logger's, if the first speaks again within this many.
constexpr std::size_t kMostDoubtfulLines = 200;
/// Of a line that is held back, enough is kept for any counter that its cues point to.
constexpr std::size_t kCounterReach = 512;
constexpr ClockTime kLongestPause = std::chrono::days(30);

bool Leaps(ClockTime lead) { return abs(lead) > SteadyClock::kOutOfOrder; }

/// Whether one logger could have printed both.
bool SameStyle(const Timestamp& a, const Timestamp& b) {
  return a.has_date() == b.has_date() && a.has_year() == b.has_year() &&
         a.zone.has_value() == b.zone.has_value() && a.decimals == b.decimals &&
         a.names_month == b.names_month;
}

/// As between a logger in UTC and one in local time, or a date that a line merely mentions.
bool IsOtherClock(ClockTime lead) {
  const ClockTime past_half_hour = (abs(lead) + 1min) % 30min;
  return (past_half_hour < 2min && abs(lead) <= 14h + 1min) || abs(lead) > kLongestPause;
}

}  // namespace

void Account::Believe(const StampedLine& line, const StepLine* step) {
  latest_ = line.stamp;
  ++believed_;
  marker_.Add(clock_.Advance(line.stamp), line, step);
  std::vector<Mark>& marks = marker_.marks();
  if (marks.size() < kMostMarks) return;
  // Up to the last step, so that the stretch after it stays whole.
  const auto step_end =
      std::find_if(marks.rbegin(), marks.rbegin() + kMostMarks / 2, [](const Mark& mark) {
        return mark.training.has_value();
      }).base();
  judge_.Book({marks.begin(), step_end}, marker_.has_opening());
  marks.erase(marks.begin(), step_end - 1);
}

void Account::SettleDoubt(bool believed) {
  std::vector<Doubtful> lines = std::exchange(doubtful_, {});
  const Timestamp& first = lines.front().line.stamp;
  const ClockTime lead = clock_.Lead(first);
  // A log may open with a date that is not its own, such as that of a build.
  const bool opened_with_stray = believed_ <= 2 && abs(lead) > kLongestPause;
  if (believed && (opened_with_stray || (!SameStyle(first, latest_) && IsOtherClock(lead))))
    clock_.Reset(first);
  for (Doubtful& held : lines) {
    held.line.message = held.message;
    const StepLine* step = held.step ? &*held.step : nullptr;
    if (believed) {
      &held == lines.data() ? Believe(held.line, step) : AddLine(held.line, step);
    } else if (held.step) {
      marker_.AddUnstamped(*held.step);
    }
  }
}

void Account::AddLine(const StampedLine& line, const StepLine* step) {
  ClockTime lead = clock_.Lead(line.stamp);
  while (!doubtful_.empty()) {
    const Timestamp& first = doubtful_.front().line.stamp;
    const ClockTime leap = clock_.Lead(first);
    const bool returns =
        lead >= -SteadyClock::kOutOfOrder && (leap < 0s || lead < leap - SteadyClock::kOutOfOrder);
    if (!returns && !SameStyle(line.stamp, latest_) && doubtful_.size() < kMostDoubtfulLines) break;
    SettleDoubt(!returns);
    lead = clock_.Lead(line.stamp);
  }
  if (doubtful_.empty() && !Leaps(lead)) return Believe(line, step);
  doubtful_.push_back({line, step != nullptr ? std::optional(*step) : std::nullopt,
                       std::string(line.message.substr(0, kCounterReach))});
}

void Account::Add(std::span<const StampedLine> lines, std::int64_t first_line,
                  std::span<const StepLine> steps) {
  auto next = steps.begin();
  std::int64_t taken = 0;  // The steps up to this line, of those that `next` stands for.
  // Calls `take` for the steps up to the `last` line that it has not had yet.
  const auto take_steps = [&](std::int64_t last, const auto& take) {
    for (; next != steps.end() && std::max(next->line, taken + 1) <= last; ++next, taken = 0) {
      take(next->Within(taken + 1, last));
      taken = last;
      if (next->last_line() > last) return;
    }
  };
  const auto add_unstamped = [&](const StepLine& step) { marker_.AddUnstamped(step); };
  for (StampedLine line : lines) {
    line.number += first_line;
    if (!line.has_stamp) {
      const auto step =
          std::ranges::lower_bound(next, steps.end(), line.number, {}, &StepLine::last_line);
      const bool is_step = step != steps.end() && step->line <= line.number;
      if (!is_step && line.number - last_stamped_line_ <= kCueReach && doubtful_.empty())
        marker_.AddUnstamped(line.cues);
      continue;
    }
    last_stamped_line_ = line.number;
    take_steps(line.follows_bar ? line.number : line.number - 1, add_unstamped);
    std::optional<StepLine> own;
    take_steps(line.number, [&](const StepLine& step) { own = step.Last(); });
    AddLine(line, own ? &*own : nullptr);
  }
  take_steps(std::numeric_limits<std::int64_t>::max(), add_unstamped);
}

const Ledger& Account::Finish() {
  while (!doubtful_.empty()) SettleDoubt(true);
  judge_.Book(marker_.marks(), marker_.has_opening());
  marker_.marks().clear();
  return ledger_;
}

}  // namespace batchtime::clock
