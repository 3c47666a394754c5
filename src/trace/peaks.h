// The most that a device can do in a second, where the user has said.
#pragma once

#include <optional>

#include "number/decimal.h"

namespace batchtime::trace {

struct Peaks {
  std::optional<Decimal> flop;
  std::optional<Decimal> bytes;
};

}  // namespace batchtime::trace
