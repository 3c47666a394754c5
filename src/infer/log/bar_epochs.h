// Finds how many steps an epoch has under a bar that goes over a whole run.
#pragma once

#include "infer/log/bars.h"

namespace batchtime::infer {

/// By the epochs, or fractions of them, that are printed while it runs. Zero unless those agree.
double StepsOfPrintedEpochs(const BarSeries& bar, const Survey& survey);

/// By the log's settings. Zero unless those fit the bar, and an epoch has ended.
double StepsOfStatedEpochs(const BarSeries& bar, const Survey& survey);

}  // namespace batchtime::infer
