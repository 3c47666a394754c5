#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "number/decimal.h"

namespace batchtime {

/// Every value of a group, for exact percentiles. A value takes eight bytes where it can.
class Distribution {
 public:
  using Weighted = std::pair<Decimal, std::int64_t>;

  void Add(const Decimal& value, std::int64_t weight);
  void Merge(const Distribution& other);

  /// Interpolates at position q(n - 1) of the sorted values. Reorders them, so not thread-safe.
  std::optional<Decimal> Quantile(const Decimal& q) const;
  /// Each distinct value with its weight, in order.
  std::vector<Weighted> Sorted() const;

 private:
  bool AddPlain(const Decimal& value);

  int exponent_ = 0;
  mutable std::vector<std::int64_t> plain_;  // Coefficients at exponent_, each of weight one.
  std::vector<Weighted> others_;
};

}  // namespace batchtime
