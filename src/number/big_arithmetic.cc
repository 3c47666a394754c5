#include "number/big_arithmetic.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <boost/multiprecision/cpp_int.hpp>

#include "batchtime/error.h"

namespace batchtime {

using BigInteger = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                                 boost::multiprecision::et_off>;

struct BigCoefficient {
  BigInteger value;
  mutable std::atomic<int> references{0};
};

void intrusive_ptr_add_ref(const BigCoefficient* coefficient) { ++coefficient->references; }

void intrusive_ptr_release(const BigCoefficient* coefficient) {
  if (--coefficient->references == 0) delete coefficient;
}

struct BigArithmetic::Convert {
  static void CheckSize(long digits) {
    if (std::abs(digits) > Decimal::kMaxResultDigits) {
      throw Error(fmt::format("a result has more than {} digits", Decimal::kMaxResultDigits));
    }
  }

  static BigInteger Shifted(const Decimal& number, int places) {
    CheckSize(places);
    __extension__ const __int128 small = number.coefficient_;
    const BigInteger value = number.big_ ? number.big_->value : BigInteger(small);
    return value * pow(BigInteger(10), static_cast<unsigned>(places));
  }

  static Decimal ToDecimal(const BigInteger& value, int exponent) {
    CheckSize(exponent);
    const std::size_t bits = value.is_zero() ? 0 : msb(abs(value));
    __extension__ using Small = __int128;
    if (bits < 126) return Decimal(value.convert_to<Small>(), exponent);
    CheckSize(static_cast<long>(bits * 3 / 10));
    Decimal result(value.sign() * Decimal::kBigMark, exponent);
    result.big_ = new BigCoefficient{value};
    return result;
  }
};

Decimal BigArithmetic::FromDigits(std::string_view digits, int exponent) {
  BigInteger value;
  for (const char digit : digits) value = value * 10 + (digit - '0');
  return Convert::ToDecimal(value, exponent);
}

Decimal BigArithmetic::Add(const Decimal& left, const Decimal& right) {
  const int exponent = std::min(left.exponent_, right.exponent_);
  return Convert::ToDecimal(Convert::Shifted(left, left.exponent_ - exponent) +
                                Convert::Shifted(right, right.exponent_ - exponent),
                            exponent);
}

Decimal BigArithmetic::Multiply(const Decimal& left, const Decimal& right) {
  return Convert::ToDecimal(Convert::Shifted(left, 0) * Convert::Shifted(right, 0),
                            left.exponent_ + right.exponent_);
}

BigArithmetic::Division BigArithmetic::Divide(const Decimal& dividend, const Decimal& divisor,
                                              int exponent) {
  const int places = dividend.exponent_ - divisor.exponent_ - exponent;
  const BigInteger below = Convert::Shifted(divisor, std::max(-places, 0));
  BigInteger whole;
  BigInteger remainder;
  divide_qr(Convert::Shifted(dividend, std::max(places, 0)), below, whole, remainder);
  return {Convert::ToDecimal(whole, exponent), remainder.is_zero(),
          (abs(remainder) * 2).compare(abs(below))};
}

std::string BigArithmetic::Digits(const Decimal& value) {
  return abs(Convert::Shifted(value, 0)).str();
}

}  // namespace batchtime
