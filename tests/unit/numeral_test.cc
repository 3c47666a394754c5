#include "number/numeral.h"

#include <gtest/gtest.h>

namespace batchtime {
namespace {

std::string TextOf(const Numeral& numeral) {
  return numeral.ok() ? numeral.value.ToString() : "fault";
}
std::string Guessed(std::string_view text) {
  return TextOf(ReadNumber(text, DecimalMark::kEither));
}
std::string Seconds(std::string_view text) {
  return TextOf(ReadDuration(text, DecimalMark::kEither));
}

TEST(Numeral, ReadsSeparatorsWhereTheyLeaveNoDoubt) {
  EXPECT_EQ(Guessed("1,5"), "1.5");
  EXPECT_EQ(Guessed("0,123"), "0.123");
  EXPECT_EQ(Guessed("4,656.25"), "4656.25");
  EXPECT_EQ(Guessed("4.656,25"), "4656.25");
  EXPECT_EQ(Guessed("1,234,567"), "1234567");
  EXPECT_EQ(Guessed("1'234.5"), "1234.5");
  EXPECT_EQ(Guessed("1\u202F234,5"), "1234.5");
  EXPECT_EQ(Guessed("1.234"), "1.234");
  EXPECT_EQ(Guessed("-2.5E+01"), "-25");
}

TEST(Numeral, RefusesWhatItCannotTell) {
  EXPECT_EQ(ReadNumber("1,234", DecimalMark::kEither).fault, NumeralFault::kAmbiguous);
  EXPECT_EQ(TextOf(ReadNumber("1,234", DecimalMark::kPoint)), "1234");
  EXPECT_EQ(TextOf(ReadNumber("1,234", DecimalMark::kComma)), "1.234");
  EXPECT_EQ(ReadNumber("1.2.3", DecimalMark::kEither).fault, NumeralFault::kMalformed);
  EXPECT_EQ(ReadNumber("-nan", DecimalMark::kEither).fault, NumeralFault::kNotFinite);
  EXPECT_EQ(ReadNumber("N/A", DecimalMark::kEither).fault, NumeralFault::kAbsent);
  EXPECT_EQ(ReadNumber("1e999999999", DecimalMark::kEither).fault, NumeralFault::kTooLarge);
  EXPECT_EQ(ReadNumber(std::string(401, '1'), DecimalMark::kEither).fault, NumeralFault::kTooLarge);
}

TEST(Numeral, ReadsDurations) {
  EXPECT_EQ(Seconds("1.5e-03 s"), "0.0015");
  EXPECT_EQ(Seconds("3us"), "0.000003");
  EXPECT_EQ(Seconds("3 µs"), "0.000003");
  EXPECT_EQ(Seconds("3 μs"), "0.000003");
  EXPECT_EQ(Seconds("1h2m3.5s"), "3723.5");
  EXPECT_EQ(Seconds("1 day, 8:45:16"), "117916");
  EXPECT_EQ(Seconds("02:16.411"), "136.411");
  EXPECT_EQ(Seconds("3 parsecs"), "fault");
}

}  // namespace
}  // namespace batchtime
