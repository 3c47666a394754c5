#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "number/decimal.h"

namespace batchtime {

/// Samples are kept in base units. A dimension goes by the name of its base unit: "s", "B", "J",
/// "W", "flop", "count", "fraction", a ratio such as "B/s", or "" for a plain number.
struct Unit {
  std::string name;
  std::string dimension;
  Decimal scale{1};  ///< Base units in one of this unit.
};

std::optional<Unit> FindUnit(std::string_view name);

/// The seconds in a unit of time, or null. Quick enough to call for every sample.
const Decimal* FindTimeScale(std::string_view name);

/// One spelling of each unit that is no ratio.
std::vector<std::string> UnitNames();

/// The unit in which people would write a value of that size.
Unit ReadableUnit(std::string_view dimension, const Decimal& value);

}  // namespace batchtime
