#include "number/decimal.h"

#include <gtest/gtest.h>

#include <random>

#include "batchtime/error.h"
#include "number/decimal_sum.h"
#include "number/numeral.h"

namespace batchtime {
namespace {

Decimal Number(std::string_view text) { return ParseDecimal(text).value(); }

TEST(Decimal, SumsPrintEveryDigit) {
  EXPECT_EQ((Number("0.1") + Number("0.2")).ToString(), "0.3");
  EXPECT_EQ((Number("1e30") + Number("1e-30")).ToString(),
            "1000000000000000000000000000000.000000000000000000000000000001");
  EXPECT_EQ((Number("0.25") + Number("0.75")).ToFixed(), "1.00");
  EXPECT_EQ((Number("1.5") - Number("1.5")).ToString(), "0");
}

TEST(Decimal, OverflowsIntoBigNumbersAndBack) {
  const Decimal large = Number("99999999999999999999999999999999999999");
  EXPECT_EQ((large + large + large).ToString(), "299999999999999999999999999999999999997");
  EXPECT_EQ((large * large).DividedBy(large), large);
  EXPECT_EQ((large * large - large * large + Decimal(1)).ToInteger(), 1);
}

TEST(Decimal, QuotientsHaveTwelveDigitsRoundedHalfToEven) {
  EXPECT_EQ(Quotient(Decimal(2), Decimal(3))->ToString(), "0.666666666667");
  EXPECT_EQ(Quotient(Number("1.000000000005"), Decimal(1))->ToString(), "1");
  EXPECT_EQ(Quotient(Number("1.000000000015"), Decimal(1))->ToString(), "1.00000000002");
  EXPECT_EQ(Quotient(Number("-3.0000000000150000000000000000000001"), Decimal(3))->ToString(),
            "-1.00000000001");
  EXPECT_FALSE(Quotient(Decimal(1), Decimal()));
}

TEST(Decimal, RoundsToDecimals) {
  EXPECT_EQ(Number("2.5").WithDecimals(0).ToFixed(), "2");
  EXPECT_EQ(Number("-3.5").WithDecimals(0).ToFixed(), "-4");
  EXPECT_EQ(Number("2").WithDecimals(2).ToFixed(), "2.00");
  EXPECT_EQ(Number("1e-60").WithDecimals(2).ToFixed(), "0.00");
  EXPECT_EQ(Number("-0.5").Floor().ToString(), "-1");
}

TEST(Decimal, RefusesRunawayGrowth) {
  Decimal value = Number("123456789123456789");
  EXPECT_THROW(for (int i = 0; i < 20; ++i) value = value * value, Error);
}

TEST(Decimal, ArithmeticObeysItsLaws) {
  std::mt19937_64 random(1);
  const auto any = [&] {
    std::string digits(1 + random() % 45, '0');
    for (char& digit : digits) digit = static_cast<char>('0' + random() % 10);
    const Decimal value = Decimal::FromDigits(digits, static_cast<int>(random() % 40) - 30);
    return random() % 2 == 0 ? value : -value;
  };
  for (int round = 0; round < 3000; ++round) {
    const Decimal a = any();
    const Decimal b = any();
    const Decimal c = any();
    ASSERT_EQ(((a + b) + c).ToString(), (a + (b + c)).ToString());
    ASSERT_EQ((a * (b + c)).ToString(), (a * b + a * c).ToString());
    ASSERT_EQ(a < b, (a - b).is_negative());
    ASSERT_EQ(Number(a.ToString()), a);
  }
}

TEST(Decimal, AlignsAtTheEdgeOfAWord) {
  const Decimal nearly(922'337'203'685'477'580);  // A tenth of the largest in a word.
  EXPECT_EQ((nearly + Number("0.7")).ToString(), "922337203685477580.7");
  EXPECT_EQ((nearly + Number("0.8")).ToString(), "922337203685477580.8");
  EXPECT_EQ((-nearly - Number("0.9")).ToString(), "-922337203685477580.9");
  EXPECT_EQ((Number("0.01") - nearly).ToString(), "-922337203685477579.99");
  EXPECT_LT(Number("0.01"), nearly);
}

TEST(DecimalSum, GivesWhatAddingEachDoes) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 300; ++round) {
    DecimalSum sum;
    Decimal wanted;
    for (int i = 0; i < round % 12; ++i) {
      const Decimal::Int128 digits = random() % 4 == 0 ? 0 : random() >> random() % 3 * 20;
      const Decimal number(random() % 8 == 0 ? -digits : digits,
                           2 - static_cast<int>(random() % 30));
      sum.Add(number);
      wanted += number;
    }
    ASSERT_EQ(sum.Total().ToFixed(), wanted.ToFixed());
  }
}

}  // namespace
}  // namespace batchtime
