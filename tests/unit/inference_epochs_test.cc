#include "unit/inference_cases.h"

namespace batchtime {
namespace {

/// Each epoch trains for 20 s, and has `rest(epoch)` seconds of other work. `after` gives the lines
/// that follow its steps, from the time at which those end and the time at which all does.
std::string EpochsWith(const std::function<int(int)>& rest,
                       const std::function<std::string(int, double, double)>& after) {
  std::string log;
  double now = 0;
  for (int epoch = 1; epoch <= 8; ++epoch) {
    log += LinesUpTo(40, 10, [&](int i) {
      return fmt::format("{} INFO epoch {} - iter {}/40 - loss 0.3", StampAt(now + i / 2.0), epoch,
                         i);
    });
    log += after(epoch, now + 20, now + 20 + rest(epoch));
    now += 20 + rest(epoch);
  }
  return log;
}

TEST(Inference, TellsTrainingFromValidationBetweenLikeRules) {
  const auto uneven = [](int epoch) { return epoch % 4 == 0 ? 30 : 4; };
  const auto before_both = [](int epoch, double trained, double ended) {
    return fmt::format(
        "{0} INFO ------\n{0} INFO EPOCH {1} done: loss 0.3\n"
        "{2} INFO DEV : loss 0.4\n{2} INFO ------\n",
        StampAt(trained), epoch, StampAt(ended));
  };
  const auto around_result = [](int epoch, double /*trained*/, double ended) {
    return fmt::format("{0} INFO ======\n{0} INFO Epoch {1}, Val Loss: 0.4\n{0} INFO ======\n",
                       StampAt(ended), epoch);
  };
  const auto rule_after_rate = [](int /*epoch*/, double trained, double ended) {
    return fmt::format("{0} INFO learn_rate:0.001\n{1} INFO test accuracy 0.9\n{1} INFO ======\n",
                       StampAt(trained), StampAt(ended));
  };
  CheckInferences({
      {"a rule before each part", EpochsWith(uneven, before_both), kMeanEpoch, 20},
      {"rules around the result", EpochsWith(uneven, around_result), kMeanEpoch, 20},
      {"a rule that begins as all lines do", EpochsWith(uneven, rule_after_rate), kMeanEpoch, 20},
  });
}

TEST(Inference, SetsNoTimeOfDayAgainstADate) {
  const auto after = [](int /*epoch*/, double trained, double ended) {
    return fmt::format("{} INFO train loss 0.3\n{} INFO val loss 0.4\n[{}] worker started\n",
                       StampAt(trained), StampAt(ended), StampAt(ended).substr(11, 8));
  };
  CheckInferences({{"", EpochsWith([](int /*epoch*/) { return 5; }, after), kMeanEpoch, 20}});
}

TEST(Inference, CountsALastEpochThatLacksOnlyItsLastFewSteps) {
  const auto up_to = [](int last) {
    return LinesUpTo(last, 5, [](int i) {
      return fmt::format("{} epoch 1/2 step {}/403 loss 0.3", StampAt(i), i);
    });
  };
  const auto with_fractions = LinesUpTo(400, 5, [](int i) {
    return fmt::format(R"({{"step": {}, "loss": 0.3, "epoch": {:.5f}, "elapsed_time": {}.5}})", i,
                       i / 403.0, i);
  });
  CheckInferences({{"fractions", with_fractions, kMeanEpoch, 403},
                   {"too few", up_to(350), kMeanEpoch, std::nullopt}});
}

TEST(Inference, TakesOffAValidationOnceThoughMostArePrintedTwice) {
  const std::string log = LinesUpTo(20, 1, [](int i) {
    const std::string line = fmt::format("{{'eval_loss': 0.{}, 'eval_runtime': 10.0}}", i + 10);
    return i == 1 ? line : line + "\n" + line;
  });
  CheckInferences({{"",
                    log + "{'train_runtime': 1000.0, 'train_steps_per_second': 2.000, "
                          "'train_loss': 0.3, 'epoch': 1.0}\n",
                    kMeanEpoch, 800}});
}

TEST(Inference, SaysThatTheStepsHoldTheValidationOfTheirLines) {
  Request request;
  request.text = LinesUpTo(500, 100, [](int i) {
    return fmt::format("{} step {} train loss 0.3 val loss 0.{}", StampAt(i), i, i);
  });
  EXPECT_TRUE(Summarize(request).Render().find("with the validation between them") !=
              std::string::npos);
}

TEST(Inference, TakesNoSettingForTheTimeOfAnEpoch) {
  const std::string epochs = ThreeEpochs([](int epoch) {
    return fmt::format("{} INFO Epoch {}/9 Loss: 0.3\n", StampAt(12 * epoch), epoch);
  });
  CheckInferences({
      {"a setting", StampAt(0) + " INFO Namespace(lr=0.1, save_epoch=1, time_span=24)\n" + epochs,
       kMeanEpoch, 12},
      {"but a plain time is one", "epoch: 0     time: 2794\ntrain_loss: 0.2\n", kMeanEpoch, 2794},
      {"a format", "Path: model_{epoch:04d}.h5\nloss 0.3\n", kMeanEpoch, std::nullopt},
  });
}

TEST(Inference, ReadsTheTimeOfEpochsAsItIsSpelled) {
  const auto fit = [](int last, const char* closing) {
    return LinesUpTo(last, 1,
                     [=](int epoch) {
                       return fmt::format("Epoch {}/{}\ntrain Loss: 0.3", epoch - 1, last - 1);
                     }) +
           closing;
  };
  const std::string once = fit(1, "Training complete in 1m 0s\n");
  CheckInferences({
      {"decimals in each part", ThreeEpochs([](int epoch) {
         return fmt::format("Epoch: {0} | Loss: 0.3 | Time: 0.00 hr 4.00 min 3{0}.50 sec\n", epoch);
       }),
       kMeanEpoch, 272.5},
      {"runs of one epoch", once + once + fit(9, "Training complete in 9m 0s\n"),
       "-m epoch_time --across run=sum --stats mean", 60},
  });
}

TEST(Inference, TakesTheValidationsAmongItsStepsOffAnEpoch) {
  const std::string log = LinesUpTo(24, 1, [](int i) {
    const std::string counters =
        fmt::format("epoch: {}, batch: {}", (i - 1) / 12, (i - 1) % 12 * 50);
    return fmt::format("{0} {2}, train loss: 0.3\n{1} {2}, dev loss: 0.4", StampAt(30 * i),
                       StampAt(30 * i + 5), counters);
  });
  CheckInferences({{"", log, kMeanEpoch, 300}});
}

TEST(Inference, KeepsTheShortEpochsOfAnotherRun) {
  const auto runs = [](bool states_time) {
    std::string log;
    double now = 0;
    for (const int seconds : {30, 200, 200}) {
      log += LinesUpTo(5, 1, [&](int epoch) {
        const std::string start = StampAt(std::exchange(now, now + seconds));
        return fmt::format(
            "{0} - INFO - \nEpoch {2}/5\n{1} - INFO - \nEpoch {2} Summary:\n{3}"
            "{1} - INFO - Train Loss: 0.7\n{1} - INFO - Val Loss: 0.5",
            start, StampAt(now), epoch,
            states_time ? fmt::format("{} - INFO - Duration: {}.00s\n", StampAt(now), seconds)
                        : "");
      });
    }
    return log;
  };
  CheckInferences({{"stated", runs(true), kMeanEpochOfRuns, 430.0 / 3},
                   {"by the timestamps", runs(false), kMeanEpochOfRuns, 430.0 / 3}});
}

TEST(Inference, ReadsRowsOfEpochsBehindTimestamps) {
  const std::string log =
      "[2026/03/01 10:00:00] - Epoch  Seconds    Train Loss  Test Loss\n" +
      LinesUpTo(9, 1, [](int i) {
        return fmt::format("[2026/03/01 10:0{0}:00] -     {0}     58.5      3.7482      2.1045", i);
      });
  CheckInferences({{"", log, kMeanEpoch, 58.5}});
}

TEST(Inference, TakesNoTimeThatIsMostlyPrintedAsZero) {
  const std::string log = LinesUpTo(40, 1, [](int i) {
    return fmt::format("iteration {}/40 loss 0.3 ({} sec/step)", i, i % 10 == 0 ? 1 : 0);
  });
  CheckInferences({{"", log, kMeanStep, std::nullopt}});
}

TEST(Inference, TakesNoStagesOfAScriptForSteps) {
  const std::string log = LinesUpTo(
      6, 1, [](int i) { return fmt::format("[done] step [{}/6] took: {}s", i, i * i % 7 + 1); });
  CheckInferences({{"", log + "accuracy 0.93\n", kMeanStep, std::nullopt}});
}

TEST(Inference, DropsNoSlowStepsWhereEachLineHasANewEpoch) {
  int now = 0;
  const std::string log = LinesUpTo(21, 1, [&](int i) {
    now += i % 2 == 0 ? 20 : 40;
    return fmt::format("{} epoch {} step {} loss 0.3", StampAt(now), i, 100 * i);
  });
  CheckInferences({{"", log, kMeanStep, 0.3}});
}

TEST(Inference, TakesOffValidationsThoughTheLastIsCutOff) {
  const std::string log = LinesUpTo(8, 1, [](int i) {
    return fmt::format("{} iter: {} loss: 0.3", StampAt(130 * i), 100 * i) +
           (i < 8 ? fmt::format("\n{} Validation PSNR: 31.5", StampAt(130 * i + 30)) : "");
  });
  CheckInferences({{"", log, kMeanStep, 1}});
}

TEST(Inference, TakesNoTimeOfAnEarlyStepForAnEpoch) {
  CheckInferences(
      {{"", "epoch: 0, iter: 2, loss: 8.88, time: 33.857\n", kMeanEpoch, std::nullopt}});
}

TEST(Inference, TakesNoTermOfASumForTheWhole) {
  const std::string log = LinesUpTo(9, 1, [](int i) {
    return fmt::format("step {} loss=0.3 time=0.00{}+7.5", i, i * i % 7 + 1);
  });
  CheckInferences({{"", log, kMeanStep, std::nullopt}});
}

TEST(Inference, SeesValidationInAResultThatComesLate) {
  const auto late_by = [](int seconds) {
    return ThreeEpochs([=](int epoch) {
      return LinesUpTo(100, 10,
                       [=](int i) {
                         return fmt::format("{} Epoch: [{}/9] Iter:[{}/100] Loss: 0.3",
                                            StampAt(130 * epoch + i), epoch, i);
                       }) +
             fmt::format("{} Loss: 0.4, IoU: 0.5\n", StampAt(130 * epoch + 100 + seconds));
    });
  };
  CheckInferences(
      {{"half a minute", late_by(30), kMeanEpoch, 100},
       {"at once, so that the rest is the next epoch's start", late_by(0), kMeanEpoch, 130}});
}

TEST(Inference, SeesARunningMeanOfFewDigitsInItsFirstLines) {
  const std::string log = LinesUpTo(3000, 10, [](int i) {
    return fmt::format("Epoch [1/9][{}/3000] iter_time: {:.2f}, loss: 0.3", i, 1.2 + 60.0 / i);
  });
  CheckInferences({{"", log, kMeanStep, 1.22}});
}

TEST(Inference, LeavesOutAShortValidationAmongEvenSteps) {
  int now = 0;
  const std::string log = LinesUpTo(600, 20, [&](int i) {
    const std::string line = fmt::format("{} step {} loss 0.3", StampAt(now += 200), i);
    return i % 60 == 0 ? fmt::format("{}\n{} val loss 0.4", line, StampAt(now += 35)) : line;
  });
  CheckInferences({{"", log, kMeanStep, 10}});
}

TEST(Inference, TakesNoRecurringMessageForTheTimeOfAnEpoch) {
  const std::string log = ThreeEpochs([](int epoch) {
    return LinesUpTo(20, 1,
                     [=](int i) {
                       return fmt::format("epoch={} batch={} loss=0.3 sec=0.25", epoch, i);
                     }) +
           (epoch < 3 ? "sync: no answer, trying again after 30.0 seconds.\n" : "");
  });
  CheckInferences({{"", log, kMeanEpoch, 5}});
}

TEST(Inference, TakesNoRunningTotalForTheTimeOfAnEpoch) {
  const std::string within_epochs = LinesUpTo(21, 1, [](int i) {
    return fmt::format("Time: 0h {}m, Epoch [{}/20], Loss_D: 0.46", 2 * i, (i + 6) / 7);
  });
  const std::string late = LinesUpTo(8, 1, [](int i) {
    const int epoch = i < 7 ? 90 + i : 86 + i;
    const std::string now = StampAt(600 * i);
    return fmt::format(
        "{0} Epoch {1} loss 0.3\n{0} Epoch {1} costs 10 mins 0 seconds\n{0} Training costs {2} "
        "hours {3} mins",
        now, epoch, epoch / 6, epoch % 6 * 10);
  });
  CheckInferences({{"several lines in an epoch", within_epochs, kMeanEpoch, 840},
                   {"of a run that began long before", late, kMeanEpochOfRuns, 600}});
}

TEST(Inference, PrefersAnEpochsOwnTimeToTimestampsThatHoldValidation) {
  const std::string log = LinesUpTo(12, 1, [](int epoch) {
    return fmt::format(
        "Epoch: {0} cost time: 3.{0:02}\n[{1}] Intermediate result: 0.68\n"
        "Epoch: {0} | Train Loss: 0.36 Vali Loss: 0.68",
        epoch, StampAt(6 * epoch));
  });
  CheckInferences({{"", log, kMeanEpoch, 3.065}});
}

TEST(Inference, KnowsEpochsThatAreValidatedThoughALineIsDamaged) {
  const std::string log = LinesUpTo(40, 1, [](int i) {
    return fmt::format("[train {}] time elapsed: 4{}.5 train loss: 0.58{}", i, i % 2 * 2,
                       i == 30 ? "" : " val loss: 0.82");
  });
  CheckInferences({{"", log, kMeanEpoch, 41.5}});
}

TEST(Inference, ReadsTheTimeBesideAnEpochsTestScore) {
  const std::string log = LinesUpTo(6, 1, [](int epoch) {
    return fmt::format("Epoch {} | Test Acc: 0.9{} | Time: 4{}.0s", epoch, epoch, epoch % 2 * 2);
  });
  CheckInferences({{"", log, kMeanEpoch, 41}});
}

TEST(Inference, TakesNoRiseFromEpochToEpochForAClockIfTheLinesBetweenFall) {
  const std::string log = LinesUpTo(24, 1, [](int i) {
    const int epoch = (i + 5) / 6;
    return fmt::format("Epoch {} loss 0.3 time {}.5", epoch, i % 6 == 1 ? 3 * epoch : 5 + i % 2);
  });
  CheckInferences({{"", log, kMeanEpoch, std::nullopt}});
}

TEST(Inference, WaitsForMoreEpochsWhereATimeMayBeARunningTotal) {
  const std::string log = LinesUpTo(5, 1, [](int epoch) {
    return LinesUpTo(6000, 1,
                     [](int i) { return fmt::format("batch {} loss 0.3 step_time 0.100", i); }) +
           fmt::format("Epoch {} loss 0.3 Elapsed: {}.5s", epoch, 600 * epoch);
  });
  CheckInferences({{"", log, kMeanEpoch, 600}});
}

TEST(Inference, BeginsTheFirstEpochWhereEpochsAreAnnounced) {
  const std::string log =
      fmt::format("{} Starting epochs ...\n", StampAt(0)) + ThreeEpochs([](int i) {
        return fmt::format(
            "{0} Epoch: {3} Train Loss: 0.3\n{1} Epoch: {3} Validation Loss: 0.4\n{2}\n",
            StampAt(120 * i - 20), StampAt(120 * i - 5), StampAt(120 * i), i);
      });
  CheckInferences({{"", log, "-m epoch_time", 300}});
}

TEST(Inference, LeavesAStallOutOfTheStepsOfAnEpoch) {
  const std::string log = LinesUpTo(1500, 10, [](int i) {
    return fmt::format("{} Epoch: {} Step: {} Loss 0.3{}", StampAt(i + (i > 450 ? 900 : 0)),
                       (i - 1) / 300, i, i % 300 == 0 ? "\nval_loss 0.4" : "");
  });
  CheckInferences({{"", log, kMeanEpoch, 300}});
}

TEST(Inference, LeavesOutOfEpochsWhatNoWordNames) {
  const std::string log = LinesUpTo(1500, 10, [](int i) {
    const int waits = (i - 1) / 400;
    return fmt::format("{} Epoch: {} Step: {} Loss 0.3{}", StampAt(i + 100 * waits), (i - 1) / 300,
                       i, i % 400 == 0 ? "\n[lfw] Accuracy: 0.82" : "");
  });
  CheckInferences({{"", log, kMeanEpoch, 300}});
}

TEST(Inference, SharesNoTimeOfARunAmongEpochsWhoseStepsAreTimed) {
  const std::string log = LinesUpTo(90, 1, [](int i) {
    return fmt::format("Epoch {} | iter {} | loss 0.3 | iter time: 500.00 ms{}", (i + 29) / 30, i,
                       i % 20 == 0 ? "\nValidating ..." : "");
  });
  CheckInferences({{"", log + "Training time: 90.00s\n", kMeanEpoch, std::nullopt}});
}

TEST(Inference, GoesByTheStatedStepsOfAnEpoch) {
  const std::string steps =
      "90 iterations per epoch. 900 max iterations\n" + LinesUpTo(400, 1, [](int i) {
        const int loader_starts = (i + 89) / 90;
        return fmt::format("{} iteration {} : loss : 0.3", StampAt(i + 10 * loader_starts), i);
      });
  const std::string epochs =
      "Train on 6400 samples, 200 steps per epoch\n" +
      LinesUpTo(5, 1, [](int i) { return fmt::format("Epoch {} loss 0.3 time 50.0s", i); });
  CheckInferences(
      {{"timed steps", steps, "-m epoch_time", 390}, {"timed epochs", epochs, kMeanStep, 0.25}});
}

TEST(Inference, SeesValidationInASummaryOfSeveralLines) {
  std::string log;
  for (int epoch = 1; epoch <= 6; ++epoch) {
    const double start = 111 * (epoch - 1);
    log += LinesUpTo(100, 5, [=](int i) {
      return fmt::format("{} Train Epoch: {} [{}/100] Loss: 0.3", StampAt(start + i), epoch, i);
    });
    for (const std::string& figure :
         {fmt::format("epoch : {}", epoch), std::string("val_loss : 0.4")})
      log += fmt::format("{} INFO {}\n", StampAt(start + 110), figure);
    log += fmt::format("{} Saving checkpoint\n", StampAt(start + 111));
  }
  CheckInferences({{"", log, kMeanEpoch, 100}});
}

TEST(Inference, TakesOneNumberedEpochForTheLengthOfAll) {
  const auto epoch = [](int number, int steps) {
    return LinesUpTo(steps, 10, [=](int i) {
      const int validations = 2 * number + (i - 1) / 300;
      return fmt::format("{} epoch {} step {} loss 0.3{}",
                         StampAt(600 * number + i + 100 * validations), number, i,
                         i % 300 == 0 ? "\neval_loss = 0.4" : "");
    });
  };
  CheckInferences({{"", epoch(0, 600) + epoch(1, 200), kMeanEpoch, 605}});
}

TEST(Inference, FindsAnUnnamedEpochBesideTwoCountersOfSteps) {
  const std::string log = LinesUpTo(500, 10, [](int i) {
    return fmt::format("{} [{}/50], [{}/125], global_step: {}, loss: 0.3", StampAt(i),
                       (i + 124) / 125, (i - 1) % 125 + 1, i);
  });
  CheckInferences({{"", log, "-m step_time --where epoch=2 --stats mean", 1}});
}

TEST(Inference, PrefersTheLinesOfStepsThatShowTheirEpoch) {
  const std::string log = ThreeEpochs([](int epoch) {
    const double start = 560 * (epoch - 1);
    return LinesUpTo(460, 100,
                     [=](int i) {
                       return fmt::format(
                           "{0} Epoch: {1}: Step: {2}/460, loss=0.3\n{0} Train batch {2}",
                           StampAt(start + i), epoch, i);
                     }) +
           fmt::format("{} Validation: loss = 0.4\n", StampAt(start + 560));
  });
  CheckInferences({{"", log, kMeanEpoch, 460}});
}

TEST(Inference, LooksAheadToTheEndOfALongFirstEpoch) {
  // The first takes 600 KB, and a validation of 100 s follows each.
  constexpr int kSteps = 10'000;
  const std::string log = ThreeEpochs([](int epoch) {
    const double start = (epoch - 1) * (kSteps / 10.0 + 100);
    return LinesUpTo(kSteps, 1,
                     [&](int step) {
                       return fmt::format("{} epoch {} step {} loss 0.5000",
                                          StampAt(start + step / 10.0), epoch, step);
                     }) +
           StampAt(start + kSteps / 10.0 + 100) + " validation loss 0.4\n";
  });
  CheckInferences({{"steps", log, kMeanStep, 0.1}, {"epochs", log, kMeanEpoch, 1000}});
}

TEST(Inference, FindsUnnamedEpochsWithoutALoss) {
  const std::string log = LinesUpTo(10, 1, [](int epoch) {
    return fmt::format("{}/10 | accuracy: 0.9{} | val_accuracy: 0.8 | time: {}.5 s.", epoch, epoch,
                       80 + epoch % 2);
  });
  CheckInferences({{"epochs", log, kMeanEpoch, 81}});
}

TEST(Inference, ReadsEpochsWithADecimalPointBesideAClock) {
  const std::string log =
      "lr       iter   epoch  | loss   top-1  | time\n" + LinesUpTo(20, 1, [](int epoch) {
        return fmt::format("0.0001   {0}.0    {0}.0    | 0.521  80.365 | {1} hr {2:02} min", epoch,
                           epoch * 7 / 60, epoch * 7 % 60);
      });
  CheckInferences({{"epochs", log, kMeanEpoch, 420}});
}

TEST(Inference, FindsUnnamedEpochsUnderHeadingsInSeveralRuns) {
  const std::string log = ThreeEpochs([](int run) {
    return StampAt(run * 1000) + " main: Namespace(batch_size=50, epochs=200)\n" +
           StampAt(run * 1000) +
           " main: Epoch | Train loss | Train accuracy | Test loss | Test accuracy\n" +
           LinesUpTo(12, 1, [&](int epoch) {
             return fmt::format("{} train: {} / 200 | 1.86 | 0.29 | 1.58 | 0.42",
                                StampAt(run * 1000 + epoch * 5), epoch);
           });
  });
  CheckInferences(
      {{"epochs", log, kMeanEpochOfRuns, 5}, {"steps", log, kMeanStepOfRuns, std::nullopt}});
}

TEST(Inference, ReadsMessagesBehindTheNameOfTheirModule) {
  const std::string log = LinesUpTo(5, 1, [](int epoch) {
    const auto line = [&](double seconds, const std::string& message) {
      return fmt::format("{} - INFO - lab.training.trainer - {}\n", StampAt(100 * epoch + seconds),
                         message);
    };
    return line(0, fmt::format("Epoch {}/5", epoch)) + line(0.1, "Training") +
           line(70.1, "Validating") + line(99, "loss | 0.5 | 0.6");
  });
  CheckInferences({{"epochs", log, kMeanEpoch, 70}});
}

TEST(Inference, EndsNoEpochAtItsFirstStep) {
  const std::string log = LinesUpTo(6, 1, [](int epoch) {
    return fmt::format("{} Epoch {}/6\n{} Batch: 0, Loss: 0.5", StampAt(10 * epoch), epoch,
                       StampAt(10 * epoch + 3));
  });
  CheckInferences({{"epochs", log + StampAt(70) + " Saving the model\n", kMeanEpoch, 10}});
}

TEST(Inference, FindsTrainingThatIsFarShorterThanItsValidation) {
  const std::string log = LinesUpTo(6, 1, [](int epoch) {
    return fmt::format("{} net[{}/6] train loss:0.5\n{} net epoch:{}, MAP:0.7, Acc: 0.8",
                       StampAt(40 * epoch + 4), epoch, StampAt(40 * epoch + 40), epoch);
  });
  CheckInferences({{"epochs", log, kMeanEpoch, 4}});
}

TEST(Inference, TimesRunsOfOneEpoch) {
  const auto run = [](double start, double seconds,
                      std::string_view opening = "Starting training") {
    return fmt::format("{} INFO {}\n{} INFO Epoch 1/1 - Loss: 0.5\n", StampAt(start), opening,
                       StampAt(start + seconds));
  };
  CheckInferences(
      {{"one", run(0, 90), kMeanEpochOfRuns, 90},
       {"two", run(0, 90) + run(200, 110), kMeanEpochOfRuns, 100},
       {"after other work", run(0, 90, "Reading the corpus"), kMeanEpochOfRuns, std::nullopt}});
}

TEST(Inference, SharesAStatedTimeAmongEpochsWithoutAnyLoss) {
  CheckInferences({{"epochs", "100 epochs completed in 0.500 hours.\n", kMeanEpoch, 18},
                   {"passes", "100 cycles completed in 0.500 hours.\n", kMeanEpoch, std::nullopt}});
}

TEST(Inference, TakesNoTimeOfDayForADuration) {
  CheckInferences({{"a start", "Epoch 1 started at 8:31:01\nEpoch 1 loss 0.5\n", kMeanEpoch, {}},
                   {"a length", "Epoch 1 took 10:31:01\nEpoch 1 loss 0.5\n", kMeanEpoch, 37861}});
}

TEST(Inference, TimesEpochsByATimeOfDayWithinTheLine) {
  const std::string with_seconds = LinesUpTo(6, 1, [](int epoch) {
    return fmt::format("Epoch {0} started at 10:3{0}:01\nloss 0.5", epoch);
  });
  const std::string past_midnight =
      "Epoch 0 @ 11:20 PM : loss 0.9\nEpoch 1 @ 11:40 PM : loss 0.8\n"
      "Epoch 2 @ 12:00 AM : loss 0.7\nEpoch 3 @ 12:20 AM : loss 0.6\n"
      "Epoch 4 @ 12:40 AM : loss 0.5\nEpoch 5 @ 1:00 AM : loss 0.4\n";
  CheckInferences({{"with seconds", with_seconds, kMeanEpoch, 60},
                   {"past midnight", past_midnight, kMeanEpoch, 1200}});
}

TEST(Inference, FindsTrainingBetweenItsStartAndAValidationHoweverLongSavingTakes) {
  const std::string log = LinesUpTo(6, 1, [](int epoch) {
    return fmt::format(
        "{0} Starting epoch {4}/6\n{1} Calculating validation loss...\n{2} Validation loss: 0.5\n"
        "{3} Saved checkpoint",
        StampAt(40 * epoch), StampAt(40 * epoch + 12), StampAt(40 * epoch + 20),
        StampAt(40 * epoch + 40), epoch);
  });
  CheckInferences({{"epochs", log, kMeanEpoch, 12}});
}

TEST(Inference, AddsEpochsUpToTheirRunningTotal) {
  const auto run = [](int start) {
    return LinesUpTo(6, 1, [=](int epoch) {
      return fmt::format("Epoch {}/6\ntrain Loss: 0.5\nTraining complete in {}m 0s", epoch,
                         start + 2 * epoch);
    });
  };
  const std::string sum = "-m epoch_time --across run=sum";
  CheckInferences({{"with the first", run(0), sum, 720},
                   {"of two runs", run(0) + run(0), sum, 1440},
                   {"printed again", run(0) + "\nTraining complete in 12m 0s\n", kMeanEpoch, 120},
                   {"after a long start", run(3), kMeanEpoch, 120}});
}

TEST(Inference, KnowsAnEpochByItsInitial) {
  const auto log = [](std::string_view lead, std::string_view score) {
    return LinesUpTo(12, 1, [=](int i) {
      return fmt::format("{}{:02} {}=0.5 (3{}.0s)", lead, i, score, 4 + 2 * (i % 2));
    });
  };
  CheckInferences({{"joined", log("E", "loss"), kMeanEpoch, 35},
                   {"as a key", log("e: ", "loss"), kMeanEpoch, 35},
                   {"without a score", log("E", "energy"), kMeanEpoch, std::nullopt}});
}

}  // namespace
}  // namespace batchtime
