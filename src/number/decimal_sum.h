#pragma once

#include <algorithm>
#include <array>

#include "number/decimal.h"

namespace batchtime {

/// Adds up many numbers without aligning each, for which their decimals would have to be foreseen.
class DecimalSum {
 public:
  [[gnu::always_inline]] void Add(const Decimal& number) {
    const auto decimals = static_cast<unsigned>(-number.exponent());
    const std::int64_t digits = number.DigitsOr(number.exponent(), -1);
    if (decimals < by_decimals_.size() && digits >= 0) [[likely]] {
      by_decimals_[decimals] += static_cast<std::uint64_t>(digits);
      most_decimals_ = std::max(most_decimals_, decimals);
    } else {
      rest_ += number;
    }
  }

  /// With as many decimals as `+` would give.
  Decimal Total() const {
    Decimal total = rest_ + Decimal(0, -static_cast<int>(most_decimals_));
    for (std::size_t decimals = 0; decimals <= most_decimals_; ++decimals) {
      if (by_decimals_[decimals] != 0)
        total += Decimal(by_decimals_[decimals], -static_cast<int>(decimals));
    }
    return total;
  }

 private:
  __extension__ using Sum = __int128;

  std::array<Sum, 24> by_decimals_ = {};
  unsigned most_decimals_ = 0;
  Decimal rest_;
};

}  // namespace batchtime
