#include "clock/account.h"

#include <algorithm>
#include <utility>

namespace batchtime::clock {
namespace {

using namespace std::chrono_literals;

/// Judged at once, and so the span over which the usual pace is learnt.
constexpr std::size_t kMostMarks = 8192;
/// Lines in another style are a second logger's, if the first speaks again within this many.
constexpr std::size_t kMostDoubtfulLines = 200;

bool Leaps(ClockTime lead) { return abs(lead) > SteadyClock::kOutOfOrder; }

/// Whether one logger could have printed both.
bool SameStyle(const Timestamp& a, const Timestamp& b) {
  return a.has_date() == b.has_date() && a.has_year() == b.has_year() &&
         a.zone.has_value() == b.zone.has_value() && a.decimals == b.decimals;
}

/// As between a logger in UTC and one in local time, or a date that a line merely mentions.
bool IsOtherClock(ClockTime lead) {
  const ClockTime past_half_hour = (abs(lead) + 1min) % 30min;
  return (past_half_hour < 2min && abs(lead) <= 14h + 1min) || abs(lead) > std::chrono::days(30);
}

}  // namespace

void Account::Believe(const StampedLine& line, const StepLine* step) {
  latest_ = line.stamp;
  marker_.Add(clock_.Advance(line.stamp), line, step);
  std::vector<Mark>& marks = marker_.marks();
  if (marks.size() < kMostMarks) return;
  // Up to the last step, so that the stretch after it stays whole.
  const auto step_end =
      std::find_if(marks.rbegin(), marks.rbegin() + kMostMarks / 2, [](const Mark& mark) {
        return mark.training.has_value();
      }).base();
  judge_.Book({marks.begin(), step_end}, marker_.has_long_opening());
  marks.erase(marks.begin(), step_end - 1);
}

void Account::SettleDoubt(bool believed) {
  std::vector<Doubtful> lines = std::exchange(doubtful_, {});
  const Timestamp& first = lines.front().line.stamp;
  if (believed && !SameStyle(first, latest_) && IsOtherClock(clock_.Lead(first)))
    clock_.Reset(first);
  for (Doubtful& held : lines) {
    held.line.message = held.message;
    if (believed) {
      Believe(held.line, held.step ? &*held.step : nullptr);
    } else if (held.step) {
      marker_.AddUnstamped(*held.step);
    }
  }
}

void Account::AddLine(const StampedLine& line, const StepLine* step) {
  ClockTime lead = clock_.Lead(line.stamp);
  if (!doubtful_.empty()) {
    const Timestamp& first = doubtful_.front().line.stamp;
    const ClockTime leap = clock_.Lead(first);
    const bool returns =
        lead >= -SteadyClock::kOutOfOrder && (leap < 0s || lead < leap - SteadyClock::kOutOfOrder);
    if (returns || SameStyle(line.stamp, latest_) || doubtful_.size() == kMostDoubtfulLines) {
      SettleDoubt(!returns);
      lead = clock_.Lead(line.stamp);
    }
  }
  if (doubtful_.empty() && !Leaps(lead)) return Believe(line, step);
  doubtful_.push_back({line, step != nullptr ? std::optional(*step) : std::nullopt,
                       std::string(line.message.substr(0, Mark::kKeptText))});
}

void Account::Add(std::span<const StampedLine> lines, std::int64_t first_line,
                  std::span<const StepLine> steps) {
  auto next = steps.begin();
  for (StampedLine line : lines) {
    line.number += first_line;
    const StepLine* own = nullptr;
    for (; next != steps.end() && next->line <= line.number; ++next) {
      if (next->line == line.number && !line.follows_bar) {
        own = &*next;
      } else {
        marker_.AddUnstamped(*next);
      }
    }
    AddLine(line, own);
  }
  for (; next != steps.end(); ++next) marker_.AddUnstamped(*next);
}

const Ledger& Account::Finish() {
  if (!doubtful_.empty()) SettleDoubt(true);
  judge_.Book(marker_.marks(), marker_.has_long_opening());
  marker_.marks().clear();
  return ledger_;
}

}  // namespace batchtime::clock
