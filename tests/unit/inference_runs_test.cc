#include "unit/inference_cases.h"

namespace batchtime {
namespace {

std::string OpeningAt(double now) {
  return fmt::format(
      "{0} Using device cuda\n{0} Number of parameters: 1200\n{0} Loading the dataset\n",
      StampAt(now));
}

/// Steps of half a second from `first` to `last`, of which every tenth is printed.
std::string RunFrom(double start, int first, int last) {
  return OpeningAt(start) + LinesUpTo(last - first, 10, [=](int i) {
           return fmt::format("{} step {}/400 loss 0.3", StampAt(start + 20 + i / 2.0), first + i);
         });
}

TEST(Inference, SeparatesRuns) {
  const auto epochs_from = [](double start, int first) {
    return OpeningAt(start) + ThreeEpochs([=](int i) {
             return fmt::format("{} epoch {} loss 0.3\n", StampAt(start + 60 * i), first + i);
           });
  };
  const auto totals_from = [](int first) {
    return LinesUpTo(5, 1, [=](int i) {
      return fmt::format("epoch {} loss 0.3 time {}.5s", first + i, 60 * i);
    });
  };
  const std::string aborted = RunFrom(0, 0, 10) + RunFrom(100, 0, 10) + RunFrom(200, 0, 60);
  CheckInferences({
      {"starts that got no further than their first line", aborted, kMeanStepOfRuns, 0.5},
      {"they are no epochs",
       RunFrom(0, 0, 30) + RunFrom(100, 0, 30) + RunFrom(200, 0, 30) + RunFrom(300, 0, 400),
       kMeanEpochOfRuns, std::nullopt},
      {"resumed where it had stopped", epochs_from(0, 0) + epochs_from(400, 3), kMeanEpochOfRuns,
       60},
      {"a total that starts again", totals_from(0) + totals_from(5), kMeanEpochOfRuns, 60},
  });
}

TEST(Inference, WeighsTheFirstLineOfAResumedRunByItsOwnSteps) {
  const std::string later = LinesUpTo(
      400, 50, [](int i) { return fmt::format("step {} loss 0.3 step_time 0.500", 9000 + i); });
  CheckInferences({
      {"its first step", "step 9001 loss 0.3 step_time 40.500\n" + later, kMeanStep, 0.6},
      {"the only line of its epoch",
       LinesUpTo(400, 50,
                 [](int i) {
                   return fmt::format("epoch {} step {} loss 0.3 step_time {}", 30 + i / 100,
                                      9000 + i, i == 50 ? "0.900" : "0.500");
                 }),
       kMeanStep, 0.55},
      {"a mean since it was resumed",
       LinesUpTo(400, 50,
                 [](int i) {
                   return fmt::format("step {} loss 0.3 sec/step {:.4f}", 9000 + i, 0.5 + 40.0 / i);
                 }),
       kMeanStep, 0.6},
  });
}

TEST(Inference, FollowsTheLeadingOfWorkersThatDriftApart) {
  const std::string log = LinesUpTo(600, 10, [](int i) {
    const auto line = [](int step, int seconds) {
      return fmt::format(R"({{"steps": {}, "loss": 0.3, "elapsed_time": {}.0}})", step, seconds);
    };
    return line(i, 2 * i) + "\n" + line(i - i / 200 * 10, 2 * i + 13);
  });
  CheckInferences({{"", log, "-m step_time", 1180}});
}

TEST(Inference, ReadsTheStatedEpochsOfJobsThatShareALog) {
  constexpr std::array<std::pair<int, int>, 5> kEpochsAndTimes = {
      {{0, 12}, {1, 17}, {1, 2}, {0, 17}, {1, 12}}};
  const std::string log = LinesUpTo(100, 1, [&](int i) {
    const auto [epoch, seconds] = kEpochsAndTimes[i % 5];
    return fmt::format("{} Epoch {}/90 Loss: 0.3, Time: {}.0s", StampAt(4 * i), i / 5 * 2 + epoch,
                       seconds);
  });
  CheckInferences({{"", log, kMeanEpochOfRuns, 12}});
}

TEST(Inference, SurvivesAFirstRankThatIsNoNumber) {
  const std::string log = "Node[nan] Batch [50] loss 0.3\nNode[0] Batch [100] loss 0.3\n";
  CheckInferences({{"", log, kMeanStep, std::nullopt}});
}

TEST(Inference, TakesNoFoldForAnEpoch) {
  const std::string log = LinesUpTo(4, 1, [](int fold) {
    return ThreeEpochs([=](int epoch) {
      const std::string steps = LinesUpTo(200, 10, [=](int i) {
        const int step = 200 * (epoch - 1) + i;
        return fmt::format("{} step {} loss 0.3", StampAt(300 * fold + step / 2.0), step);
      });
      return fmt::format("{}Epoch {} val loss 0.4\n", steps, epoch);
    });
  });
  CheckInferences({{"steps", log, kMeanStepOfRuns, 0.5}, {"epochs", log, kMeanEpochOfRuns, 100}});
}

TEST(Inference, LeavesOutASlowStretchWhoseLinesAreLost) {
  const std::string log = LinesUpTo(4000, 100, [](int i) {
    const int step = i > 2000 ? i + 50'000 : i;
    return fmt::format("{} step {} loss 0.3", StampAt(step / 10.0 + (i > 2000 ? 2000 : 0)), step);
  });
  CheckInferences({{"", log, kMeanStep, 0.1}});
}

TEST(Inference, LeavesOutTheTimeBeforeAFirstEpochIsDoneAgain) {
  const auto line = [](int epoch, int seconds) {
    return fmt::format("{} Epoch {} loss 0.3", StampAt(seconds), epoch);
  };
  const std::string log =
      line(1, 0) + "\n" + LinesUpTo(12, 1, [&](int i) { return line(i, 100 + 20 * i); });
  CheckInferences({{"", log, kMeanEpochOfRuns, 20}});
}

TEST(Inference, CountsNoStepsByALimitOrByWhatIsLeft) {
  const std::string limit = LinesUpTo(3, 1, [](int i) {
    return fmt::format("Training (max 20000 iterations) finished in {}.5s. Loss: 0.3",
                       290 - 20 * i);
  });
  const std::string left = LinesUpTo(5, 1, [](int i) {
    return fmt::format("{} Starting training for remaining {} iterations", StampAt(600 * i),
                       1000 * i);
  });
  CheckInferences({{"limit", limit, kMeanStepOfRuns, std::nullopt},
                   {"left", left, kMeanStepOfRuns, std::nullopt}});
}

TEST(Inference, TakesNoClockThatIsPastAnHourForTheTimeOfAStep) {
  const std::string log = LinesUpTo(12, 1, [](int i) {
    return fmt::format("RMSE: 1.6\nLM step has been accepted! Time: {}.250", 50'000 + i * i);
  });
  CheckInferences({{"", log, kMeanStep, std::nullopt}});
}

TEST(Inference, TimesNoStepsByTheLinesThatSaveEachValidation) {
  const std::string log = LinesUpTo(300, 100, [](int i) {
    return fmt::format("{} Starting evaluation\n{} Saving results for step {}: loss = 0.4",
                       StampAt(3 * i - 150), StampAt(3 * i), i);
  });
  CheckInferences({{"", log, kMeanStep, std::nullopt}});
}

TEST(Inference, LeavesValidationOutOfARunningMean) {
  const std::string log = LinesUpTo(600, 20, [](int i) {
    const int validations = (i - 1) / 200;
    return fmt::format("iter {} loss 0.3 batch_time 0.5000 ({:.4f}){}", i,
                       0.5 + 100.0 * validations / i, i % 200 == 0 ? "\nValidation acc 0.9" : "");
  });
  CheckInferences({{"", log, kMeanStep, 0.5}});
}

TEST(Inference, FollowsALaterRunWithShorterEpochs) {
  const auto run = [](int steps, double start) {
    return ThreeEpochs([=](int epoch) {
      const double begin = start + (epoch - 1) * (steps + 20);
      return LinesUpTo(steps, 1,
                       [=](int i) {
                         return fmt::format("{} epoch {} batch {} loss 0.3", StampAt(begin + i),
                                            epoch, i);
                       }) +
             "val_loss 0.4\n";
    });
  };
  const std::string log = run(100, 0) + run(100, 500) + run(40, 1000);
  CheckInferences({{"all count", log, "-m epoch_time --across run=sum --stats count", 9},
                   {"at their own length", log, "-m epoch_time --where run=3 --stats mean", 40}});
}

TEST(Inference, WeighsARateByItsStepsWhereRunsPrintItMoreOrLessOften) {
  const auto run = [](int steps, int stride, int rate) {
    return LinesUpTo(steps, stride, [=](int i) {
      return fmt::format("step: {}, loss: 0.3, speed: {}.000 steps/s", i, rate);
    });
  };
  CheckInferences({{"", run(150, 1, 10) + run(900, 100, 1), kMeanStepOfRuns, 915.0 / 1050}});
}

TEST(Inference, TakesNoTimeBetweenRunsForAFirstEpoch) {
  const auto epochs = [](std::string_view figures, double start) {
    return LinesUpTo(10, 1, [=](int i) {
      const double now = start + 30 * i;
      return fmt::format("{} Epoch {} {}", StampAt(now), i, figures) +
             (i % 5 == 0 ? fmt::format("\n{} Checkpoint saved", StampAt(now + 0.1)) : "");
    });
  };
  const std::string log =
      fmt::format("{} Checkpoint saved\n", StampAt(0)) + epochs("loss 0.3", 900);
  CheckInferences({{"", log, kMeanEpochOfRuns, 30}});
}

TEST(Inference, LooksPastTheFirstEpochForTheLinesThatOpenOne) {
  constexpr int kSteps = 5000;
  const std::string log =
      fmt::format("{} Loading data\n", StampAt(0)) + ThreeEpochs([](int epoch) {
        const int before = (epoch - 1) * kSteps;
        return LinesUpTo(kSteps, 1,
                         [=](int i) {
                           return fmt::format("{} Ep {} step {} loss 0.3",
                                              StampAt(10 + (before + i) / 10.0), epoch, before + i);
                         }) +
               fmt::format("{} Saving a sample\n", StampAt(10.05 + (before + kSteps) / 10.0));
      });
  CheckInferences({{"", log, "-m epoch_time --stats count", 3}});
}

TEST(Inference, ReadsStepsAmongBarsThatAKnownParserOnlyNotes) {
  const std::string bar = LinesUpTo(
      99, 1, [](int i) { return fmt::format("{}/100 [====>.....] - ETA: 5s - cost: 0.1", i); });
  const std::string log =
      bar + LinesUpTo(200, 10, [](int i) {
        return fmt::format("[TRAIN] iter: {}/900, loss: 0.3, batch_time: 0.800", i);
      });
  CheckInferences({{"", log, kMeanStep, 0.8}});
}

TEST(Inference, LeavesOutAClosingPassOfAnotherLength) {
  const auto pass = [](int total, int seconds) {
    return LinesUpTo(total, 50, [=](int i) {
      return fmt::format("Batch {} of {}. Elapsed: {} s", i, total, i * seconds / 10);
    });
  };
  const std::string log = ThreeEpochs([&](int epoch) {
    return fmt::format("Epoch {} / 3\n{}Average loss: 0.3\n", epoch, pass(500, 8));
  });
  CheckInferences({{"", log + pass(400, 2), kMeanStepOfRuns, 0.8}});
}

TEST(Inference, ReadsALaterRunWhoseLinesNameAnotherScoreFirst) {
  const auto run = [](std::string_view scores, double start, double pace) {
    return LinesUpTo(200, 10, [=](int i) {
      return fmt::format("{} step {} {}", StampAt(start + i * pace), i, scores);
    });
  };
  const std::string first = run("mse loss 0.3", 0, 0.5);
  CheckInferences({
      {"a field more", first + run("lr 0.1 mae loss 0.2", 500, 1), kMeanStepOfRuns, 0.75},
      {"a closing test", first + "Testing\n" + run("acc 0.9 loss 0.2", 100, 0.1), kMeanStepOfRuns,
       0.5},
  });
}

TEST(Inference, SharesNoTimeOfSeveralRunsAmongTheEpochsOfTheLast) {
  const auto run = [](int epochs) {
    return "Building the model\n" +
           LinesUpTo(epochs, 1, [](int i) { return fmt::format("Epoch {}/4, Loss: 0.3", i); });
  };
  const std::string total = "Total Time: 120.0s\n";
  CheckInferences(
      {{"three finished", run(4) + run(4) + run(4) + total, kMeanEpochOfRuns, std::nullopt},
       {"one broken off", run(2) + run(4) + total, kMeanEpochOfRuns, 30}});
}

TEST(Inference, CountsTheFirstLineOfARunOnceWhereEachStepHasOne) {
  const auto steps = [](int first, int last, double seconds) {
    return LinesUpTo(last - first + 1, 1, [=](int i) {
      return fmt::format("step {} loss 0.3 batch time: {:.1f}", first + i - 1, seconds);
    });
  };
  const std::string log = steps(1, 1, 1) + steps(1, 19, 1) + steps(2, 2, 100) + steps(20, 29, 1);
  CheckInferences({{"", log, "-m step_time --across run=sum", 129}});
}

TEST(Inference, TimesALastEpochThatIsLongerThanTheOthers) {
  const std::string log = LinesUpTo(600, 5, [](int i) {
    return fmt::format("{} epoch {} step {} loss 0.3{}", StampAt(i), std::min((i + 99) / 100, 4), i,
                       i % 100 == 0 && i < 400 ? "\nval_loss 0.4" : "");
  });
  CheckInferences({{"", log, "-m epoch_time", 600}});
}

TEST(Inference, ReadsAnotherStageThatCountsItsStepsOtherwise) {
  const std::string first = LinesUpTo(20, 1, [](int i) {
    return fmt::format("step {}/20 | loss: 0.3 | dt: 100.00ms | tok/sec: 5000", i);
  });
  const std::string second = LinesUpTo(60, 1, [](int i) {
    return fmt::format("tune step {} | loss: 0.2 | dt: 500.00ms | tok/sec: 1000", i);
  });
  CheckInferences({{"both count", first + second, kMeanStepOfRuns, 0.4},
                   {"but no closing test", second + "Testing\n" + first, kMeanStepOfRuns, 0.5}});
}

TEST(Inference, LeavesOutTheValidationOfALaterStage) {
  const auto steps = [](std::string_view title, int total, int milliseconds) {
    return LinesUpTo(total, 1, [&](int step) {
      return fmt::format("{} {}/{} | loss: 0.3 | dt: {}.00ms", title, step, total, milliseconds);
    });
  };
  const std::string tuning =
      ThreeEpochs([&](int) { return steps("tune step", 20, 100) + steps("tune step", 5, 10); });
  CheckInferences({{"steps", steps("step", 200, 100) + tuning, kMeanStepOfRuns, 0.1}});
}

TEST(Inference, TakesTheShorterEpochsOfAnEarlierRunForTraining) {
  const auto epoch = [](int number, int total, bool has_title = true) {
    return (has_title ? fmt::format("Epoch {} started\n", number) : "") +
           LinesUpTo(total, 20,
                     [&](int step) { return fmt::format("step={}/{} loss=0.5", step, total); }) +
           fmt::format("Epoch finished, avg_loss=0.5, time={}.0s\n", total == 100 ? 10 : 100);
  };
  const std::string log = LinesUpTo(10, 1, [&](int number) { return epoch(number, 100); }) +
                          epoch(1, 200, false) + epoch(2, 200);
  CheckInferences({{"steps", log, kMeanStepOfRuns, 300.0 / 1400}});
}

TEST(Inference, WarnsOfALaterRunThatItsParserDoesNotRead) {
  const std::string first = LinesUpTo(
      20'000, 1, [](int step) { return fmt::format("step {} loss 0.5 step_ms 100", step); });
  const auto warnings = [&](std::string_view title) {
    Request request;
    request.text =
        first + LinesUpTo(50, 1, [&](int step) {
          return fmt::format("{} {} | loss: 0.5 | batch_time: 0.2{}s", title, step, step % 7);
        });
    const Report report = Summarize(request);
    std::vector<std::string> found;
    for (const result::Diagnostic& warning : report.Diagnostics())
      found.push_back(fmt::format("{} {}", warning.kind, warning.line.value_or(0)));
    return found;
  };
  EXPECT_EQ(warnings("iter"), std::vector<std::string>{"unread_training 20001"});
  EXPECT_EQ(warnings("test iter"), std::vector<std::string>());
}

TEST(Inference, CountsNoStepTwiceWhereRunsDifferInTheirEncoding) {
  const auto run = [](std::string_view title, int steps) {
    return LinesUpTo(steps, 1, [&](int step) {
      return fmt::format("{} step {} loss 0.5 step_ms 100", title, step);
    });
  };
  const std::string log = run("\xA1\xBEtrain\xA1\xBF", 60) + run("【train】", 40);
  CheckInferences({{"steps", log, "-m step_time --across run=sum --stats count", 100}});
}

TEST(Inference, CountsNoStepTwiceWhereRunsDifferInTheirModel) {
  const auto run = [](std::string_view model, int steps, int start) {
    return LinesUpTo(steps, 1, [&](int step) {
      return fmt::format("{} INFO {} epoch: 0 batch:{} loss:0.5", StampAt(start + step), model,
                         step);
    });
  };
  CheckInferences({{"steps", run("Small", 41, 0) + run("Large", 61, 100),
                    "-m step_time --across run=sum --stats count", 100}});
}

TEST(Inference, CountsASummaryOnceThatIsPrintedTwice) {
  const std::string summary =
      "{'train_runtime': 100.0, 'train_steps_per_second': 2.000, 'train_loss': 0.5";
  const std::string log =
      "{'loss': 0.5, 'epoch': 0.1}\n" + summary + ", 'flos': 1.5}\n" + summary + "}\n";
  CheckInferences({{"steps", log, "-m step_time --stats count", 200}});
}

TEST(Inference, TakesRunsOfTwoSizesInTurnForNoValidation) {
  const auto run = [](int steps) {
    return LinesUpTo(8, 1, [&](int epoch) {
      return fmt::format("Epoch {}/8 started\n", epoch) + LinesUpTo(steps, 10, [&](int step) {
               return fmt::format("step={}/{} loss=0.5 step_ms={}", step, steps, steps);
             });
    });
  };
  const std::string both = run(100) + run(200);
  CheckInferences(
      {{"steps", both + both + both, "-m step_time --across run=sum --stats count", 7200}});
}

TEST(Inference, TimesNoStepsByASettingThatChangesBetweenRuns) {
  std::string log;
  int run = 0;
  for (const int setting : {64, 64, 4, 64, 64, 64})
    log += fmt::format("{} INFO accumulation_steps: {}\nfinal loss 0.5\n", StampAt(100 * ++run),
                       setting);
  CheckInferences({{"steps", log, kMeanStepOfRuns, std::nullopt}});
}

TEST(Inference, TakesTheSummaryOfARunForNoEpoch) {
  const auto summary = [](int epochs) {
    return fmt::format(
        "{{'train_runtime': '{}', 'train_steps_per_second': '2.000', 'train_loss': '0.5', 'epoch': "
        "'{}'}}\n",
        100 * epochs, epochs);
  };
  CheckInferences({{"epochs", summary(2) + summary(3) + summary(4), kMeanEpochOfRuns, 100}});
}

TEST(Inference, BeginsNoRunAtAWarningAmongTheLinesOfOneStep) {
  const std::string warning = "UserWarning: this function is deprecated\n";
  const std::string log = warning + LinesUpTo(600, 10, [&](int step) {
                            const std::string line =
                                fmt::format("Epoch[0] Batch [{}] step_ms=100 loss=0.", step);
                            return line + "5\n" + (step % 50 == 0 ? warning : "") + line + "6";
                          });
  CheckInferences({{"steps", log, "-m step_time --where run=1 --stats count", 600}});
}

TEST(Inference, FindsTrainingBehindMegabytesOfFailedStarts) {
  const std::string starts =
      LinesUpTo(60'000, 1, [](int i) { return fmt::format("    size_of_layer_{} : 128", i % 90); });
  const std::string steps = LinesUpTo(
      2000, 1, [](int i) { return fmt::format("{} step {} loss 0.5", StampAt(2 * i), i); });
  ASSERT_GT(starts.size(), 1 << 20);
  CheckInferences({{"steps", starts + steps, kMeanStep, 2}});
}

TEST(Inference, TakesNoAbortedStartForAnAnnouncedEpoch) {
  const auto start = [](double at) {
    return fmt::format("{0} Loading the model weights\n{0} Training epoch: 1\n", StampAt(at));
  };
  const std::string rest = fmt::format(
      "{0} Training loss: 5.4\n{0} Eval epoch: 1\n{1} Test loss: 4.8\n"
      "{1} Training epoch: 2\n",
      StampAt(3240), StampAt(3290));
  CheckInferences(
      {{"one", start(2200) + start(3000) + rest, kMeanEpochOfRuns, 240},
       {"many", start(0) + start(900) + start(2200) + start(3000) + rest, kMeanEpochOfRuns, 240}});
}

TEST(Inference, BeginsAnEpochAtTheLastOfItsAbortedStarts) {
  const auto line = [](double at, int epoch, int step) {
    return fmt::format("{} epoch {} step {}/100 loss 0.5\n", StampAt(at), epoch, step);
  };
  std::string log = line(0, 1, 0) + line(250, 1, 0);
  for (int epoch = 1; epoch <= 2; ++epoch) {
    for (int step = 0; step <= 100; step += 10) log += line(300 + 200 * epoch + step, epoch, step);
    log += "val loss 0.6\n";
  }
  CheckInferences({{"epochs", log, kMeanEpochOfRuns, 100}, {"steps", log, kMeanStepOfRuns, 1}});
}

TEST(Inference, SeesRunsThatEndBeforeTheirFirstLoss) {
  const auto start = [](double at) {
    return fmt::format("Saving the configuration\n{} Epoch 0 starting\n", StampAt(at));
  };
  const std::string log =
      start(0) + start(500) + start(1000) +
      LinesUpTo(4, 1, [](int i) { return fmt::format("step {} loss 0.5", i); }) + StampAt(1100) +
      " Epoch 1 starting\n";
  CheckInferences({{"epochs", log, kMeanEpochOfRuns, 100}});
}

TEST(Inference, SharesNoEpochWithTheStepsBeforeItsRunWasResumed) {
  const auto run = [](int first, int last) {
    std::string log =
        "Building the model now\nReading the training set\nOpening the summary writer\n";
    for (int epoch = first; epoch <= last; ++epoch) {
      log += LinesUpTo(50, 1, [=](int i) {
        return fmt::format("Iteration: {}, loss: 0.5", 50 * (epoch - 1) + i);
      });
      log += fmt::format("Epoch {} took 100.{} s\n", epoch, epoch % 3);
    }
    return log;
  };
  CheckInferences({{"steps", run(1, 12) + run(13, 20), kMeanStepOfRuns, 2}});
}

TEST(Inference, CountsNoStepsByASettingThatLaterRunsRaise) {
  std::string log;
  int start = 0;
  for (const int steps : {500, 500, 500, 10'000, 10'000, 50'000, 50'000})
    log += fmt::format("{} Started\n'n_iter': {},\nloss 0.5\n", StampAt(start += 600), steps);
  CheckInferences({{"steps", log, kMeanStepOfRuns, std::nullopt}});
}

}  // namespace
}  // namespace batchtime
