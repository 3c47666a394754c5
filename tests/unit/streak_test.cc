// Batches that are added up as a streak give what they give one by one.

#include <fmt/format.h>

#include <random>

#include "aggregate/find_streak.h"
#include "aggregate/summary.h"
#include "extract/compile/rule_book.h"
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
    std::array<Summary::Tally, 2> spans;
    std::array<Track, 2> tracks = {Track{16}, Track{16}};
    for (std::int64_t ordinal = up_to(3) - 1; ordinal < 2000;) {
      const Streak streak{static_cast<std::uint32_t>(up_to(100)), up_to(4)};
      tallies[0].CountEach(ordinal - streak.stride, streak);
      std::vector<Track::Step> steps;
      for (std::uint32_t i = 0; i < streak.length; ++i, ordinal += streak.stride) {
        tallies[1].Count(ordinal, 1);
        // Some come again, or late.
        const std::int64_t at =
            std::max<std::int64_t>(0, ordinal - (up_to(10) == 1 ? up_to(6) : 0));
        steps.push_back({at, up_to(4), static_cast<double>(up_to(50)) / 10});
        tracks[1].Add(at, steps.back().span, steps.back().total, {{}, at + 7});
      }
      tracks[0].AddEach(steps, {{}, 7});
      for (const Track::Step& step : steps) spans[1].Count(step.ordinal, step.span);
      spans[0].CountEach(steps);
      ASSERT_EQ(spans[0].batches, spans[1].batches);
      ASSERT_EQ(shown(tallies[0], tracks[0]), shown(tallies[1], tracks[1]));
      ordinal = std::max<std::int64_t>(0, ordinal + up_to(20) - 10);
    }
  }
}

/// Steady for some dozens of lines at a time. Then one of the things happens that end a streak.
std::string RestlessLog(std::mt19937& random) {
  const auto one_in = [&](unsigned times) { return random() % times == 0; };
  std::string log;
  unsigned epoch = 0;
  unsigned step = 0;
  unsigned stride = 1;
  unsigned total = 900;
  unsigned milliseconds = 0;
  bool has_gaps = false;
  const bool has_whole_seconds = one_in(3);
  const unsigned bias = one_in(2) ? 0 : 15;
  for (unsigned line = 0; line < 700; ++line) {
    if (one_in(90)) stride = 1 + random() % 3 * 2;
    if (one_in(150)) has_gaps = !has_gaps;
    if (one_in(300)) total += 100;
    if (one_in(120)) {
      ++epoch;
      step = one_in(2) ? 0 : step;
    }
    if (one_in(400)) step /= 2;
    if (one_in(400)) milliseconds /= 2;
    if (one_in(100)) log += one_in(2) ? "validating\n" : fmt::format("total {} s\n", step / 4);
    if (has_gaps) log += "other output\n";
    const unsigned each = one_in(200) ? 1 : 200 + random() % 100;
    step += one_in(700) ? 0 : stride * (one_in(200) ? 20 : 1);
    milliseconds += (each + bias) * stride + (one_in(150) ? 400'000 : 0);
    log +=
        fmt::format("at {} epoch {} step {}/{} took {}{}\n",
                    (milliseconds - (has_whole_seconds ? milliseconds % 1000 : 0)) / 1000.0, epoch,
                    step, total, one_in(300) ? -1 : each / 1000.0, one_in(60) ? "" : " wait 0.025");
  }
  return log;
}

void ExpectSameInStreaks(const std::string& log, const std::string& parser,
                         ShortCutCounts& counts) {
  for (const char* options : {"--save -", "-m step_time --by epoch --stats per_batch,max,p50",
                              "--where epoch=1", "--skip 7"}) {
    const Question question{log, options, parser};
    const Answer line_by_line = Ask(question, {1, 1, false});
    for (const Engine& engine : {Engine{1 << 18, 1, false, &counts}, Engine{3000, 1, false}}) {
      const Answer in_streaks = Ask(question, engine);
      ASSERT_EQ(in_streaks.table, line_by_line.table) << options;
      ASSERT_EQ(in_streaks.summary, line_by_line.summary) << options;
    }
  }
}

/// Means that are true of the steps, of which a few are slow. The eta may count more than those.
std::string LogOfMeans(std::mt19937& random, std::size_t stride, double eta_share) {
  constexpr std::size_t kSteps = 1500;
  constexpr std::size_t kWindow = 20;
  std::string log;
  std::vector<double> so_far = {0};
  for (std::size_t step = 1; step <= kSteps; ++step) {
    so_far.push_back(so_far.back() +
                     (random() % 200 == 0 ? 9 : 0.2 + static_cast<double>(random() % 100) / 1000));
    if (step % stride != 0) continue;
    const std::size_t held = std::min(step, kWindow);
    const double window = (so_far[step] - so_far[step - held]) / static_cast<double>(held);
    const double all = so_far[step] / static_cast<double>(step);
    log += fmt::format(
        "epoch 1 step {}/{} eta {:.0f} window {:.4f} {:.{}f} all {:.3f} {:.3f} last 0.25 0.02\n",
        step, kSteps, all * eta_share * static_cast<double>(kSteps - step), window, window / 10,
        random() % 50 == 0 ? 3 : 4, all, all / 10);
  }
  return log;
}

TEST(Streak, ChangesNoPrintedMean) {
  constexpr std::string_view kParser = R"(
name = "loop"
[[rule]]
match = 'epoch %{{int:epoch}} step %{{int:batch}}/%{{int:_all}} eta %{{s:_eta}} .*{} %{{s:step_time}} %{{s:data_time}} .*last %{{s:_step}} %{{s:_wait}}'
{}
)";
  const std::string eta =
      R"(check = { seconds = "_eta + 0.5", within = "1 + step_time", batches = "_all - batch" })";
  const std::vector<std::pair<std::string, std::string>> rules = {
      {"window", "mean = { over = 20 }"},
      {"window", "mean = { over = 20 }\n" + eta},
      {"window", "mean = { over = 60 }\n" + eta},  // Which it is not.
      {"all",
       R"(mean = { over = "start", of = ["step_time", "data_time"], last = ["_step", "_wait"] })"}};
  std::mt19937 random(3);
  for (const auto& [word, keys] : rules) {
    ShortCutCounts counts;
    for (const auto& [stride, eta_share] :
         {std::pair(1, 1.0), {5, 1.1}, {10, 1.0}, {15, 1.0}, {25, 1.1}}) {
      SCOPED_TRACE(fmt::format("{} at a stride of {}", keys, stride));
      ExpectSameInStreaks(LogOfMeans(random, stride, eta_share), fmt::format(kParser, word, keys),
                          counts);
    }
    EXPECT_GT(counts.in_streaks, 1000);
  }
}

