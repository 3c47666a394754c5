// The activities that the wall clock is divided into.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <string_view>

#include "number/timestamp.h"

namespace batchtime::clock {

/// What a job was doing. docs/wall-clock.md defines each.
enum class Activity : std::uint8_t {
  kStartup,
  kTrain,
  kEval,
  kCheckpoint,
  kStall,
  kLost,
  kDown,
  kOther,
};

/// The values of the label `activity`, in the order of the enumerators.
inline constexpr std::array<std::string_view, 8> kActivityNames = {
    "startup", "train", "eval", "checkpoint", "stall", "lost", "down", "other"};

/// A time, split by activity.
struct Times {
  std::array<ClockTime, kActivityNames.size()> parts = {};

  ClockTime Sum() const { return std::reduce(parts.begin(), parts.end()); }
  ClockTime& operator[](Activity activity) { return parts[static_cast<std::size_t>(activity)]; }
  ClockTime operator[](Activity activity) const {
    return parts[static_cast<std::size_t>(activity)];
  }
};

/// A time times a factor, to the millisecond. Estimates need no more digits.
inline ClockTime Scaled(ClockTime time, double factor) {
  constexpr double kLongest = 1e12;  // Milliseconds; leaves room to add such times up.
  const double scaled = std::chrono::duration<double, std::milli>(time).count() * factor;
  return std::chrono::milliseconds(std::llround(std::min(scaled, kLongest)));
}

}  // namespace batchtime::clock
