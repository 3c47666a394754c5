// What parsers/shared/wall-clock.toml defines.
#pragma once

#include "clock/cues.h"
#include "query/schema.h"

namespace batchtime::clock {

/// Read when first asked for.
const CueWords& BuiltInWords();

/// The account's metrics and sections.
Schema LoadSchema();

}  // namespace batchtime::clock
