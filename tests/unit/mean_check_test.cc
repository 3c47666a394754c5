// Simulated training loops, whose true times are known, against what is read from their logs.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "batchtime/batchtime.h"

namespace batchtime {
namespace {

struct LoggedLoop {
  int steps;
  int print_every;
  int window = 20;  ///< The parser takes it to be 20.
  bool has_eta = true;
  bool has_total = true;
  double tolerance = 0.01;
};

/// A slow first step, and stalls now and then.
std::vector<double> StepTimes(int steps, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<double> times = {8};
  while (std::ssize(times) < steps)
    times.push_back(random() % 97 == 0 ? 5 : 0.2 + static_cast<double>(random() % 100) / 2000);
  return times;
}

std::string AsClock(double seconds) {
  const int whole = static_cast<int>(seconds);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

std::string LogOfLoop(const LoggedLoop& loop, const std::vector<double>& times) {
  const auto mean = [&](int from, int to) {
    return std::accumulate(times.begin() + from, times.begin() + to, 0.0) / (to - from);
  };
  std::string log;
  for (int i = 0; i < loop.steps; ++i) {
    if (i % loop.print_every != 0 && i != loop.steps - 1) continue;
    log += fmt::format("Epoch: [0]  [{}/{}]  eta: {}  time: {:.4f}  data: 0.0000\n", i, loop.steps,
                       loop.has_eta ? AsClock(mean(0, i + 1) * (loop.steps - i)) : "9:00:00",
                       mean(std::max(0, i + 1 - loop.window), i + 1));
  }
  if (loop.has_total) {
    log += fmt::format("Epoch: [0] Total time: {} ({:.4f} s / it)\n",
                       AsClock(mean(0, loop.steps) * loop.steps), mean(0, loop.steps));
  }
  return log;
}

Request StepsOfLog(const std::string& log) {
  Request request;
  request.text = log;
  request.metrics = {"step_time"};
  return request;
}

TEST(MeanCheck, FindsTheTrueTotalOfALoop) {
  const std::vector<LoggedLoop> loops = {
      // The windows alone, which overlap or abut.
      {6, 1, 20, false, false, 0.001},
      {150, 1, 20, false, false, 0.005},
      {301, 10, 20, false, false, 0.001},
      {301, 20, 20, false, false, 0.001},
      {301, 7, 20, false, false, 0.05},
      // They miss most steps, or are not of the size that the parser thinks.
      {2001, 100},
      {2001, 100, 20, false},
      {501, 10, 1},
      {501, 20, 5, true, true, 0.05},
      {501, 10, 1000},
  };
  for (const LoggedLoop& loop : loops) {
    for (unsigned seed = 0; seed < 3; ++seed) {
      const std::vector<double> times = StepTimes(loop.steps, seed);
      const double total = std::accumulate(times.begin(), times.end(), 0.0);
      EXPECT_NEAR(std::stod(Summarize(StepsOfLog(LogOfLoop(loop, times))).Value()), total,
                  loop.tolerance * total)
          << fmt::format("{} steps, every {}, window {}, seed {}", loop.steps, loop.print_every,
                         loop.window, seed);
    }
  }
}

TEST(MeanCheck, GoesByTheEtaInAnUnfinishedEpoch) {
  const std::vector<double> times = StepTimes(5001, 1);
  const std::string log = LogOfLoop({5001, 500}, times);
  const std::string start = log.substr(0, log.find("Epoch: [0]  [2500/"));
  EXPECT_NEAR(std::stod(Summarize(StepsOfLog(start)).Value()),
              std::accumulate(times.begin(), times.begin() + 2001, 0.0), 1.5);
}

TEST(MeanCheck, WarnsWhereStepsExceedAStatedTotalAndNothingCanGiveWay) {
  const Report report =
      Summarize(StepsOfLog("Epoch: [0]  [ 0/21]  eta: 0:00:21  time: 1.0000  data: 0.0000\n"
                           "Epoch: [0]  [20/21]  eta: 0:00:01  time: 1.0000  data: 0.0000\n"
                           "Epoch: [0] Total time: 0:00:10\n"));
  ASSERT_EQ(report.Warnings().size(), 1U);
  EXPECT_NE(report.Warnings()[0].find("add up to 21.0 s"), std::string::npos);
}

}  // namespace
}  // namespace batchtime
