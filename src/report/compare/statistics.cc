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

template <typename Number>
Ranks RankAll(const std::vector<Number>& values) {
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

std::optional<double> MannWhitney(const std::vector<double>& left,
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
  if (small && ranked.tie_term == 0)
    return std::min(1.0, 2 * ExactTail(left.size(), right.size(), u));

  const double variance = m * n / 12 * (m + n + 1 - ranked.tie_term / ((m + n) * (m + n - 1)));
  if (variance <= 0) return 1;
  const double z = std::max(0.0, m * n / 2 - u - 0.5) / std::sqrt(variance);
  return std::erfc(z / std::numbers::sqrt2);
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

std::optional<double> Spearman(const std::vector<Decimal>& left,
                               const std::vector<Decimal>& right) {
  const std::vector<double> x = RankAll(left).ranks;
  const std::vector<double> y = RankAll(right).ranks;
  const double middle = static_cast<double>(x.size() + 1) / 2;
  double xy = 0;
  double xx = 0;
  double yy = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    xy += (x[i] - middle) * (y[i] - middle);
    xx += (x[i] - middle) * (x[i] - middle);
    yy += (y[i] - middle) * (y[i] - middle);
  }
  if (xx == 0 || yy == 0) return std::nullopt;
  return xy / std::sqrt(xx * yy);
}

}  // namespace batchtime
