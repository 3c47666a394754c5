#include "report/compare/statistics.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace batchtime {
namespace {

struct Ranks {
  std::vector<double> ranks;  // From 1.
  double tie_term = 0;        // The sum of t^3 - t over the runs of equal values.
};

Ranks RankAll(std::span<const double> values) {
  std::vector<std::size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](std::size_t a, std::size_t b) { return values[a] < values[b]; });
  Ranks result{std::vector<double>(values.size())};
  for (std::size_t first = 0, last = 0; first < order.size(); first = last) {
    while (last < order.size() && values[order[last]] == values[order[first]]) ++last;
    for (std::size_t i = first; i < last; ++i)
      result.ranks[order[i]] = static_cast<double>(first + last + 1) / 2;
    const auto tied = static_cast<double>(last - first);
    result.tie_term += tied * tied * tied - tied;
  }
  return result;
}

/// P(U <= u). The counts of U are the coefficients of a Gaussian binomial.
double ExactTail(std::size_t m, std::size_t n, double u) {
  std::vector<double> ways(m * n + 1);
  ways[0] = 1;
  for (std::size_t i = 1; i <= m; ++i) {
    for (std::size_t k = m * n; k >= n + i; --k) ways[k] -= ways[k - n - i];
    for (std::size_t k = i; k <= m * n; ++k) ways[k] += ways[k - i];
  }
  const auto end = ways.begin() + static_cast<std::ptrdiff_t>(u) + 1;
  return std::accumulate(ways.begin(), end, 0.0) / std::accumulate(ways.begin(), ways.end(), 0.0);
}

}  // namespace

double Median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

// The finite series of Abramowitz and Stegun, 26.7.3 and 26.7.4.
double StudentTail(double t, double degrees_of_freedom) {
  constexpr double kAsGoodAsNormal = 1000;
  const int freedom = static_cast<int>(std::clamp(degrees_of_freedom + 1e-9, 1.0, kAsGoodAsNormal));
  const double angle = std::atan(t / std::sqrt(freedom));
  const bool odd = freedom % 2 == 1;
  double term = odd ? std::cos(angle) : 1;
  double series = 0;
  for (int power = odd ? 1 : 0; power <= freedom - 2; power += 2) {
    series += term;
    term *= std::cos(angle) * std::cos(angle) * (power + 1) / (power + 2);
  }
  series *= std::sin(angle);
  return std::max(0.0, 1 - (odd ? 2 * (angle + series) / std::numbers::pi : series)) / 2;
}

std::optional<RankTest> CompareRanks(const std::vector<double>& left,
                                     const std::vector<double>& right) {
  constexpr std::size_t kLargestExact = 20;
  const bool small = left.size() <= kLargestExact && right.size() <= kLargestExact;
  if (std::min(left.size(), right.size()) < 2 ||
      (small && 2 * ExactTail(left.size(), right.size(), 0) > 0.05)) {
    return std::nullopt;
  }
  std::vector<double> all = left;
  all.insert(all.end(), right.begin(), right.end());
  const Ranks ranked = RankAll(all);
  const auto m = static_cast<double>(left.size());
  const auto n = static_cast<double>(right.size());
  const double u_left =
      std::accumulate(ranked.ranks.begin(), ranked.ranks.begin() + std::ssize(left), 0.0) -
      m * (m + 1) / 2;
  const double u = std::min(u_left, m * n - u_left);
  const bool right_is_larger = u_left < m * n / 2;
  if (small && ranked.tie_term == 0)
    return RankTest{std::min(1.0, 2 * ExactTail(left.size(), right.size(), u)), right_is_larger};

  const double variance = m * n / 12 * (m + n + 1 - ranked.tie_term / ((m + n) * (m + n - 1)));
  if (variance <= 0) return RankTest{1, false};
  const double z = std::max(0.0, m * n / 2 - u - 0.5) / std::sqrt(variance);
  return RankTest{std::erfc(z / std::numbers::sqrt2), right_is_larger};
}

std::optional<double> MannWhitney(const std::vector<double>& left,
                                  const std::vector<double>& right) {
  const std::optional<RankTest> test = CompareRanks(left, right);
  return test ? std::optional(test->p) : std::nullopt;
}

double DiscoveryThreshold(std::vector<double> p_values, double false_discovery_rate) {
  std::ranges::sort(p_values);
  for (std::size_t rank = p_values.size(); rank > 0; --rank) {
    const double bound =
        false_discovery_rate * static_cast<double>(rank) / static_cast<double>(p_values.size());
    if (p_values[rank - 1] <= bound) return bound;
  }
  return 0;
}

std::vector<double> RanksOf(std::span<const double> values) { return RankAll(values).ranks; }

std::optional<double> Pearson(std::span<const double> left, std::span<const double> right) {
  const auto is_constant = [](std::span<const double> values) {
    return std::ranges::adjacent_find(values, std::not_equal_to()) == values.end();
  };
  if (is_constant(left) || is_constant(right)) return std::nullopt;
  const auto count = static_cast<double>(left.size());
  const double left_mean = std::accumulate(left.begin(), left.end(), 0.0) / count;
  const double right_mean = std::accumulate(right.begin(), right.end(), 0.0) / count;
  double xy = 0;
  double xx = 0;
  double yy = 0;
  for (std::size_t i = 0; i < left.size(); ++i) {
    const double x = left[i] - left_mean;
    const double y = right[i] - right_mean;
    xy += x * y;
    xx += x * x;
    yy += y * y;
  }
  return xy / std::sqrt(xx * yy);
}

std::optional<double> Spearman(std::span<const double> left, std::span<const double> right) {
  return Pearson(RanksOf(left), RanksOf(right));
}

}  // namespace batchtime
