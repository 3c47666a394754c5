#include "clock/ledger.h"

#include <algorithm>

namespace batchtime::clock {
namespace {

constexpr ClockTime kShortestSilence = std::chrono::seconds(2);

void AddTo(Times& sum, const Times& more) {
  std::ranges::transform(sum.parts, more.parts, sum.parts.begin(), std::plus());
}

}  // namespace

void Ledger::Widen() {
  std::vector<Times> wider((slices_.size() + 1) / 2);
  for (std::size_t i = 0; i < slices_.size(); ++i) AddTo(wider[i / 2], slices_[i]);
  slices_ = std::move(wider);
  width_ *= 2;
}

void Ledger::Append(Activity activity, ClockTime length) {
  while (end_ + length > width_ * std::int64_t{kMostSlices}) Widen();
  while (length > ClockTime(0)) {
    if (end_ == width_ * std::ssize(slices_)) slices_.emplace_back();
    const ClockTime part = std::min(length, width_ * std::ssize(slices_) - end_);
    slices_.back()[activity] += part;
    end_ += part;
    length -= part;
  }
}

void Ledger::Book(const Mark& mark, const Times& times) {
  Activity longest = Activity::kTrain;
  for (std::size_t i = 0; i < times.parts.size(); ++i) {
    const auto activity = static_cast<Activity>(i);
    if (times[activity] == ClockTime(0)) continue;
    Append(activity, times[activity]);
    if (activity != Activity::kTrain &&
        (longest == Activity::kTrain || times[activity] > times[longest]))
      longest = activity;
  }
  const ClockTime length = times[longest];
  if (longest == Activity::kTrain || length < kShortestSilence ||
      2 * length < times[Activity::kTrain])
    return;

  silences_.insert(std::ranges::upper_bound(silences_, length, std::greater(), &Silence::length),
                   {length, longest, mark});
  if (silences_.size() <= kMostSilences) return;
  // The shortest of an activity that is listed twice goes, so that none crowds out the others.
  const auto repeats = [&](const Silence& silence) {
    return std::ranges::count(silences_, silence.activity, &Silence::activity) >
           (silence.activity == Activity::kStall ? 3 : 2);
  };
  const auto repeated = std::find_if(silences_.rbegin(), silences_.rend(), repeats);
  silences_.erase((repeated != silences_.rend() ? repeated : silences_.rbegin()).base() - 1);
}

void Ledger::MoveToLost(ClockTime from, ClockTime to, ClockTime amount) {
  const std::int64_t last = std::min(to / width_, std::ssize(slices_) - 1);
  for (std::int64_t i = from / width_; i <= last; ++i) {
    Times& slice = slices_[i];
    const ClockTime part = std::min(amount, slice[Activity::kTrain]);
    slice[Activity::kTrain] -= part;
    slice[Activity::kLost] += part;
    amount -= part;
  }
}

Times Ledger::Total() const {
  Times total;
  for (const Times& slice : slices_) AddTo(total, slice);
  return total;
}

}  // namespace batchtime::clock
