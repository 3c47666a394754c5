#include <fmt/format.h>
#include <gtest/gtest.h>

#include <map>
#include <random>

#include "batchtime/batchtime.h"
#include "clock/account.h"
#include "clock/definition.h"
#include "pattern/regex.h"

namespace batchtime::clock {
namespace {

using enum Activity;
using namespace std::chrono_literals;

/// Writes a log, and knows where its time went.
class Job {
 public:
  Job& Say(std::string_view message) {
    const std::int64_t ms = 80'000'000 + now_ / 1ms;  // Shortly before midnight.
    text += fmt::format("2024-03-{:02} {:02}:{:02}:{:02},{:03} INFO {}\n", 1 + ms / 86'400'000,
                        ms / 3'600'000 % 24, ms / 60'000 % 60, ms / 1000 % 60, ms % 1000, message);
    ++line_;
    return *this;
  }
  Job& SayUnstamped(std::string_view line) {
    text.append(line) += '\n';
    ++line_;
    return *this;
  }
  Job& Spend(Activity activity, ClockTime time) {
    truth[activity] += time;
    now_ += time;
    return *this;
  }
  Job& Step(std::int64_t batch, std::string_view rest = " loss 0.5", std::uint32_t rank = 0) {
    steps.push_back({line_, batch, epoch, rank});
    return Say(fmt::format("step {}{}", batch, rest));
  }
  /// Steps without timestamps, from the first up to `last`.
  Job& Bar(std::int64_t last) {
    for (const std::int64_t batch : {std::int64_t{1}, last}) {
      steps.push_back({line_, batch});
      SayUnstamped(fmt::format("{}/100", batch));
    }
    return *this;
  }
  /// Steps of one second each, after `from` and up to `to`.
  Job& Train(std::int64_t from, std::int64_t to, std::int64_t every = 10, Activity as = kTrain) {
    for (std::int64_t batch = from + 1; batch <= to; ++batch) {
      Spend(as, 1s);
      if (batch % every == 0) Step(batch);
    }
    return *this;
  }
  Job& Start() { return Say("seed 1, 8 workers").Spend(kStartup, 20s).Say("model is ready"); }

  /// The text is fed in parts of that many lines.
  Times Accounted(std::int64_t part_size = 1000) {
    Account account;
    StampFinder finder(BuiltInWords);
    std::vector<StampedLine> lines;
    std::string_view rest = text;
    for (std::int64_t first = 1; !rest.empty(); first += part_size) {
      std::size_t end = 0;
      for (std::int64_t i = 0; i < part_size && end < rest.size(); ++i)
        end = rest.find('\n', end) + 1;
      const FollowedChunk chunk{
          0,
          rest.substr(0, end),
          '\n',
          first,
          first + part_size,
          {std::ranges::lower_bound(steps, first, {}, &StepLine::line),
           std::ranges::lower_bound(steps, first + part_size, {}, &StepLine::line)}};
      finder.Find(chunk, part_size, lines);
      account.Add(lines, first, chunk.steps);
      rest.remove_prefix(end);
    }
    silences = account.Finish().silences();
    return account.Finish().Total();
  }

  std::string text;
  std::vector<StepLine> steps;
  std::optional<std::int64_t> epoch;
  Times truth;
  std::vector<Silence> silences;

 private:
  ClockTime now_{0};
  std::int64_t line_ = 1;
};

void ExpectTruth(Job& job, std::string_view name, ClockTime within = 0s) {
  const Times times = job.Accounted();
  EXPECT_EQ(times.Sum(), job.truth.Sum()) << name;
  for (std::size_t i = 0; i < times.parts.size(); ++i) {
    EXPECT_NEAR(times.parts[i] / 1.0s, job.truth.parts[i] / 1.0s, within / 1.0s)
        << name << ": " << kActivityNames[i];
  }
}

void ValidateSilently(Job& job, Activity activity) {
  for (job.epoch = 0; job.epoch < 5; ++*job.epoch) job.Train(0, 100, 1).Spend(activity, 60s);
  job.Train(0, 100, 1);
}

using JobScript = void (*)(Job&);
const std::map<std::string_view, JobScript> kJobScripts = {
    {"plain", [](Job& job) { job.Start().Train(0, 100); }},
    {"announced and reported",
     [](Job& job) {
       job.Start().Train(0, 55).Say("Evaluating").Spend(kEval, 9s).Say("loading images");
       job.Spend(kEval, 30s).Say("val accuracy 0.5").Say("Saving model").Spend(kCheckpoint, 7s);
       job.Say("Checkpoint saved").Train(55, 100);
     }},
    {"only reported",
     [](Job& job) {
       job.Start().Train(0, 55).Spend(kEval, 30s).Say("top-1 acc 0.71").Spend(kCheckpoint, 7s);
       job.Say("saved to /data/test/best.pt").Train(55, 100);
     }},
    {"only announced",
     [](Job& job) {
       job.Start().Train(0, 50).Say("saving").Spend(kCheckpoint, 7s).Train(50, 100);
     }},
    {"told without timestamps",
     [](Job& job) {
       job.Start().Train(0, 50).Spend(kEval, 30s).SayUnstamped("Test: acc 0.5").Train(50, 80);
       job.Spend(kEval, 20s).Say("Scores:").SayUnstamped("  top1.acc:0.5").Train(80, 120);
     }},
    {"a silent evaluation after a checkpoint",
     [](Job& job) {
       job.Start().Train(0, 50).Say("Saving checkpoint").Spend(kEval, 5min).Say("Evaluating boxes");
       job.Spend(kEval, 9s).Say("mAP 0.3").Train(50, 100);
     }},
    {"a counter that stays put",
     [](Job& job) {
       job.Start().Train(0, 100, 20);
       for (int i = 0; i < 5; ++i) job.Spend(kTrain, 20s).Step(100);
     }},
    {"epochs without steps",
     [](Job& job) {
       job.Say("Loading data").Spend(kStartup, 9s);
       for (int i = 0; i < 3; ++i)
         job.Say("epoch_start")
             .Spend(kTrain, 90s)
             .Say("eval_start")
             .Spend(kEval, 9s)
             .Say("eval_stop");
     }},
    {"a stall", [](Job& job) { job.Start().Train(0, 55).Spend(kStall, 300s).Train(55, 100); }},
    {"a hang before the first step",
     [](Job& job) { job.Start().Say("start training").Spend(kStall, 1h).Train(0, 100); }},
    {"an unexplained pause after each epoch",
     [](Job& job) { ValidateSilently(job.Start(), kOther); }},
    {"a crash",
     [](Job& job) {
       job.Start().Train(0, 50).Train(50, 80, 10, kLost).SayUnstamped("Killed").Spend(kDown, 2h);
       job.Start().Train(50, 100);
     }},
    {"two crashes",
     [](Job& job) {
       job.Start().Train(0, 50).Train(50, 90, 10, kLost).Spend(kDown, 2h);
       job.Start().Train(50, 70, 10, kLost).Spend(kDown, 1min).Start().Train(50, 100);
     }},
    {"a chain of jobs",
     [](Job& job) { job.Start().Train(0, 50).Spend(kDown, 5h).Start().Train(50, 100); }},
    {"a second experiment",
     [](Job& job) { job.Start().Train(0, 80).Spend(kDown, 1h).Start().Train(0, 100); }},
    {"a resume that only its word tells",
     [](Job& job) {
       job.Step(0).Train(0, 50).Spend(kDown, 1h).Say("Resuming").Spend(kStartup, 9s).Train(50, 100);
     }},
    {"a resume that only the counter tells",
     [](Job& job) {
       job.Step(0)
           .Train(0, 60)
           .Train(60, 90, 10, kLost)
           .Spend(kDown, 1h)
           .Say("hello")
           .Train(60, 100);
     }},
    {"a restart in a log that lacks its own start",
     [](Job& job) {
       job.Step(0)
           .Train(0, 50)
           .Say("testing")
           .Spend(kEval, 90s)
           .Say("acc 0.5")
           .Spend(kDown, 30s)
           .Say("loading");
       for (int i = 0; i < 30; ++i) job.SayUnstamped("  option: 1");
       job.Spend(kStartup, 5s).Train(0, 50);
     }},
    {"a counter that starts over in each epoch",
     [](Job& job) { job.Start().Train(0, 100).Train(0, 100).Train(0, 100); }},
    {"a header that opens each epoch",
     [](Job& job) {
       for (int i = 0; i < 3; ++i) job.Say("Epoch 1 of 3").Say("rate 0.1").Train(0, 55);
       job.Train(55, 60);
     }},
    {"a rank that lags",
     [](Job& job) {
       job.Start().Train(0, 20);
       for (int batch = 30; batch < 200; batch += 10)
         job.Train(batch - 10, batch).Step(batch - 20, " loss 0.5", 1);
     }},
    {"a date that a line mentions",
     [](Job& job) {
       job.SayUnstamped("built on Jan  1 2020 10:00:00").Start().Train(0, 50);
       job.SayUnstamped("will end at 2024-03-09 10:00:00").Train(50, 100);
     }},
    {"a second logger in another zone",
     [](Job& job) {
       job.Start()
           .Train(0, 50)
           .SayUnstamped("I0301 14:14:30.123456 a")
           .SayUnstamped("I0301 14:14:30.123457 b");
       job.Train(50, 100);
     }},
    {"no counter",
     [](Job& job) {
       job.Start();
       for (int i = 0; i < 20; ++i)
         job.Spend(kTrain, 5s).Spend(kStall, i == 9 ? 99s : 0s).Say("loss 0.5");
     }},
    {"runs that die before their first step",
     [](Job& job) {
       job.Start().Spend(kDown, 5min).Start().Spend(kDown, 9h).Start().Train(0, 50);
     }},
    {"a resume with other settings",
     [](Job& job) {
       job.Say("Options of this run are alpha").Say("cuda is there").Train(0, 50).Spend(kDown, 9h);
       job.Say("Options of this run are beta").Train(50, 100);
     }},
    {"a silent pause every hundred steps",
     [](Job& job) {
       job.Start().Train(0, 100).Spend(kOther, 90s).Train(100, 200).Spend(kOther, 90s);
       job.Train(200, 230).Spend(kStall, 200s).Train(230, 300).Spend(kOther, 90s).Train(300, 400);
       job.Spend(kOther, 90s).Train(400, 500).Spend(kOther, 90s).Train(500, 550);
     }},
    {"two lines with a loss in each epoch",
     [](Job& job) {
       job.Start();
       for (int i = 0; i < 9; ++i) {
         job.Spend(kTrain, 15s).Say("Train loss: 0.5").Spend(kEval, 3s).Say("Val loss: 0.6");
         job.Say("So far the best loss is 0.5");
       }
     }},
    {"a loss that is no number",
     [](Job& job) {
       job.Start();
       for (int i = 0; i < 9; ++i) job.Spend(kTrain, 15s).Say("loss: nan");
     }},
    {"losses before and after the steps that a parser reads",
     [](Job& job) {
       const auto report = [&] {
         for (int i = 0; i < 3; ++i) job.Spend(kTrain, 30s).Say("epoch 1: loss 0.5");
       };
       job.Start();
       report();
       job.Step(90).Train(90, 200);
       report();
     }},
    {"a run that only evaluates",
     [](Job& job) {
       job.Start().Train(0, 50).Spend(kDown, 1h).Start();
       job.Say("part 1: acc 0.5").Spend(kEval, 70s).Say("part 2: acc 0.6");
     }},
    {"an export",
     [](Job& job) {
       job.Start().Train(0, 50).Say("Exporting for inference").Spend(kCheckpoint, 9s);
       job.Say("Inference model exported");
     }},
    {"a bar for each epoch, and a crash within one",
     [](Job& job) {
       const auto run = [&] {
         job.Say("Loading data").Say("model is ready");
         for (int i = 0; i < 4; ++i) job.Bar(100).Spend(kTrain, 100s).Say("Epoch 1 is over");
       };
       run();
       job.Bar(1).Spend(kDown, 9h);
       run();
     }},
    {"messages on the lines of progress bars",
     [](Job& job) {
       const std::string bar =
           "\rWork: 100%|" + std::string(90, '#') + "| 3/3 [00:09<00:00, 3s/it]";
       job.Start();
       for (int i = 0; i < 5; ++i) {
         job.Spend(kTrain, 30s).text += bar;
         job.Say("Train loss: 0.5").Spend(kEval, 9s).text += bar;
         job.Say("Val loss: 0.6");
       }
     }},
    {"messages behind thousands of redraws",
     [](Job& job) {
       job.Start();
       for (int epoch = 0; epoch < 5; ++epoch) {
         job.Spend(kTrain, 30s);
         for (int i = 1; i <= 2000; ++i)
           job.text += fmt::format("\rWork: {}/2000 [00:09<00:00, 3s/it]", i);
         job.Say("Train loss: 0.5").Spend(kEval, 9s).Say("Val loss: 0.6");
       }
     }},
    {"no training",
     [](Job& job) {
       job.Say("Loading data")
           .Spend(kStartup, 9s)
           .Say("Testing")
           .Spend(kEval, 50s)
           .Say("test acc 0.9");
       job.Spend(kOther, 5s).Say("bye");
     }},
};

TEST(WallClock, TellsEachActivity) {
  for (const auto& [name, script] : kJobScripts) {
    Job job;
    script(job);
    ExpectTruth(job, name);
    EXPECT_EQ(job.Accounted(3).parts, job.Accounted().parts) << name;
  }
}

TEST(WallClock, FindsTheCounterWhereNoParserDoes) {
  Job job;
  kJobScripts.at("two crashes")(job);
  job.steps.clear();
  ExpectTruth(job, "");
}

TEST(WallClock, FollowsALaterRunWhoseLossHasAnotherName) {
  Job job;
  const auto run = [&](std::string_view loss) {
    job.Say("Loading data").Say("model is ready");
    for (int epoch = 1; epoch <= 30; ++epoch)
      job.Spend(kTrain, 30s).Say(fmt::format("epoch {} train {} loss 0.5", epoch, loss));
  };
  run("mse");
  job.Spend(kDown, 15min);
  run("mae");
  ExpectTruth(job, "", 31s);
}

TEST(WallClock, DoesNotGuessWhenStepsWithoutTimestampsEnded) {
  Job job;
  job.Say("Loading data").Say("model is ready").Bar(100).Spend(kOther, 9h);
  job.Say("Loading data").Say("model is ready").Bar(100);
  ExpectTruth(job, "");
}

TEST(WallClock, TakesTheRestOfAnEpochFromItsLength) {
  Job job;
  job.Start();
  for (job.epoch = 1; job.epoch < 5; ++*job.epoch) {
    for (int batch = 100; batch <= 400; batch += 100)
      job.Spend(kTrain, 100s).Step(batch, "/469 loss 0.5");
    job.Spend(kTrain, 69s).Spend(kEval, 12s).Say("val loss 0.4");
  }
  ExpectTruth(job, "");
}

TEST(WallClock, TakesNoCellOfARowForDecimals) {
  Request request;
  request.text = "2026-03-14 10:00:01,1,0.5\n2026-03-14 10:00:06,6,0.5\n2026-03-14 10:00:08,2.5\n";
  request.metrics = {"clock_time"};
  request.single_value = true;
  EXPECT_EQ(Summarize(request).Value(), "7");
}

TEST(WallClock, ReadsACounterFarIntoALineAfterALeap) {
  std::string text;
  for (int step = 1; step <= 40; ++step) {
    const int second = step + (step > 20 ? 7200 : 0);
    text += fmt::format("2026-03-14 {}:00:{:02} {} step {} loss 0.5\n", 10 + second / 3600, step,
                        std::string(120, 'x'), step);
  }
  Request request;
  request.text = text;
  request.patterns = {"absent %{s:t}"};  // So that no parser counts the steps.
  request.metrics = {"clock_time"};
  request.where = {"activity=train"};
  request.single_value = true;
  EXPECT_NEAR(std::stod(Summarize(request).Value()), 39, 1);
}

TEST(WallClock, ListsTheLineBeforeAStall) {
  Job job;
  job.Start().Train(0, 50).Say("fetching shard 7").Spend(kStall, 300s).Train(50, 100).Accounted();
  ASSERT_FALSE(job.silences.empty());
  EXPECT_EQ(job.silences[0].length, 300s);
  EXPECT_EQ(job.silences[0].after.line, 8);
  EXPECT_EQ(job.silences[0].after.text(), " fetching shard 7");
}

TEST(WallClock, SeesAShortPauseInTheLongestHops) {
  Job job;
  job.Start().Train(0, 200'100, 1).Spend(kStall, 40s).Train(200'100, 201'000, 1).Accounted();
  const auto longest = [&] {
    return std::pair(job.silences.at(0).after.line, job.silences[0].length);
  };
  const std::pair<std::int64_t, ClockTime> wanted(200'102, 40s);
  EXPECT_EQ(longest(), wanted);

  // The same where the steps come as one streak.
  job.steps.resize(1);
  job.steps[0].followers = 201'000 - 1;
  job.steps[0].stride = 1;
  EXPECT_EQ(job.Accounted(300'000)[kTrain], 201'000s);
  EXPECT_EQ(longest(), wanted);
}

TEST(WallClock, TakesTheStatesOfABarTogether) {
  Job job;
  job.Start().Say("training begins");
  for (int bar = 0; bar < 5; ++bar) job.Spend(kTrain, 100s).Bar(100).Say("loss 0.5");
  const ClockTime trained = job.Accounted()[kTrain];
  EXPECT_GE(trained, 400s);

  std::vector<StepLine> together;
  for (const StepLine& step : job.steps) {
    if (step.batch == 1)
      together.push_back(
          {.line = step.line, .batch = 1, .followers = 99, .stride = 1, .redraws = true});
  }
  job.steps = together;
  EXPECT_EQ(job.Accounted()[kTrain], trained);
}

/// The longest has more marks than are judged at once, and more lines than are read in full.
TEST(WallClock, FollowsRandomJobs) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    std::mt19937 random(seed);
    const auto seconds = [&](int least, int most) {
      return std::chrono::milliseconds(
          std::uniform_int_distribution(1000 * least, 1000 * most)(random));
    };
    Job job;
    job.Start();
    const std::int64_t every = std::array{1, 10, 25}[seed % 3];
    for (std::int64_t batch = 0; batch < (seed == 0 ? 24'000 : 1500); batch += 100) {
      job.Train(batch, batch + 100, every);
      switch (random() % 6) {
        case 0: job.Say("validating").Spend(kEval, seconds(5, 90)).Say("val loss 0.3"); break;
        case 1: job.Spend(kCheckpoint, seconds(1, 30)).Say("model saved"); break;
        case 2: job.Spend(kStall, seconds(100, 900)); break;
        case 3:
          job.Train(batch + 100, batch + 150, every, kLost).Spend(kDown, seconds(5, 900)).Start();
          break;
        default: break;
      }
      if (batch + 100 >= (seed == 0 ? 24'000 : 1500)) job.Train(batch + 100, batch + 200, every);
    }
    ExpectTruth(job, std::to_string(seed), 10ms);
  }
}

TEST(WallClock, AddsUpWhateverTheLinesSay) {
  constexpr auto kMessages = std::to_array<std::string_view>(
      {"Loading data", "model is ready", "start training", "validating", "val acc 0.5", "saving",
       "saved", "Resuming", "loss 0.5", "epoch 2: loss nan", "iter 7 loss 0.1", "Epoch 3",
       "hello"});
  constexpr std::array<ClockTime, 6> kWaits = {0s, 5ms, 1s, 1s, 70s, 9min};
  for (unsigned seed = 0; seed < 150; ++seed) {
    std::mt19937 random(seed);
    Job job;
    std::int64_t batch = 0;
    for (int line = 0; line < 40; ++line) {
      if (line > 0) job.Spend(kOther, kWaits[random() % kWaits.size()]);
      const std::uint64_t choice = random() % (2 + seed % 9);
      batch = random() % 8 == 0 ? batch / 2 : batch + 50;
      if (seed % 2 == 0 && choice == 1) job.Bar(batch);
      seed % 3 != 0 && choice == 0 ? job.Step(batch)
                                   : job.Say(kMessages[random() % kMessages.size()]);
    }
    const Times times = job.Accounted();
    EXPECT_EQ(times.Sum(), job.truth.Sum()) << seed;
    EXPECT_GE(std::ranges::min(times.parts), 0s) << seed;
  }
}

TEST(WallClock, ShowsPeopleATimelineThatFitsTheScreen) {
  Job job;
  kJobScripts.at("a crash")(job);
  Request request;
  request.text = job.text;
  request.patterns = {"step %{int:batch} loss %{number:loss}"};
  request.sections = {"wall-clock/timeline"};
  const std::string table = Summarize(request).Render();
  EXPECT_LT(std::ranges::count(table, '\n'), 32) << table;
  EXPECT_TRUE(Regex(R"(\n0:08:32 +512.000 s +- +- +- +512.000 s\n)").Matches(table)) << table;
}

TEST(WallClock, GivesOrdinarySamples) {
  Job job;
  kJobScripts.at("a stall")(job);
  Request request;
  request.text = job.text;
  request.patterns = {"step %{int:batch} loss %{number:loss}"};
  const auto value = [&](const std::string& metric, const std::vector<std::string>& where) {
    Request one = request;
    one.metrics = {metric};
    one.where = where;
    one.single_value = true;
    return Summarize(one).Value();
  };
  EXPECT_EQ(value("clock_time", {}), "420");
  EXPECT_EQ(value("clock_time", {"activity=stall"}), "300");
  EXPECT_EQ(value("clock_time", {"activity=lost"}), "0");
  EXPECT_EQ(value("goodput", {}), "0.238095238095");

  const Report report = Summarize(request);
  EXPECT_TRUE(Regex(R"(\* Training gets only 23.8% of the 420 s(?s:.*)\ntrain +100.000 s +23.8%)")
                  .Matches(report.Render()))
      << report.Render();
  EXPECT_EQ(report.Render({.format = Format::kCsv}).find("clock"), std::string::npos);
}

}  // namespace
}  // namespace batchtime::clock
