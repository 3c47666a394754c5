#include "report/compare/statistics.h"

#include <gtest/gtest.h>

#include "aggregate/distribution.h"
#include "aggregate/track.h"

namespace batchtime {
namespace {

TEST(MannWhitney, IsExactForSmallSamples) {
  // Of the 70 ways to pick four of eight ranks, two are this extreme, and four that extreme.
  EXPECT_DOUBLE_EQ(MannWhitney({1, 2, 3, 4}, {5, 6, 7, 8}).value(), 2.0 / 70);
  EXPECT_DOUBLE_EQ(MannWhitney({1, 2, 3, 5}, {4, 6, 7, 8}).value(), 4.0 / 70);
  EXPECT_FALSE(MannWhitney({1, 2, 3}, {4, 5, 6}));
  EXPECT_DOUBLE_EQ(MannWhitney({1, 1, 1, 1}, {1, 1, 1, 1}).value(), 1);
}

TEST(StudentTail, AgreesWithThePrintedTables) {
  struct Case {
    double t;
    double freedom;
    double tail;
  };
  for (const Case& c : {Case{12.706, 1, 0.025},
                        {6.965, 2, 0.01},
                        {10.215, 3, 0.001},
                        {2.776, 4.9, 0.025},
                        {2.750, 30, 0.005},
                        {1.960, 1e9, 0.025},
                        {0, 7, 0.5}})
    EXPECT_NEAR(StudentTail(c.t, c.freedom), c.tail, c.tail / 100) << c.freedom;
}

TEST(Spearman, GivesTiesTheirMeanRank) {
  using Values = std::vector<double>;
  EXPECT_DOUBLE_EQ(Spearman(Values{1, 2, 3, 4}, Values{9, 5, 1, 0}).value(), -1);
  EXPECT_NEAR(Spearman(Values{1, 2, 3, 4}, Values{1, 1, 2, 3}).value(), 0.9486832980505138, 1e-12);
  EXPECT_FALSE(Spearman(Values{1, 2, 3}, Values{7, 7, 7}));
}

TEST(Distribution, WeighsMeansByTheirCount) {
  Distribution values;
  values.Add(Decimal(1), 1);
  values.Add(Decimal(25, -1), 1);
  EXPECT_EQ(values.Quantile(Decimal(5, -1))->ToString(), "1.75");
  values.Add(Decimal(10), 3);
  EXPECT_EQ(values.Quantile(Decimal(5, -1))->ToString(), "10");
  EXPECT_EQ(values.Quantile(Decimal(375, -3))->ToString(), "6.25");
}

TEST(Track, StaysSmallAndKeepsASpike) {
  Track track{16};
  for (std::int64_t batch = 0; batch < 100'000; ++batch)
    track.Add(batch, 1, batch == 54'321 ? 9 : 1, {{}, batch});
  EXPECT_LE(track.buckets.size(), 16U);
  const Track::Bucket spike = std::ranges::max(track.buckets, {}, &Track::Bucket::peak);
  EXPECT_EQ(spike.peak, 9);
  EXPECT_EQ(spike.peak_at.batch, 54'321);
}

}  // namespace
}  // namespace batchtime
