#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "aggregate/summary.h"

// The data of `correlate` and `model`: the values of many metrics at the same points, which are
// the rows of a table, runs, or the groups of `--by`.
namespace batchtime {

struct Points {
  /// A metric, with those of its labels that the target does not have.
  struct Column {
    Symbol metric;
    Symbol dimension;
    Labels labels = {};
    bool is_label = false;  ///< A numeric label, such as a frequency, and no measurement.
    std::vector<std::uint32_t> points = {};  ///< Those at which it has a value, each once.
    std::vector<double> values = {};
  };

  std::string over;          ///< What a point is: "rows", "runs", "batch".
  std::vector<Symbol> keys;  ///< Those that the labels of columns and strata may have.
  std::vector<Column> columns;
  /// What points have in common that are alike enough to be ranked together, such as their phase.
  std::vector<Labels> strata;
  std::vector<std::uint32_t> stratum_of_point;

  std::size_t size() const { return stratum_of_point.size(); }
  /// Null if there is none. One without labels goes first.
  const Column* Find(Symbol metric) const;
  /// For each point, or NaN.
  std::vector<double> Spread(const Column& column) const;
};

/// A point for each group of the query's `by` keys, or else for each run and file.
Points PointsOfGroups(const Summary& summary, const Query& query, Symbol target);

}  // namespace batchtime