TEST(Streak, ChangesNoSummary) {
  constexpr std::string_view kParser = R"(
name = "loop"
[[rule]]
match = '^validating'
set = {{ _pauses = "(_pauses or 0) + 1" }}
[[rule]]
match = '^total %{{s:_stated}}'
check = {{ seconds = "_stated", batches = "batch", within = "1" }}
[[rule]]
match = 'at %{{s:_now}} epoch %{{int:epoch}} step %{{int:batch}}/%{{int:_all}} took %{{s:_step}}(?: wait %{{s:_wait}})?'
samples = [{}]
{}
)";
  const std::string both =
      R"({ metric = "step_time", value = "_step" }, { metric = "data_time", value = "_wait" })";
  const std::string steps = R"({ metric = "step_time", clock = "_now", counter = "batch")";
  const std::string epochs = R"({ metric = "epoch_time", clock = "_now", counter = )";
  const std::vector<std::pair<std::string, std::string>> rules = {
      {both, ""},
      {both, R"(when = "_step < 0.298")"},
      {R"({ metric = "step_time", value = "_step * 3", batches = "3", estimated = "_step > 0.29" })",
       ""},
      {both, R"(mean = { over = "interval" })"},
      {both + R"(, { metric = "epoch_time", each = "_step", total = "_all / 10" })",
       R"(mean = { over = "interval" })"},
      {both + R"(, { metric = "epoch_time", each = "_step", total = "_all / 10", so_far = true })",
       ""},
      {both, R"x(when = "_all != _declined or missing(_declined)"
set = { _declined = "if(_all > _usual, _all + 100, _declined)", _usual = "min(_all, (_usual or 0) + 300)" })x"},
      {both, R"(when = "epoch % 3 != 1 or _all == _last_all"
set = { _last_all = "_all" }
[[rule]]
match = 'step %{int:batch}/%{int:_total} took %{s:other_time}'
when = "_total != _last_all or epoch == 2"
)"},
      {both, R"x([[rule]]
match = 'took %{s:other_time}(?: wait %{s:_seen})?'
when = "missing(_seen)")x"},
      {both, R"(mean = { over = "start", pauses = "_pauses" })"},
      {both, R"(mean = { over = "window" })"},
      {both, "mean = { over = 3 }\ncheck = { clock = \"_now\", within = \"1\" }"},
      {both, "mean = { over = \"window\" }\ncheck = { clock = \"_now\", within = \"0.1\" }"},
      {both,
       R"(mean = { over = "start", of = ["step_time", "data_time"], last = ["_step", "_wait"] })"},
      {both, R"(mean = { over = 15 }
check = { seconds = "_all - 600 - 0.25 + _step", within = "0.5 + _wait", batches = "_all + 300" })"},
      {R"({ metric = "step_time", value = "_step * 2" }, { metric = "data_time", value = "_wait" })",
       R"(mean = { over = 6, size = "_all / 100" }
check = { seconds = "_all / 2", batches = "_all - batch" })"},
      {both, R"(when = "batch > 0 or _all > 1000")"},
      {both, R"x([[rule]]
match = 'step %{int:batch}/%{int:_total} took %{s:other_time}'
when = "_total > 1000")x"},
      {both, "mean = { over = 1 }\ncheck = { seconds = \"_all / 4\", batches = \"_all\" }"},
      {steps + "}, " + epochs + R"("epoch", opens = true })", ""},
      {steps + "}, " + epochs + R"("batch", total = "_all / 10" })", ""},
      {steps + R"(, pauses = "_pauses", opens = true })", ""},
      {steps + R"(, from_zero = true, length = "_all", pace = "_step" }, )" + epochs +
           R"("batch", total = "_all", from_zero = true })",
       ""}};
  std::mt19937 random(2);
  for (const auto& [samples, keys] : rules) {
    SCOPED_TRACE(fmt::format("{} {}", samples, keys));
    ShortCutCounts counts;
    for (int round = 0; round < 2; ++round)
      ExpectSameInStreaks(RestlessLog(random), fmt::format(kParser, samples, keys), counts);
    EXPECT_GT(counts.in_streaks, 200);
  }
}

}  // namespace
}  // namespace batchtime::engine_test::streak
