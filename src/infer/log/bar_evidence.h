// Weighs what a bar's text, and the lines around it, say of whether it is of training.
#pragma once

#include "infer/log/bar_series.h"
#include "infer/log/survey.h"

namespace batchtime::infer {

/// How sure it is that the bar is of training; zero if it is not. Says why in its `evidence`.
int Confidence(BarSeries& series, const Survey& survey);

/// Whether nothing in its own text or its role speaks against training.
bool MayTrain(const BarSeries& series);

}  // namespace batchtime::infer
