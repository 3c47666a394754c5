// Batches that are added up as a streak give what they give one by one.

#include "aggregate/streak.h"

#include <fmt/format.h>

#include <random>

#include "aggregate/summary.h"
#include "unit/engine.h"

namespace batchtime::engine_test::streak {
namespace {

/// Of the first of these batches, each of which has one sample.
std::uint32_t LengthAfterFirst(const std::vector<std::int64_t>& batches) {
  const ReadySeries series(Series{});
  SampleBlock block;
  for (const std::int64_t batch : batches) {
    const Context context{.batch = batch, .ordinal = batch};
    block.Add(context, series, {Decimal(1)});
    block.EndBatch(context, BatchEnd::kComplete);
  }
  const std::vector<CellFinder::Route> routes(batches.size());
  return StreakAfter(block.segments(), block.samples(), routes).length;
}

TEST(Streak, EndsBeforeTheLastBatchThatKeepsTheStride) {
  EXPECT_EQ(LengthAfterFirst({10, 20, 30, 40, 50, 55, 60}), 3);
  EXPECT_EQ(LengthAfterFirst({10, 20, 30, 35, 40, 45, 50}), 0);
  EXPECT_EQ(LengthAfterFirst({50, 40, 30, 20, 10, 0}), 0);
}

TEST(Streak, CountsAndTracksAsSingleBatchesDo) {
  std::mt19937 random(1);
  const auto up_to = [&](unsigned most) { return static_cast<std::int64_t>(1 + random() % most); };
  const auto shown = [](const Summary::Tally& tally, const Track& track) {
    std::string text =
        fmt::format("{} {} {} {} {} {}", tally.batches, tally.highest, tally.skipped.first,
                    track.shift, track.base, track.latest_total);
    for (const Track::Bucket& bucket : track.buckets) {
      text += fmt::format(" {}/{}/{}@{}", bucket.sum, bucket.batches, bucket.peak,
                          bucket.peak_at.batch);
    }
    return text;
  };
  for (int round = 0; round < 200; ++round) {
    std::array<Summary::Tally, 2> tallies;
    std::array<Track, 2> tracks = {Track{16}, Track{16}};
    for (std::int64_t ordinal = up_to(3) - 1; ordinal < 2000;) {
      const std::int64_t stride = up_to(4);
      const std::int64_t span = up_to(4);
      std::vector<double> totals(up_to(100));
      for (double& total : totals) total = static_cast<double>(up_to(50)) / 10;
      tallies[0].CountEach(ordinal, stride, span, std::ssize(totals));
      tracks[0].AddEach(ordinal, stride, span, totals, {{}, ordinal});
      for (const double total : totals) {
        tallies[1].Count(ordinal, span);
        tracks[1].Add(ordinal, span, total, {{}, ordinal});
        ordinal += stride;
      }
      ASSERT_EQ(shown(tallies[0], tracks[0]), shown(tallies[1], tracks[1]));
      ordinal = std::max<std::int64_t>(0, ordinal + up_to(20) - 10);
    }
  }
}

TEST(Streak, ChangesNoSummary) {
  const std::string parser = R"(
name = "loop"
[[rule]]
match = 'epoch %{int:epoch} step %{int:batch} took %{s:step_time}(?: wait %{s:data_time})?'
)";
  std::mt19937 random(2);
  for (int round = 0; round < 12; ++round) {
    std::string log;
    for (unsigned line = 0, step = 0, stride = 1; line < 300; ++line) {
      if (random() % 40 == 0) stride = 1 + random() % 3;
      step = random() % 200 == 0 ? step / 2 : step + (random() % 50 == 0 ? 0 : stride);
      log += fmt::format("epoch {} step {} took {}.5{}\n", line / 100, step, random() % 9,
                         random() % 30 == 0 ? "" : " wait 0.25");
    }
    const std::string mean = round % 2 == 0 ? "" : R"(mean = { over = "window", size = "4" })";
    for (const char* options : {"--save -", "--by epoch --stats per_batch,max", "--skip 7"}) {
      const Question question{log, options, parser + mean};
      const Answer in_streaks = Ask(question);
      const Answer line_by_line = Ask(question, {1, 1, false});
      ASSERT_EQ(in_streaks.table, line_by_line.table) << options;
      ASSERT_EQ(in_streaks.summary, line_by_line.summary) << options;
    }
  }
}

}  // namespace
}  // namespace batchtime::engine_test::streak
