// How the progress bars of a log lie to each other: within one another, or in turns.
#pragma once

#include "infer/log/bar_series.h"

namespace batchtime::infer {

/// How far `outer` moves on for each pass of `inner`. Zero unless most of those come while it runs.
double CountsPerPass(const BarSeries& outer, const BarSeries& inner);

/// Whether one begins before the other has ended for the last time.
bool Interleave(const BarSeries& a, const BarSeries& b);

/// Whether most passes follow one of their own, with no bar of that title and another total
/// between.
bool ComesInRows(const BarSeries& series);

/// Whether each pass of one comes with a pass of the other, as training and validation do.
bool TakeTurns(const BarSeries& a, const BarSeries& b);

}  // namespace batchtime::infer
