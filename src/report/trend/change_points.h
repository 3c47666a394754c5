#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

// Where a series of runs steps from one level to another, and whether its newest run did.
// The values are on a scale where equal differences matter equally, such as logarithms.
namespace batchtime {

/// The runs from `first` to before `end`.
struct Stretch {
  std::size_t first;
  std::size_t end;

  std::size_t size() const { return end - first; }
};

/// Divides at least one value into stretches of one level each. A single run that stands out is no
/// stretch, unless it is the first or last. `least_noise` is what one run's own error explains.
std::vector<Stretch> FindStretches(std::span<const double> values, double least_noise);

struct NewestRun {
  Stretch steady;           ///< The latest stretch of at least two runs before the newest.
  std::optional<double> p;  ///< One-sided; nothing if the history is too short to show its noise.
};

/// Holds the last of at least two values against the noise between the runs before it.
NewestRun JudgeNewest(std::span<const double> values, double least_noise);

/// The level of a stretch, which one odd run does not move.
double MedianOf(std::span<const double> values, Stretch stretch);

}  // namespace batchtime
