#pragma once

#include <optional>
#include <vector>

#include "number/decimal.h"

namespace batchtime {

/// `values` is not empty.
double Median(std::vector<double> values);

/// The two-sided p of the Mann-Whitney U test; exact for small samples without ties. Nothing if
/// the samples are too small for any outcome to reach 0.05.
std::optional<double> MannWhitney(const std::vector<double>& left,
                                  const std::vector<double>& right);

/// Benjamini-Hochberg: the largest p that counts as a discovery among these; zero if none does.
double DiscoveryThreshold(std::vector<double> p_values, double false_discovery_rate);

/// With mean ranks for ties; nothing if either side is constant.
std::optional<double> Spearman(const std::vector<Decimal>& left, const std::vector<Decimal>& right);

}  // namespace batchtime
