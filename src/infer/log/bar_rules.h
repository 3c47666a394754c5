// Writes the rule that reads a progress bar as a clock.
#pragma once

#include <string>

#include "infer/log/bars.h"
#include "infer/log/draft.h"

namespace batchtime::infer {

/// The rule for a bar within an epoch, with its counters.
RuleText& RuleForBar(const BarSeries& bar, Draft& draft);
/// An expression for how many items it has worked on in this filling; none while it skips them.
std::string WorkDoneBy(const BarSeries& bar, RuleText& rule);
/// An expression for its elapsed time, less its `hidden_validations`.
std::string ClockOf(const BarSeries& bar, RuleText& rule, Draft& draft);

/// An expression for the time of a state that is full, with the fraction that its rate gives.
std::string SecondsOfFullBar(const BarSeries& bar, RuleText& rule);

/// The further keys of a sample in `rule` that has the bar as its clock.
std::string ClockKeysOf(const BarSeries& bar, RuleText& rule, double items_per_count = 1);
/// Only those of them that leave validation out.
std::string PauseKeysOf(const BarSeries& bar, RuleText& rule);
/// A condition that a state in `rule` is of this series.
std::string HasTotalOf(const BarSeries& bar, RuleText& rule);

/// The key that tells the end of a bar from a state that is drawn again.
std::string LengthKeyOf(const BarSeries& bar, RuleText& rule);

}  // namespace batchtime::infer
