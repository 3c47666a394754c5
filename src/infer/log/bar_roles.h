// Tells bars that look alike apart, or together, by the lines that the same code prints with them.
#pragma once

#include <vector>

#include "infer/log/bar_series.h"
#include "infer/log/survey.h"

namespace batchtime::infer {

/// The bars of a log, each with its `role`. Those of one title and role are one series whatever
/// their totals, as in several runs or folds. A validation that has the title and the total of the
/// training is left out.
std::vector<BarSeries> SeriesByRole(const Survey& survey);

/// Whether the roles show that `a` trains and `b` does not, however long that takes.
bool TrainsRatherThan(const BarSeries& a, const BarSeries& b);

}  // namespace batchtime::infer
