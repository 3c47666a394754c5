#pragma once

#include <span>
#include <string_view>

namespace batchtime {

/// Takes any bytes. A refusal is fine; a broken invariant throws std::logic_error.
struct FuzzTarget {
  std::string_view name;
  void (*run)(std::string_view input);
};

std::span<const FuzzTarget> FuzzTargets();

}  // namespace batchtime
