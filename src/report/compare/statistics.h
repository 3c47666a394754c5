#pragma once

#include <optional>
#include <span>
#include <vector>

// The tests and measures that comparisons, trends and findings rest on.
namespace batchtime {

/// `values` is not empty.
double Median(std::vector<double> values);

/// P(T > t) for Student's distribution with at least one degree of freedom, rounded down.
double StudentTail(double t, double degrees_of_freedom);

struct RankTest {
  double p;  ///< Two-sided.
  bool right_is_larger;
};
/// The Mann-Whitney U test; exact for small samples without ties. Nothing if the samples are too
/// small for any outcome to reach 0.05.
std::optional<RankTest> CompareRanks(const std::vector<double>& left,
                                     const std::vector<double>& right);
/// The p of CompareRanks.
std::optional<double> MannWhitney(const std::vector<double>& left,
                                  const std::vector<double>& right);

/// Benjamini-Hochberg: the largest p that counts as a discovery among these; zero if none does.
double DiscoveryThreshold(std::vector<double> p_values, double false_discovery_rate);

/// From 1, with the mean rank for ties.
std::vector<double> RanksOf(std::span<const double> values);
/// Nothing if either side is constant.
std::optional<double> Pearson(std::span<const double> left, std::span<const double> right);
std::optional<double> Spearman(std::span<const double> left, std::span<const double> right);

}  // namespace batchtime
