#include "number/big_arithmetic.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <boost/multiprecision/cpp_int.hpp>

#include "batchtime/error.h"

namespace batchtime {

using BigInteger = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                                 boost::multiprecision::et_off>;

namespace {

struct BigCoefficient {
  BigInteger value;
  std::atomic<int> references{1};
};

BigCoefficient& BigAt(std::int64_t address) {
  return *reinterpret_cast<BigCoefficient*>(address);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

void Decimal::Retain(std::int64_t address) { ++BigAt(address).references; }

void Decimal::Release(std::int64_t address) {
  if (--BigAt(address).references == 0) delete &BigAt(address);
}

struct BigArithmetic::Convert {
  static void CheckSize(long digits) {
    if (std::abs(digits) > Decimal::kMaxResultDigits) {
      throw Error(fmt::format("a result has more than {} digits", Decimal::kMaxResultDigits));
    }
  }

  static BigInteger Shifted(const Decimal& number, int places) {
    CheckSize(places);
    __extension__ const __int128 small = number.coefficient();
    const BigInteger value = number.is_big() ? BigAt(number.low_).value : BigInteger(small);
    return value * pow(BigInteger(10), static_cast<unsigned>(places));
  }

  static Decimal ToDecimal(const BigInteger& value, int exponent) {
    CheckSize(exponent);
    const std::size_t bits = value.is_zero() ? 0 : msb(abs(value));
    __extension__ using Small = __int128;
    if (bits < 126) return Decimal(value.convert_to<Small>(), exponent);
    CheckSize(static_cast<long>(bits * 3 / 10));
    Decimal result(0, exponent);
    result.low_ = reinterpret_cast<std::int64_t>(new BigCoefficient{value});
    result.high_ = value.sign();
    result.form_ |= Decimal::kWide | Decimal::kBig;
    return result;
  }
};

Decimal BigArithmetic::FromDigits(std::string_view digits, int exponent) {
  BigInteger value;
  for (const char digit : digits) value = value * 10 + (digit - '0');
  return Convert::ToDecimal(value, exponent);
}

Decimal BigArithmetic::Add(const Decimal& left, const Decimal& right) {
  const int exponent = std::min(left.exponent(), right.exponent());
  return Convert::ToDecimal(Convert::Shifted(left, left.exponent() - exponent) +
                                Convert::Shifted(right, right.exponent() - exponent),
                            exponent);
}

Decimal BigArithmetic::Multiply(const Decimal& left, const Decimal& right) {
  return Convert::ToDecimal(Convert::Shifted(left, 0) * Convert::Shifted(right, 0),
                            left.exponent() + right.exponent());
}

BigArithmetic::Division BigArithmetic::Divide(const Decimal& dividend, const Decimal& divisor,
                                              int exponent) {
  const int places = dividend.exponent() - divisor.exponent() - exponent;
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
