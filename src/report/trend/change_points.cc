#include "report/trend/change_points.h"

#include <algorithm>
#include <cmath>

#include "report/compare/statistics.h"

namespace batchtime {
namespace {

/// From the differences between neighbours, of which a step spoils only one.
double NoiseBetweenRuns(std::span<const double> values, double least) {
  constexpr double kWidestNoise = 5;  // Medians, or 3.4 deviations of a normal distribution.
  constexpr double kFinest = 0.002;
  std::vector<double> steps;
  for (std::size_t i = 1; i < values.size(); ++i)
    steps.push_back(std::abs(values[i] - values[i - 1]));
  // Of two steps, the median would be half of any jump.
  const double usual = steps.size() > 2 ? Median(steps)
                       : steps.empty()  ? 0
                                        : std::ranges::min(steps);
  // The median only says which differences are noise. Their mean square is the steadier measure.
  double squares = 0;
  double count = 0;
  for (const double step : steps) {
    if (step > kWidestNoise * usual) continue;
    squares += step * step;
    ++count;
  }
  return std::max({least, kFinest, std::sqrt(squares / std::max(1.0, 2 * count))});
}

/// The median of three keeps a step where it is, and removes a spike.
std::vector<double> WithoutSpikes(std::span<const double> values) {
  std::vector<double> smooth(values.begin(), values.end());
  for (std::size_t i = 1; i + 1 < values.size(); ++i) {
    const auto [low, high] = std::minmax(values[i - 1], values[i + 1]);
    smooth[i] = std::clamp(values[i], low, high);
  }
  return smooth;
}

}  // namespace

double MedianOf(std::span<const double> values, Stretch stretch) {
  const std::span part = values.subspan(stretch.first, stretch.size());
  return Median({part.begin(), part.end()});
}

// Optimal partitioning (Jackson and others, 2005): the least squared error, plus a price per step.
std::vector<Stretch> FindStretches(std::span<const double> values, double least_noise) {
  constexpr double kPriceOfStep = 25;  // In variances: a step must be five standard errors.
  const double price = kPriceOfStep * std::pow(NoiseBetweenRuns(values, least_noise), 2);
  std::vector<double> sums = {0};
  for (const double value : WithoutSpikes(values)) sums.push_back(sums.back() + value - values[0]);

  // The sum of all squares is the same for every division, and is left out of the cost.
  std::vector<double> best(sums.size());
  std::vector<std::size_t> last_start(sums.size());
  for (std::size_t end = 1; end < sums.size(); ++end) {
    best[end] = HUGE_VAL;
    for (std::size_t first = 0; first < end; ++first) {
      const double sum = sums[end] - sums[first];
      const double cost = best[first] + price - sum * sum / static_cast<double>(end - first);
      if (cost >= best[end]) continue;
      best[end] = cost;
      last_start[end] = first;
    }
  }
  std::vector<Stretch> stretches;
  for (std::size_t end = values.size(); end > 0; end = last_start[end])
    stretches.push_back({last_start[end], end});
  std::ranges::reverse(stretches);
  return stretches;
}

NewestRun JudgeNewest(std::span<const double> values, double least_noise) {
  constexpr double kOutlier = 4;
  constexpr double kLeastFreedom = 3;
  const std::span history = values.first(values.size() - 1);
  const std::vector<Stretch> stretches = FindStretches(history, least_noise);
  const auto steady = std::find_if(stretches.rbegin(), stretches.rend(),
                                   [](const Stretch& stretch) { return stretch.size() > 1; });
  NewestRun newest{steady != stretches.rend() ? *steady : stretches.back(), {}};

  // One night on a busy machine must not widen the noise for all nights after it.
  const double farthest = kOutlier * NoiseBetweenRuns(history, least_noise);
  double squares = 0;
  double freedom = 0;
  for (const Stretch& stretch : stretches) {
    const double level = MedianOf(history, stretch);
    for (std::size_t i = stretch.first; i < stretch.end; ++i)
      squares += std::pow(std::min(farthest, std::abs(history[i] - level)), 2);
    freedom += static_cast<double>(stretch.size() - 1);
  }
  if (freedom < kLeastFreedom) return newest;
  const double noise = std::max(std::sqrt(squares / freedom), least_noise);
  const double error = noise * std::sqrt(1 + 1 / static_cast<double>(newest.steady.size()));
  const double step = std::abs(values.back() - MedianOf(history, newest.steady));
  newest.p = error > 0 ? StudentTail(step / error, freedom) : step > 0 ? 0 : 0.5;
  return newest;
}

}  // namespace batchtime
