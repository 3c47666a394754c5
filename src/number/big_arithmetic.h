#pragma once

#include <string>
#include <string_view>

#include "number/decimal.h"

namespace batchtime {

/// Decimal's operations for coefficients past 128 bits, apart so that Boost compiles once.
struct BigArithmetic {
  static Decimal FromDigits(std::string_view digits, int exponent);
  static Decimal Add(const Decimal& left, const Decimal& right);
  static Decimal Multiply(const Decimal& left, const Decimal& right);

  struct Division {
    Decimal whole;  ///< Truncated towards zero, at the exponent asked for.
    bool exact;
    int remainder_against_half;  ///< Negative, zero or positive.
  };
  static Division Divide(const Decimal& dividend, const Decimal& divisor, int exponent);

  /// The coefficient's digits, without a sign.
  static std::string Digits(const Decimal& value);

 private:
  struct Convert;
};

}  // namespace batchtime
