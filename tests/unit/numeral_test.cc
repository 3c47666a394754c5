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
}

TEST(Numeral, ReadsAllPartsOfADurationOrNone) {
  const std::vector<std::pair<std::string_view, std::string_view>> cases = {
      {"1min 3s", "63"},
      {"2 min 30 s", "150"},
      {"1 minute 30 seconds", "90"},
      {"1h 2min 3s", "3723"},
      {"1 hour, 2 minutes and 3.5 seconds", "3723.5"},
      {"1h30m", "5400"},
      {"1h 30", "5400"},
      {"2m30", "150"},
      {"5m", "300"},
      {"1d2h", "93600"},
      {"2 days", "172800"},
      {"1w 1d", "691200"},
      {"1s 500ms", "1.5"},
      {"-1min 3s", "-63"},
      {"1min 3,5s", "63.5"},
      {"0.125D+03 s", "125"},
      {"1-02:03:04", "93784"},
      {"0 days 00:01:02.5", "62.5"},
      {"1.0m 3.5s", "63.5"},
      {"1h:02m:03s", "3723"},
      {"1 min.  3 sec", "63"},
      {"1d 2:3:4", "93784"},
      {"2:30 h", "fault"},
      {"3 parsecs", "fault"},
      {"3s 1min", "fault"},
      {"1min 3", "fault"},
      {"1min ", "fault"},
      {"1-02:03", "fault"},
      {"1:02:03:04", "fault"},
      {"12x30:45", "fault"},
      {"3d", "fault"},
      {"1min -3s", "fault"},
      {"12", "fault"},
      {"ms 5", "fault"},
  };
  for (const auto& [text, seconds] : cases) EXPECT_EQ(Seconds(text), seconds) << text;
  EXPECT_EQ(ReadDuration("-nan ms", DecimalMark::kEither).fault, NumeralFault::kNotFinite);
  EXPECT_EQ(ReadDuration("infs", DecimalMark::kEither).fault, NumeralFault::kNotFinite);
  EXPECT_EQ(ReadDuration("N/A", DecimalMark::kEither).fault, NumeralFault::kAbsent);
}

TEST(Numeral, ReadsFortranExponents) {
  EXPECT_EQ(Guessed("0.1250D+03"), "125");
  EXPECT_EQ(Guessed("-5.d-1"), "-0.5");
  EXPECT_EQ(Guessed("1.0d0"), "1");
  EXPECT_EQ(Guessed("3d4"), "fault");
}

}  // namespace
}  // namespace batchtime
