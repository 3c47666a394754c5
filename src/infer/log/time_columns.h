// What a column's name and values say of it as a time.
#pragma once

#include <cstdint>
#include <vector>

#include "infer/log/progress.h"

namespace batchtime::infer {

/// A time above this is one since 1970.
inline constexpr double kUnixSeconds = 1e9;

/// Whether neither of the two is more than `factor` times the other.
inline bool WithinFactor(double a, double b, double factor) {
  return a <= b * factor && b <= a * factor;
}

/// For each interval, the column's value at its end.
std::vector<double> ValuesAtEnds(const Progress& progress, const Column& column);
double UsualValue(const Progress& progress, const Column& column);
/// With each value weighted by the count since the line before.
double WeightedMean(const Progress& progress, const Column& column);

/// How well its name fits the time of a whole step or epoch; zero if it names something else.
int FitOf(const Column& column, Senses whole);
/// The columns that could be the time of a whole step or epoch, the likeliest first.
std::vector<const Column*> CandidatesFor(const Progress& progress, Senses whole);

/// Whether the column may be a time that was spent, as opposed to a forecast or a limit.
bool IsSpentTime(const Column& column);
/// Whether its name alone says that it is the time of one step.
bool NamesOneStep(const Column& column);
/// Whether a time of one step has no unit, and is too long to be taken for seconds.
bool MayBeMilliseconds(const Progress& steps, const Column& time);
/// The 100 of `s/100it`; zero if its unit has no number.
double StepsInUnit(const Column& time);
/// Whether the line has just an epoch's number and then this time, as in `Epoch 3 took 12 s`.
bool IsAllSaidOfEpoch(const Progress& epochs, const Column& time);
/// Steps per second. Thousands of them are those of a simulator, and not of training.
bool IsStepRate(const Column& column);
/// Whether a rate of steps is that of a whole run, whose time stands beside it.
bool SumsUpRun(const Family& family, const Column& rate);
/// Whether the family has such a rate.
bool SumsUpRun(const Family& family);
bool IsRunningTotal(const Progress& progress, const Column& column);
bool IsRunningMean(const Progress& progress, const Column& column);
/// Whether it follows the `clock` far better as such a mean than as it is printed. `scale` turns
/// its unit into the clock's.
bool IsRunningMeanByClock(const Progress& progress, const Column& time, const Column& clock,
                          double scale);
/// The same for all steps so far over all their time.
bool IsRunningRate(const Progress& progress, const Column& rate);
/// By how much it falls with each step; zero unless it does so evenly.
double EvenFallOf(const Progress& progress, const Column& column);
/// N, if the time of each Nth step is far too long, as it is where validation is timed with the
/// step that follows it. Otherwise zero.
std::int64_t PeriodOfSpikes(const Progress& progress, const Column& column);
/// The seconds in the unit that it names, or else `otherwise`.
double ScaleOf(const Column& column, double otherwise = 1);
/// The mean in brackets behind it, if there is one.
const Column* BracketAfter(const Family& family, const Column& column);
/// Whether its lines have steps, samples or tokens per second.
bool HasRate(const Family& family);
/// The wait for data.
const Column* FindDataColumn(const Family& family);

}  // namespace batchtime::infer
