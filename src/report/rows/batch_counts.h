#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "base/containers.h"
#include "sample/symbol.h"

// How many batches stand behind each row.
namespace batchtime {

/// The divisors of `per_batch`. A pool is the scopes that fall into one row; its batches count
/// whether or not the row has samples in them.
struct BatchCounts {
  std::vector<std::int64_t> of_pool;  ///< The complete batches that measured anything.
  /// Only where a metric's own count differs, as when it is printed for some batches only.
  HashMap<std::pair<std::uint32_t, Symbol>, std::int64_t> of_metric;

  std::int64_t Of(std::uint32_t pool, Symbol metric) const {
    const auto own = of_metric.find({pool, metric});
    return own != of_metric.end() ? own->second : of_pool[pool];
  }
};

}  // namespace batchtime
