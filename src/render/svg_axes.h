// Where a chart's values and positions lie along its axes, as fractions of their lengths.
#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "render/figures.h"
#include "report/document.h"

namespace batchtime {

/// From zero to a round number of the unit in which people would read the values.
struct ValueAxis {
  ValueAxis(const Chart& chart, const FigureWriter& figures);

  double FractionOf(double value) const;
  /// The number at the `index`th grid line, in `unit`.
  std::string Label(int index) const;

  double lowest = HUGE_VAL;
  double highest = 0;
  double step = 1;
  int steps = 1;
  Unit unit;
};

/// The middle of each position, from 0 to 1. The values of a sweep are spaced by their size, on a
/// logarithmic scale if that spreads them more evenly.
std::vector<double> CentresOf(const Chart& chart);

}  // namespace batchtime
