// Finds whether a bar counts epochs, or how many of its steps each has if it goes over a whole run.
#pragma once

#include <map>
#include <span>

#include "infer/log/bar_series.h"
#include "infer/log/survey.h"

namespace batchtime::infer {

/// Whether each of its items is an epoch. `all` are the bars of the log.
bool IsOverEpochs(const BarSeries& series, std::span<const BarSeries> all, const Survey& survey);

/// The steps of an epoch, by the total of the bar. It has that of `BarSeries::total`, or is empty.
using EpochLengths = std::map<double, double>;

/// Whether the lines that go with it count epochs in fractions, as they do under the bar of a run.
bool HasFractionsOfEpochs(const BarRole& role);

/// By the epochs, or fractions of them, that are printed while it runs, where those agree.
EpochLengths StepsOfPrintedEpochs(const BarSeries& bar, const Survey& survey);

/// By the epochs in the summary of its run, if it was drawn often enough to show each of them.
EpochLengths StepsOfSummedUpEpochs(const BarSeries& bar, const Survey& survey);

/// By the log's settings, if those fit the bar and an epoch has ended.
EpochLengths StepsOfStatedEpochs(const BarSeries& bar, const Survey& survey);

}  // namespace batchtime::infer
