#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <random>

#include "unit/inference_cases.h"

namespace batchtime {
namespace {

/// Steps of half a second. In `line`, {i} is the step, {t} the seconds so far, {min} the minutes,
/// and {left} the whole minutes that are left.
std::string StepsLike(const char* line) {
  return LinesUpTo(2000, 50, [=](int i) {
    const double now = i / 2.0 + i % 150 / 200.0;
    return fmt::format(fmt::runtime(line), fmt::arg("i", i), fmt::arg("t", now),
                       fmt::arg("min", now / 60), fmt::arg("left", (2000 - i) / 120));
  });
}

TEST(Inference, FindsTheTimeAmongOtherFields) {
  for (const char* line : {
           "step {i} | loss 0.3 | {left}min left | 500 ms",
           "step {i}/2000  loss 0.3  {min:.2f}m elapsed  ~{left}m remaining",
           "step {i} loss 0.3 scale 65536 sec/step 0.500",
           "step {i} loss 0.3 step_time=0.500s [{t:.0f}s]",
           "step {i}, loss 0.3, ETA: 0.1h, 500ms/step",
           "step {i}  loss 0.3  eta 0:05:37  {t:.1f}s",
           "step {i} loss 0.3 time: {t:.1f}  tok/s 1,418,207",
           "step {i} loss 0.3 it_s=2.00",
           "step {i} loss 0.3 iter_t 0.500",
           "step {i} loss 0.3 BT 0.500 DT 0.100",
           "step {i} loss 0.3 eta 0-01:02:03 time_avg 0.500",
           "step {i} loss tensor(0.3, grad_fn=<NllLossBackward>) time {t:.2f}",
           "('step', {i}, 'loss', 0.3, 'elapsed', {t:.2f})",
           "step\t{i}\tloss\t0.3\telapsed\t{t:.2f}",
           "[{t:9.3f}] step {i} loss 0.3",
           "[{i} | {t:.2f}] loss=0.3",
           "Step, {i}, Loss, 0.3, TrainTime, {t:.3f},",
           "[DQN s1] step= {i} | loss=0.3 | elapsed={t:.1f}s",
           "runtime.step={i}, loss=0.3, elapsed={t:.2f}",
           "step {i} | residual {min:.4f} | elapsed {t:.1f}s",
       })
    EXPECT_NEAR(InferredMean(StepsLike(line), kMeanStep).value_or(0), 0.5, 0.005) << line;
}

/// Steps of 1.5 s. In `line`, {i} is the step, and the other names are units of its time.
std::string StepsIn(const char* line) {
  return LinesUpTo(60, 1, [=](int i) {
    const double seconds = 1.5 + (i % 3 - 1) / 50.0;
    const int ms = static_cast<int>(std::lround(seconds * 1e3));
    return fmt::format(fmt::runtime(line), fmt::arg("i", i), fmt::arg("s", seconds),
                       fmt::arg("ms", ms), fmt::arg("over", ms - 1000),
                       fmt::arg("cents", ms / 10 - 100));
  });
}

TEST(Inference, ReadsTheUnitWhereverItStands) {
  for (const char* line : {
           "step {i} loss 0.3 took {ms}000000 nsec",
           "step {i} loss 0.3 step_time_ns={ms}000000",
           "step {i} loss 0.3 time: {ms} millis",
           "step {i} loss 0.3 time: {ms} mS",
           "step {i} loss 0.3 time: {ms} мс",
           "step {i} loss 0.3 step_time {ms}.0 (1500.0) ms",
           "step {i} loss 0.3 step_time {ms}.0/1520.0 ms",
           "step {i} loss 0.3 step_time {ms}.0 ± 12.0 ms",
           "step {i} loss 0.3 step_time {ms}.0 +/- 12.0 ms",
           "step {i} loss 0.3 time (ms): data 300.0 step {ms}.0",
           "step {i} loss 0.3 times [ms] fwd 300.0 bwd 600.0 total {ms}.0",
           "step {i} loss 0.3 avg step time (last 10): {s:.3f}s",
           "step {i} loss 0.3 step_time 1,{over} ms",
           "step {i}; loss 0,31; time 1,{cents} s",
       })
    EXPECT_NEAR(InferredMean(StepsIn(line), kMeanStep).value_or(0), 1.5, 0.005) << line;
}

/// Epochs of 185 s. In `time`, {s}, {ms}, {min} and {h} are that, and {over} is its seconds past
/// 180.
std::string EpochsIn(const char* time) {
  return LinesUpTo(12, 1, [=](int i) {
    const int seconds = 184 + i % 3;
    return fmt::format("Epoch {}/20 loss 0.{} ", i, 40 - i) +
           fmt::format(fmt::runtime(time), fmt::arg("s", seconds), fmt::arg("ms", 1000 * seconds),
                       fmt::arg("min", seconds / 60.0), fmt::arg("h", seconds / 3600.0),
                       fmt::arg("over", seconds - 180));
  });
}

TEST(Inference, TakesNoNameOfAScoreForTheUnitBeforeIt) {
  for (const char* time :
       {"time {s}.0 HR@10 0.5", "time {s}.0 HR 0.5", "time {s}.0 d loss 0.5",
        "time {s}.0 MS-SSIM 0.5", "time {s}.0 m-AP 0.5", "time {s}.0 s-loss: 0.5",
        "time {min:.3f} min acc 0.5", "time {h:.5f} hr acc 0.5"})
    EXPECT_NEAR(InferredMean(EpochsIn(time), kMeanEpoch).value_or(0), 185, 0.05) << time;
}

TEST(Inference, ReadsEveryPartOfAnEpochsTime) {
  for (const char* time : {
           "time {ms} (ms)",
           "time {min:.3f} (in minutes)",
           "epoch_time_m={min:.3f}",
           "time 0H 3M {over}S",
           "time 3mn {over}s",
           "time 3 min. {over} sec.",
           "time 3 minute(s) {over} second(s)",
           "time 3 minutos e {over} segundos",
           "time 3 Minuten und {over} Sekunden",
           "time {min:.3f} dakika",
           "time {h:.5f} horas",
           "time {s}.0s ({min:.1f} min)",
           "time {min:.1f} min ({s}.0s)",
           "time 3m {over}s ({s}.0 s)",
       })
    EXPECT_NEAR(InferredMean(EpochsIn(time), kMeanEpoch).value_or(0), 185, 0.05) << time;
}

TEST(Inference, AsksWhetherACommaInSecondsIsADecimalMark) {
  Request request;
  request.text = StepsIn("step {i} loss 0.3 step_time 1,{over} s");
  EXPECT_THROW(Summarize(request), Error);
}

TEST(Inference, ReadsTheUnitOfAClock) {
  const auto log = [](const char* clock, double start, double unit) {
    return LinesUpTo(4000, 100, [=](int i) {
      const double now = start + 1.5 * i + i % 300 / 100.0;
      return fmt::format("step {} loss 0.3 ", i) + fmt::format(fmt::runtime(clock), now / unit);
    });
  };
  CheckInferences({
      {"minutes", log("elapsed_min={:.3f}", 0, 60), kMeanStep, 1.5},
      {"their letter", log("elapsed [m] {:.3f}", 0, 60), kMeanStep, 1.5},
      {"days", log("elapsed_days={:.6f}", 0, 86'400), kMeanStep, 1.5},
      {"microseconds since 1970", log("time={:.0f}", 1.77e9, 1e-6), kMeanStep, 1.5},
      {"nanoseconds since 1970", log("timestamp={:.0f}", 1.77e9, 1e-9), kMeanStep, 1.5},
  });
}

TEST(Inference, GivesNoStepTimeForAnotherNumberOfSteps) {
  const auto log = [](int stride) {
    return LinesUpTo(40 * stride, stride, [=](int i) {
      return fmt::format("step {} loss 0.3 {} s/100it", i, 149.0 + i / stride % 3);
    });
  };
  CheckInferences({{"as many", log(100), kMeanStep, 1.5}, {"fewer", log(10), kMeanStep, {}}});
}

TEST(Inference, KeepsAStepTimeThatFallsLikeAnEta) {
  const std::string log = LinesUpTo(
      19, 1, [](int i) { return fmt::format("step={} loss=0.5 step_ms={}.0", i, 20 - i); });
  EXPECT_NEAR(InferredMean(log, kMeanStep).value_or(0), 0.01, 0.0006);
}

TEST(Inference, FindsTheTimeInAnyOrderOfFields) {
  constexpr std::array kTimes = {"{t:.1f}s",    "elapsed={min:.2f}min", "{min:.2f}m elapsed",
                                 "500ms/step",  "sec/step 0.500",       "2.00 it/s",
                                 "dt: 500.00ms"};
  std::array others = {"loss 0.3",   "lr 3.00e-04", "{left}min left", "tok/s 16,384",
                       "mem 20.5GB", "mfu 35.1%",   "seq_len 1024"};
  std::mt19937 random(11);
  for (int round = 0; round < 40; ++round) {
    std::shuffle(others.begin() + 1, others.end(), random);
    std::vector<std::string> fields(others.begin(),
                                    others.begin() + 1 + round % std::ssize(others));
    fields.emplace_back(kTimes.at(random() % kTimes.size()));
    std::ranges::shuffle(fields, random);
    const char* const gap = std::array{" | ", ", ", "  "}.at(random() % 3);
    const std::string line = fmt::format("step {{i}}/2000{}{}", gap, fmt::join(fields, gap));
    EXPECT_NEAR(InferredMean(StepsLike(line.c_str()), kMeanStep).value_or(0), 0.5, 0.005) << line;
  }
}

TEST(Inference, TellsWhatKindOfTimeItIs) {
  CheckInferences({
      {"a coarse total with a slow first step",
       LinesUpTo(200, 1,
                 [](int i) {
                   return fmt::format("Steps: {} | Loss: 0.3 | Elapsed Time: 0:{:02}:{:02}", i,
                                      (i / 4 + (i > 1 ? 7 : 0)) / 60,
                                      (i / 4 + (i > 1 ? 7 : 0)) % 60);
                 }),
       kMeanStep, 57.0 / 199},
      {"all steps over all their time",
       LinesUpTo(400, 50,
                 [](int i) {
                   return fmt::format("step {} loss 0.3 {:.3f} steps/s", i, i / (40 + i / 2.0));
                 }),
       kMeanStep, 0.6},
      {"timestamps without colons",
       LinesUpTo(
           100, 10,
           [](int i) { return fmt::format("20260301_1000{:02} step {} loss 0.3", i / 2, i); }),
       kMeanStep, 0.5},
      {"the steps of each epoch, after its time", ThreeEpochs([](int epoch) {
         return fmt::format("Epoch: {0} cost time: 32.0\nEpoch: {0}, Steps: 64 | Train Loss: 0.3\n",
                            epoch);
       }),
       kMeanStep, 0.5},
      {"validation between each two lines",
       LinesUpTo(400, 50,
                 [](int i) {
                   return fmt::format("{0} step {1} loss 0.3\n{0} Evaluating\n{2} val loss 0.4",
                                      StampAt(0.7 * i), i, StampAt(0.7 * i + 10));
                 }),
       kMeanStep, 0.5},
      {"few and slow rounds without a name", ThreeEpochs([](int epoch) {
         return fmt::format("[{:03}/010] 153.9{} sec(s) Train Loss: 0.3\n", epoch, epoch % 2);
       }),
       kMeanEpoch, 153.9},
      {"the time to train the model", ThreeEpochs([](int epoch) {
                                        return fmt::format("EPOCH: {}/3\nTrain loss: 0.3\n", epoch);
                                      }) + "total time taken to train the model: 90.00s\n",
       kMeanEpoch, 30},
      {"a mean of only the printed times",
       LinesUpTo(60, 20,
                 [](int i) {
                   return fmt::format("Iteration {} loss 0.3 Timer {}.000({}.000)", i, 12 - i / 10,
                                      11 - i / 20);
                 }),
       kMeanStep, std::nullopt},
      {"a validation right after each line",
       LinesUpTo(400, 20,
                 [](int i) {
                   return fmt::format("{} iter: {}, batch loss: 0.3\n{} Eval, eval loss: 0.4",
                                      StampAt(i), i, StampAt(i + 10));
                 }),
       kMeanStep, 0.5},
      {"a loss of durations", StepsLike("step {i} loss_dur: 2.5 (2.6)"), kMeanStep, std::nullopt},
      {"metres",
       ThreeEpochs([](int epoch) { return fmt::format("epoch {} loss 0.3 drift=1.25m\n", epoch); }),
       kMeanEpoch, std::nullopt},
      {"a simulated time",
       LinesUpTo(400, 20,
                 [](int i) {
                   return fmt::format("@{:.1f}s (step {}): x=0.{}\nloss 0.3", i / 20.0, i, i);
                 }),
       kMeanStep, std::nullopt},
      {"the dates in paths",
       LinesUpTo(20, 1,
                 [](int i) {
                   return fmt::format("{} Output: /logs/train/2026-03-01_{}-0{}-00 \nloss 0.3",
                                      StampAt(100 * i), 10 + i, i % 7);
                 }),
       kMeanStep, std::nullopt},
      {"one line in the middle of each epoch", ThreeEpochs([](int epoch) {
         return fmt::format("Epoch {}/3 iter 50/87 loss 0.3 Time=44.2s\n", epoch);
       }),
       kMeanEpoch, std::nullopt},
  });
}

TEST(Inference, ReadsUnitsInBrackets) {
  const auto with = [](const char* figures) {
    return LinesUpTo(9, 1, [&](int i) { return fmt::format("step {} loss 0.3 {}", i, figures); });
  };
  const std::string epochs = ThreeEpochs([](int epoch) {
    return fmt::format("Epoch {} loss 0.3 Time per batch: 0.397[s] Speed: 16{}.0[samples/s]\n",
                       epoch, epoch % 2);
  });
  CheckInferences({{"a time", with("time: 12.5 [ms]"), kMeanStep, 0.0125},
                   {"a rate", with("speed: 4.0(it/s)"), kMeanStep, 0.25},
                   {"none for the next number", epochs, kMeanEpoch, std::nullopt}});
}

TEST(Inference, ReadsEpochsThatAreTimedInWords) {
  const auto with = [](const char* line) {
    return ThreeEpochs(
        [=](int epoch) { return fmt::format(fmt::runtime(line), epoch, 20 + 10 * (epoch % 3)); });
  };
  CheckInferences({
      {"parts joined by and", with("Epoch {}: loss 0.3 time: 1 minutes and {} seconds\n"),
       kMeanEpoch, 90},
      {"hours of zero", with("Epoch {}: loss 0.3\nEpoch took 0.0 hrs, 2 mins and {} secs\n"),
       kMeanEpoch, 150},
      {"Russian", with("Эпоха {}: потери 0.3, время {}.5 сек\n"), kMeanEpoch, 30.5},
  });
}

TEST(Inference, FindsHeadingsAboveARuleBehindATimestamp) {
  const std::string log =
      fmt::format("{0} Epoch | Loss | Time\n{0} ------------------------\n", StampAt(0)) +
      LinesUpTo(6, 1, [](int i) {
        return fmt::format("{} {} | 0.3{} | 2{}.5", StampAt(22 * i), i, i, i % 2);
      });
  CheckInferences({{"", log, kMeanEpoch, 21}});
}

TEST(Inference, TakesThePlainTimeWhereARunningMeanHasNoNumberOfSteps) {
  const std::string log = ThreeEpochs([](int epoch) {
    return LinesUpTo(200, 10, [=](int i) {
      return fmt::format("Epoch: {} [{}/9600 ({}%)] Time 0.500 ({:.3f}) Loss 0.3", epoch, 48 * i,
                         i / 2, 0.5 + 4.0 / i);
    });
  });
  CheckInferences({{"", log, kMeanStep, 0.5}});
}

TEST(Inference, ReadsAWholeUnixTimeThatOpensTheLine) {
  const auto opened_by = [](std::int64_t start, int per_line, int jitter) {
    return LinesUpTo(60, 1, [=](int i) {
      return fmt::format("{} step {} loss 0.3", start + per_line * i + i % 3 * jitter, 10 * i);
    });
  };
  CheckInferences({{"seconds", opened_by(1'712'704'696, 50, 4), kMeanStep, 5},
                   {"milliseconds", opened_by(1'712'704'696'000, 5000, 400), kMeanStep, 0.5},
                   {"tokens", opened_by(1'712'704'696, 4096, 0), kMeanStep, std::nullopt}});
}

TEST(Inference, TakesNoUnixTimeInBracketsForARank) {
  const std::string log = LinesUpTo(60, 1, [](int i) {
    return fmt::format("[{}] step {} loss 0.3", 1'712'704'696 + 50 * i + i % 3 * 4, 10 * i);
  });
  CheckInferences({{"", log, kMeanStep, 5}});
}

TEST(Inference, CountsAllStepsOfALineThatEndsAnEpochWithTheirMean) {
  const std::string log = LinesUpTo(5, 1, [](int i) {
    return fmt::format("[Training] 40/40 [==========] 0.{}s/step  loss: 0.3", 4 + i % 2);
  });
  CheckInferences({{"", log, "-m step_time --stats count", 200}, {"", log, "-m step_time", 92}});
}

TEST(Inference, TakesAForwardPassForAPartOfTheStep) {
  const std::string log = LinesUpTo(30, 1, [](int i) {
    return fmt::format("step {} loss 0.3 | step time: 0.50 s | forward pass time: 0.20 s", i);
  });
  CheckInferences({{"", log, "-m timer_time --stats mean", 0.2}});
}

TEST(Inference, ReadsRowsWithDrawnBordersOrMoreCellsThanHeadings) {
  const auto table = [](std::string_view headings, const std::function<std::string(int)>& row) {
    return fmt::format("{}\n", headings) + LinesUpTo(12, 1, [&](int i) {
             return row(i) + (i % 5 == 0 ? "\nsaved the best model" : "");
           });
  };
  const std::string drawn = table("Ep │ Loss │ Acc │ Time", [](int i) {
    return fmt::format("{:2}│ 0.3{} │ 0.9 │ 2{}.5", i, i, i % 2);
  });
  const std::string wider = table("Epoch | Train Loss | Val Loss | LR", [](int i) {
    return fmt::format("{} | 0.3{} | 0.4 | 0.01 | 2{}.5s | ETA {}.0m", i, i, i % 2, 900 - i);
  });
  CheckInferences({{"borders", drawn, kMeanEpoch, 21},
                   {"more cells", wider, kMeanEpoch, 21},
                   {"its rows are no steps", wider, kMeanStep, std::nullopt}});
}

TEST(Inference, TakesNoCycleInASentenceForAnEpoch) {
  const std::string log = "A loss of 0.5 is usual.\nThe cycle repeats every 28 days.\n";
  CheckInferences({{"", log, kMeanEpoch, std::nullopt}});
}

TEST(Inference, TakesNoSizeOrCountForATimeThatItHappensToFit) {
  const std::string sizes = LinesUpTo(2000, 100, [](int i) {
    return fmt::format("{} step {} loss=0.3, bsz=14{}.5", StampAt(0.14 * i), i, 3 + i / 100 % 2);
  });
  const std::string counts = LinesUpTo(30, 1, [](int i) {
    return fmt::format("iteration {} reward 0.5 timesteps_total {}", i, 4000 * i + i % 3);
  });
  CheckInferences(
      {{"a batch size", sizes, kMeanStep, 0.14}, {"timesteps", counts, kMeanStep, std::nullopt}});
}

TEST(Inference, UndoesTheMeanOfAnEpochBesideACounterThatRunsOn) {
  const std::string log = ThreeEpochs([](int epoch) {
    return LinesUpTo(400, 50, [=](int i) {
      return fmt::format("Epoch {} [{}/400] iter {} loss 0.3 batch time 0.500 ({:.3f})", epoch, i,
                         400 * (epoch - 1) + i, 0.5 + 40.0 / i);
    });
  });
  CheckInferences({{"", log, kMeanStep, 0.6}});
}

TEST(Inference, TakesNoPhaseFromThePathOfARun) {
  const auto log = [](std::string_view words) {
    return LinesUpTo(300, 10, [=](int i) {
      return fmt::format("{} step {} | {} 0.3", StampAt(i / 2.0), i, words);
    });
  };
  CheckInferences({{"a path", log("runs/first-test | loss:"), kMeanStep, 0.5},
                   {"a name", log("metrics/val_loss:"), kMeanStep, std::nullopt}});
}

TEST(Inference, PrefersTheClockToATimeOfOneDigit) {
  const std::string log = LinesUpTo(100, 1, [](int i) {
    return fmt::format("{} Iter {} | Time 0.2s | Loss 0.3", StampAt(0.23 * i), i);
  });
  CheckInferences({{"", log, kMeanStep, 0.23}});
}

TEST(Inference, KnowsValidationByMoreOfItsSigns) {
  const auto log = [](std::string_view result) {
    return ThreeEpochs([=](int epoch) {
      const double start = 130 * (epoch - 1);
      return LinesUpTo(100, 10,
                       [=](int i) {
                         return fmt::format("{} Epoch {} Step {}/100 loss: 0.3", StampAt(start + i),
                                            epoch, i);
                       }) +
             fmt::format("{} {}\n", StampAt(start + 130), result);
    });
  };
  const std::string steps = LinesUpTo(3000, 100, [](int i) {
    const int validations = (i - 1) / 500;
    return fmt::format("{} Iter {} loss 0.3{}", StampAt(i / 10.0 + 40 * validations), i,
                       i % 500 == 0 ? "\nFID 1.89" : "");
  });
  CheckInferences({{"a bare metric", log("metric: 0.67"), kMeanEpoch, 100},
                   {"a figure of evaluation", steps, kMeanStep, 0.1}});
}

TEST(Inference, TakesNoWordOfAMessageForTheLevelOfItsLogger) {
  const std::string log = LinesUpTo(300, 10, [](int i) {
    return fmt::format("{} main.py-INFO:[Val Info]: Step {} loss 0.3", StampAt(i / 2.0), i);
  });
  CheckInferences({{"", log, kMeanStep, std::nullopt}});
}

}  // namespace
}  // namespace batchtime
