#include <cmath>
#include <random>

#include "report/trend/change_points.h"
#include "unit/run_files.h"

namespace batchtime::runs_test {
namespace {

TEST(ChangePoints, FindLastingStepsOnly) {
  struct Case {
    std::vector<double> levels;
    std::vector<std::size_t> starts;
  };
  const std::vector<Case> cases = {
      {{100, 101, 99, 100, 102, 100}, {0}},
      {{100, 101, 99, 135, 136, 134}, {0, 3}},
      {{100, 101, 160, 99, 100, 101}, {0}},
      {{100, 101, 99, 100, 101, 120}, {0, 5}},
      {{100, 101, 99, 120, 121, 119, 100, 99, 101}, {0, 3, 6}},
      {{100, 100, 100}, {0}},
      {{100}, {0}},
  };
  for (Case c : cases) {
    for (double& level : c.levels) level = std::log(level);
    std::vector<std::size_t> starts;
    for (const Stretch& stretch : FindStretches(c.levels, 0)) starts.push_back(stretch.first);
    EXPECT_EQ(starts, c.starts) << c.levels.size();
  }
}

TEST(ChangePoints, CatchEveryStepOfFifteenPercentAndSeldomNoise) {
  std::mt19937 random(1);
  std::normal_distribution noise(0.0, 0.015);
  int false_alarms = 0;
  int false_steps = 0;
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<double> values(25);
    for (double& value : values) value = noise(random);
    false_alarms += values.back() > 0 && JudgeNewest(values, 0).p <= 0.02 ? 1 : 0;
    false_steps += FindStretches(values, 0).size() > 1 ? 1 : 0;
    const std::size_t step = 1 + trial % 24;
    for (std::size_t run = step; run < values.size(); ++run) values[run] += std::log(1.15);
    EXPECT_EQ(std::ranges::count(FindStretches(values, 0), step, &Stretch::first), 1) << trial;
    EXPECT_TRUE(step < 24 || JudgeNewest(values, 0).p <= 0.02) << trial;
  }
  EXPECT_LE(false_alarms, 10);
  EXPECT_LE(false_steps, 10);
}

constexpr const char* kTimerPattern = " -e '%{int:batch} %{ms:step_time} %{ms:load} %{ms:opt}' ";

/// Nights that differ by a percent, and whose `opt` takes `extra` more.
std::string NightLog(int night, int extra) {
  std::string log;
  for (int step = 0; step < 4; ++step)
    log += fmt::format("{} {} 50 {}\n", step, 100 + night % 2 + extra, 10 + extra);
  return log;
}

TEST(Trend, NamesTheNightAndItsCause) {
  const ScratchFolder folder;
  for (int night = 6; night <= 11; ++night) {
    WriteFile(fmt::format("logs/n{}", night), NightLog(night, night < 11 ? 0 : 30));
    // Each summary is of a log of the same name.
    WriteFile("train.log", NightLog(night, night < 11 ? 0 : 30));
    WriteFile(fmt::format("saved/n{}", night),
              Summarize(RequestOf(std::string("train.log --save x") + kTimerPattern)).Save());
  }
  WriteFile("logs/README.md", "Nightly runs");
  for (const std::string inputs :
       {"logs", "saved",
        "logs/n11 saved/n6 logs/n10 logs/n9 logs/n8 logs/n7 --path-labels '/(?P<night>n.*)'"}) {
    const Report report = Trend(RequestOf(inputs + " -m step_time" + kTimerPattern), "15%");
    EXPECT_EQ(CellsOf(report, "run", "levels"), (Lines{"n6", "n7", "n8", "n9", "n10", "n11"}));
    EXPECT_EQ(CellsOf(report, "run before after", "steps"), Lines{"n11 100 131"}) << inputs;
    EXPECT_EQ(report.Regressions(),
              Lines{"step_time got worse by 31.0% in n11, through opt +30 ms"});
  }
}

TEST(Trend, NamesNoCauseThatExplainsLittle) {
  const ScratchFolder folder;
  for (int night = 1; night <= 5; ++night) {
    std::string log;
    for (int step = 0; step < 9; ++step)
      log += fmt::format("{} {}\n", step, night < 5 ? "100 10" : "120 12");
    WriteFile(fmt::format("logs/{}", night), log);
  }
  const Request request =
      RequestOf("logs -m step_time -e '%{int:batch} %{ms:step_time} %{ms:data_time}'");
  EXPECT_EQ(Trend(request, "5%").Regressions(), Lines{"step_time got worse by 20.0% in 5"});
}

TEST(Trend, GatesTheNewestRunOnly) {
  struct Case {
    std::vector<int> extras;
    bool fails;
  };
  const std::vector<Case> cases = {
      {{0, 0, 0, 0, 0, 0}, false},
      {{0, 0, 0, 0, 0, 4}, false},
      {{0, 0, 0, 0, 0, 9}, true},
      {{30, 30, 30, 30, 30, 0}, false},
      {{0, 0, 0, 30, 30, 30}, false},
      {{0, 0, 0, 0, 30, 30}, true},
      {{0, 20, 5, 25, 0, 15, 25}, false},
      {{0, 0, 90, 0, 0, 0, 0, 15}, true},
      {{0, 0, 9}, true},
  };
  for (const Case& c : cases) {
    const ScratchFolder folder;
    for (std::size_t night = 0; night < c.extras.size(); ++night)
      WriteFile(std::to_string(night), NightLog(static_cast<int>(night), c.extras[night]));
    const Report report = Trend(RequestOf(std::string(". -m step_time") + kTimerPattern), "5%");
    EXPECT_EQ(!report.Regressions().empty(), c.fails) << fmt::format("{}", c.extras);
  }
}

TEST(Trend, NamesTheRunThatItCannotUse) {
  const ScratchFolder folder;
  for (const char* name : {"a", "b", "c"}) WriteFile(name, "x_ms,y_ms\n1,2\n");
  WriteFile("lacks", "y_ms\n2\n");
  WriteFile("empty", "");
  WriteFile("s1", Summarize(RequestOf("a -p csv -m x --save x")).Save());
  WriteFile("s2", Summarize(RequestOf("a -p csv -m x,y --save x")).Save());
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"a b", "only a, b"},
      {"a b c lacks -m x", "lacks"},
      {"a b c lacks", "lacks: this run has no x"},
      {"a b c empty", "empty"},
      {"a s1 s2", "s2 and s1 are summaries of different queries"},
  };
  for (const auto& c : cases) {
    const std::string refusal = RefusalOf([&] { return Trend(RequestOf(c.first + " -p csv")); });
    EXPECT_NE(refusal.find(c.second), std::string::npos) << c.first << ": " << refusal;
  }
}

}  // namespace
}  // namespace batchtime::runs_test
