#pragma once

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
    } else {
      rest_ += number;
    }
  }

  Decimal Total() const {
    Decimal total = rest_;
    for (std::size_t decimals = 0; decimals < by_decimals_.size(); ++decimals) {
      if (by_decimals_[decimals] != 0)
        total += Decimal(by_decimals_[decimals], -static_cast<int>(decimals));
    }
    return total;
  }

 private:
  __extension__ using Sum = __int128;

  std::array<Sum, 24> by_decimals_ = {};
  Decimal rest_;
};

}  // namespace batchtime
