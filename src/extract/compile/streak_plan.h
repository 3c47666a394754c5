#pragma once

#include <optional>

#include "extract/compile/compiled_rule.h"

namespace batchtime {

/// Nothing unless the rule's records can be applied a Streak at a time: each has a batch number,
/// and none leaves anything to the next but its means, its sums, the readings of its clocks, and
/// variables that may settle.
std::optional<StreakPlan> PlanStreaks(const CompiledRule& compiled);

/// Whether the clock's counter is the record's batch number.
bool CountsBatches(const BoundClock& clock, const CompiledRule& compiled);

}  // namespace batchtime
