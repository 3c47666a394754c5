#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "number/unit.h"

// What the heading of a column says of its unit.
namespace batchtime {

struct Heading {
  std::string_view name;  ///< Without the unit, unless that is all of it.
  std::optional<Unit> unit;
};

/// Finds the unit in `time (ms)`, `time_ms`, `time/ms`, `[avg ms]` or `DurationNs`. There is none
/// in `time_min`, `image_h` or `tokens_s`.
Heading ReadHeading(std::string_view heading);

/// The unit that a cell such as `ms`, `[ms]` or `(MS)` names.
std::optional<Unit> UnitInCell(std::string_view cell);

/// Whether the column counts events, as `Calls` and `# iterations` do.
bool IsCountHeading(std::string_view heading);

}  // namespace batchtime
