#include "unit/inference_cases.h"

namespace batchtime {
namespace {

TEST(Inference, KeepsToItsBarAmongManyOthersOfTheSameTitle) {
  const std::string log = LinesUpTo(80, 1, [](int round) {
    std::string bars;
    for (int count = 25; count <= 100; count += 25)
      bars += BarAt("Epoch 1: ", count, 100, count / 5, ", loss=0.5");
    return bars + "\n" + BarAt("Epoch 1: ", 1, 1000 + round, 9, ", loss=0.5");
  });
  EXPECT_NEAR(InferredMean(log, "-m step_time --where phase=train --across run=sum --stats mean")
                  .value_or(0),
              0.2, 0.002);
}

TEST(Inference, IgnoresTheTailOfABarThatOverran) {
  std::string log;
  for (int i = 1; i <= 20; ++i) log += BarAt("", i, 20, 2 * i, ", loss=0.3");
  log += "\r21it [00:42,  2.00s/it, loss=0.3]\r21it [00:50,  2.38s/it, loss=0.3]\n";
  CheckInferences({{"one step too many", log, kMeanStep, 2}});
}

TEST(Inference, ReadsABarUnderItsAnnouncement) {
  const std::string log = ThreeEpochs([](int /*epoch*/) {
    return "training the last blocks ...\n" + BarAt("", 40, 80, 10) + BarAt("", 80, 80, 20) + "\n";
  });
  const std::string sentences = "The policy was loaded. Starting training.\n" +
                                BarAt("", 40, 8000, 10) + BarAt("", 80, 8000, 20);
  CheckInferences({{"a line that trails off", log, kMeanStep, 0.25},
                   {"a last sentence", sentences, kMeanStep, 0.25}});
}

TEST(Inference, TakesNoSearchForTraining) {
  const std::string log =
      BarAt("", 10, 30, 250, ", best loss: 0.4") + BarAt("", 30, 30, 750, ", best loss: 0.3");
  CheckInferences(
      {{"steps", log, kMeanStep, std::nullopt}, {"epochs", log, kMeanEpoch, std::nullopt}});
}

TEST(Inference, TakesNoWordOfATitleForAScore) {
  for (const char* title : {"Running loglikelihood requests: ", "Computing perplexity: "}) {
    const std::string log = BarAt(title, 2000, 4000, 100) + BarAt(title, 4000, 4000, 200);
    CheckInferences({{title, log, kMeanStep, std::nullopt}});
  }
}

TEST(Inference, ReadsBarsWithoutBrackets) {
  const auto each_epoch = [](const char* line) {
    return LinesUpTo(3, 1, [&](int i) { return fmt::format(fmt::runtime(line), i); });
  };
  const std::string rich =
      each_epoch("Epoch {}/9 ━━━━━━ 100/100 0:00:12 • 0:00:00 8.00it/s loss: 0.3");
  CheckInferences({
      {"all steps of rich's", rich, "-m step_time", 37.5},
      {"its epochs", rich, kMeanEpoch, 12.5},
      {"tqdm's, cut down", each_epoch("Epoch {}: 100%|######| 50/50 01:40"), kMeanStep, 2},
      {"half a second for what is cut off", each_epoch("Epoch {}: 100%|######| 50/50 00:02"),
       kMeanEpoch, 2.5},
  });
}

TEST(Inference, ReadsBars) {
  const std::string epochs = LinesUpTo(2, 1, [](int i) {
    const std::string title = fmt::format("Epoch {}: ", i);
    return BarAt(title, 50, 100, 45) + BarAt(title, 100, 100, 80) + BarAt(title, 100, 100, 80) +
           "\n" + BarAt("Validating: ", 20, 20, 5);
  });
  const std::string bar_of_run = LinesUpTo(150, 10, [](int i) {
    return (i % 50 == 10 ? fmt::format("epoch {}/3\n", i / 50 + 1) : "") +
           BarAt("steps: ", i, 150, 2 * i, ", loss=0.3");
  });
  CheckInferences({
      {"steps", epochs, kMeanStep, 0.8},
      {"those of validation", epochs, "-m step_time --where phase=val --stats mean", 0.25},
      {"epochs", epochs, "-m epoch_time", 160},
      {"a bar over epochs has no steps", BarAt("Epochs: ", 5, 10, 100, ", loss=0.3") + "\n",
       kMeanStep, std::nullopt},
      {"but epochs", BarAt("Epochs: ", 5, 10, 100, ", loss=0.3") + "\n", kMeanEpoch, 20},
      {"a bar that goes on through the validation",
       LinesUpTo(2, 1,
                 [](int i) {
                   const std::string title = fmt::format("Epoch {}: ", i);
                   return BarAt(title, 50, 120, 40) + BarAt(title, 100, 120, 80) + "\n" +
                          BarAt("Validating: ", 1, 20, 1) + "\n" + BarAt(title, 120, 120, 99);
                 }),
       kMeanEpoch, 80},
      {"epochs as fractions under one bar",
       LinesUpTo(100, 10,
                 [](int i) {
                   return BarAt("", i, 100, 2 * i) +
                          fmt::format("\n{{'loss': 0.3, 'epoch': {:.2f}}}", i / 50.0);
                 }),
       kMeanEpoch, 100},
      {"or as a setting",
       "Num Epochs = 2\n" +
           LinesUpTo(100, 10, [](int i) { return BarAt("", i, 100, 2 * i, ", loss=0.3"); }),
       kMeanEpoch, 100},
      {"a bar that validates after each item is over epochs",
       LinesUpTo(10, 1,
                 [](int i) {
                   return BarAt("", i, 10, 20 * i, fmt::format(", loss=0.3, val_acc=0.{}5", i - 1));
                 }),
       kMeanEpoch, 20},
      {"a bar of steps under one of epochs",
       LinesUpTo(2, 1,
                 [](int i) {
                   return BarAt("Iteration: ", 50, 100, 40) + BarAt("Iteration: ", 100, 100, 80) +
                          "\n" + BarAt("Epoch: ", i, 2, 90 * i);
                 }),
       kMeanStep, 0.8},
      {"samples, a batch at a time",
       LinesUpTo(640, 32,
                 [](int i) {
                   return fmt::format(
                       "Epoch 1: {:3}%|###| {}/640 [01:{:02}<00:10, 8.00img/s, loss=0.3]",
                       i * 100 / 640, i, i / 32);
                 }),
       kMeanStep, 4},
      {"no total", ThreeEpochs([](int epoch) {
         return fmt::format(
             "Epoch {0}: 50it [00:45, 1.11it/s]\rEpoch {0}: 100it [01:30, 1.11it/s]\n", epoch);
       }),
       kMeanEpoch, 90},
      {"two runs, with epochs printed under the bar of each", bar_of_run + bar_of_run,
       kMeanEpochOfRuns, 100},
      {"the count before the drawing",
       LinesUpTo(100, 50,
                 [](int i) {
                   return fmt::format(
                       "Epoch [1/9]: [{0}/100] {0:3}%|###  , loss=0.3 [01:{1:02}<00:10]", i, i / 5);
                 }),
       kMeanStep, 0.8},
      {"a bar between lines that time their steps",
       LinesUpTo(900, 100,
                 [](int i) {
                   return fmt::format(
                       "iter {}/900 loss 0.3 step_time 0.50{}", i,
                       i % 300 == 0 ? "\n" + BarAt("", 35, 70, 40) + BarAt("", 70, 70, 80) : "");
                 }),
       kMeanStep, 0.5},
      {"the only long work after a word of training",
       "creating trainer\n" + BarAt("", 1000, 2000, 500) + "\n", kMeanStep, 0.5},
      {"but not after one of evaluation",
       "creating trainer\nnow to the test\n...\n" + BarAt("", 1000, 2000, 500) + "\n", kMeanStep,
       std::nullopt},
      {"announced before the settings",
       "Running training\n" + LinesUpTo(8, 1, [](int) { return "  option = on"; }) +
           BarAt("", 1000, 2000, 500) + "\n",
       kMeanStep, 0.5},
      {"a resumed run",
       BarAt("", 5010, 9000, 20, ", loss=0.3") + BarAt("", 5060, 9000, 120, ", loss=0.3") + "\n",
       kMeanStep, 2},
  });
}

/// A bar that fills up in two states, at `pace` seconds for each item.
std::string FullBar(std::string_view title, int total, double pace, std::string_view more = "") {
  return BarAt(title, total / 2, total, static_cast<int>(total * pace / 2), more) +
         BarAt(title, total, total, static_cast<int>(total * pace), more) + "\n";
}

TEST(Inference, TellsBarsApartByHowTheyLie) {
  const std::string around = ThreeEpochs([](int epoch) {
    return BarAt("", 300 * epoch - 150, 900, 600 * epoch - 300) +
           BarAt("", 300 * epoch, 900, 600 * epoch) + "\n" + FullBar("loss 0.3: ", 70, 1) +
           BarAt("", 300 * epoch, 900, 600 * epoch) + "\n";
  });
  const std::string in_turns = ThreeEpochs([](int epoch) {
    return FullBar("Processing: ", 300, 2) + FullBar("", 70, 1) +
           fmt::format("Epoch {} loss 0.3\n", epoch);
  });
  const std::string nested =
      "\r  0%|     | 0/3 [00:00<?, ?it/s]\n" + ThreeEpochs([](int epoch) {
        return FullBar("", 300, 2, ", loss=0.3") + BarAt("", epoch, 3, 600 * epoch) + "\n";
      });
  const auto experiment = [](int total) {
    return ThreeEpochs([=](int /*epoch*/) { return FullBar("Training: ", total, total / 100.0); });
  };
  CheckInferences({
      {"validation within the bar of the run", around, kMeanStep, 2},
      {"the longer of two that take turns", in_turns, kMeanStep, 2},
      {"two runs with a bar of epochs around that of steps", nested + nested, kMeanStep, 2},
      {"experiments of two sizes, twice",
       experiment(200) + experiment(300) + experiment(200) + experiment(300), kMeanStep, 2.6},
      {"an epoch with the number of its steps", FullBar("Epoch 40: ", 40, 2, ", loss=0.3"),
       kMeanStep, 2},
      {"a title that only adds filler", FullBar("Training Progress: ", 300, 2), kMeanStep, 2},
      {"only the last state of each, equally long", ThreeEpochs([](int epoch) {
         return BarAt("", 300, 300, 600, fmt::format(", loss=0.{}", epoch)) + "\nsaved\n";
       }),
       kMeanEpoch, 600},
  });
}

TEST(Inference, JoinsBarsOfOneRoleWhateverTheirTotals) {
  const auto fold = [](int total, double pace) {
    return ThreeEpochs([=](int epoch) {
      return FullBar("", total, pace) + fmt::format("Epoch {} train loss 0.3\n", epoch);
    });
  };
  const std::string folds = fold(100, 1) + fold(200, 2);
  const std::string growing = LinesUpTo(4, 1, [](int epoch) {
    return BarAt("", 100 * epoch, 100 * epoch, 100 * epoch) +
           fmt::format("\nEpoch {} train loss 0.3", epoch);
  });
  const auto run = [](int total, int steps_per_epoch, int last) {
    return LinesUpTo(last, 10, [=](int i) {
      return BarAt("", i, total, 2 * i) +
             fmt::format("\n{{'loss': 0.3, 'epoch': {:.2f}}}", 1.0 * i / steps_per_epoch);
    });
  };
  CheckInferences({
      {"steps of two folds", folds, kMeanStepOfRuns, 1500.0 / 900},
      {"their epochs", folds, kMeanEpochOfRuns, 250},
      {"data that grows, with last states only", growing, kMeanEpoch, 250},
      {"all its steps", growing, "-m step_time", 1000},
      {"two runs with epochs of their own", run(200, 100, 200) + run(100, 50, 100),
       kMeanEpochOfRuns, 150},
      {"two runs of which no epoch ends", run(100, 400, 100) + run(120, 400, 120), kMeanEpoch,
       std::nullopt},
  });
}

TEST(Inference, TellsBarsApartByTheLinesThatGoWithThem) {
  const std::string predicts =
      LinesUpTo(100, 20, [](int i) { return BarAt("", i, 100, 2 * i) + "\n{'loss': 0.3}"; }) +
      FullBar("", 900, 0.5) + "{'eval_loss': 0.4}\n";
  const std::string longer_validation = ThreeEpochs([](int epoch) {
    return FullBar("", 100, 2) + fmt::format("Epoch {} loss 0.3\n", epoch) + FullBar("", 900, 0.5) +
           "val acc 0.8\n";
  });
  const auto one_total = [](const char* between, const char* result) {
    return ThreeEpochs([=](int epoch) {
      return fmt::format("Epoch {}\n", epoch) + FullBar("", 100, 2) + between +
             FullBar("", 100, 1) + result;
    });
  };
  CheckInferences({
      {"a long prediction after the training", predicts, kMeanStep, 2},
      {"a validation that takes longer", longer_validation, kMeanStep, 2},
      {"one of the same total", one_total("train loss 0.3\n", "val loss 0.4\n"), kMeanStep, 2},
      {"or only announced", one_total("Validating\n", "loss 0.3 acc 0.8\n"), kMeanEpoch, 200},
  });
}

TEST(Inference, LeavesValidationOutOfAnEpochUnderTheBarOfARun) {
  const std::string log = LinesUpTo(300, 10, [](int i) {
    const int validations = (i + 40) / 100;
    return BarAt("", i, 300, 2 * i + 90 * validations) +
           fmt::format("\n{{'loss': 0.3, 'epoch': {:.2f}}}", i / 100.0) +
           (i % 100 == 50 ? "\n{'eval_loss': 0.4}" : "");
  });
  CheckInferences({{"in its middle", log, kMeanEpoch, 200}});
}

TEST(Inference, CountsNoBatchesThatAResumedJobSkips) {
  std::string log;
  for (int i = 100; i <= 600; i += 100) log += BarAt("Epoch 7: ", i, 800, 1 + i / 400);
  for (int i = 620; i <= 800; i += 20) log += BarAt("Epoch 7: ", i, 800, 2 + 2 * (i - 600));
  log += "\n" + FullBar("Epoch 8: ", 800, 2);
  CheckInferences({{"steps", log, kMeanStep, 2}, {"epochs", log, kMeanEpoch, 1600}});
  const std::string stalled =
      LinesUpTo(140, 2, [](int i) { return BarAt("Epoch 1: ", i, 140, i + (i > 100 ? 5000 : 0)); });
  CheckInferences({{"a stall is no sign of it", stalled, kMeanStep, 1}});
}

TEST(Inference, TakesNoBarForThatOfTheEpochsThatFillsInEach) {
  const auto under = [](const char* heading) {
    return ThreeEpochs([=](int epoch) {
      return fmt::format(fmt::runtime(heading), epoch) + FullBar("Training Epoch: ", 188, 2);
    });
  };
  CheckInferences({{"more items than epochs", under("Epoch {}/10\n"), kMeanEpoch, 376},
                   {"one filling for each", under("Epoch {}\n"), kMeanStep, 2}});
}

TEST(Inference, TakesAShortBarForStepsIfItMakesRoomForTheirLosses) {
  const auto redrawn_every = [](int stride) {
    std::string log = "Starting training\n";
    for (int i = 1; i <= 60; ++i)
      log +=
          BarAt("", i, 500, 3 * i) + (i % stride == 0 ? "\r    \r" + BarAt("", i, 500, 3 * i) : "");
    return log + "\n";
  };
  CheckInferences({{"every tenth", redrawn_every(10), kMeanStep, 3},
                   {"each, as an epoch might be", redrawn_every(1), kMeanStep, std::nullopt}});
}

TEST(Inference, CountsTheFirstItemOfABarThatGetsItsTitleAfterIt) {
  std::string log = "  0%|     | 0/10 [00:00<?, ?it/s]";
  for (int epoch = 1; epoch <= 10; ++epoch) {
    const std::string title = fmt::format("Epoch {}/10 => Loss 0.3: ", epoch);
    log += BarAt(title, epoch - 1, 10, 26 * epoch) + BarAt(title, epoch, 10, 26 * epoch);
  }
  CheckInferences({{"", log + "\n", kMeanEpoch, 26}});
}

TEST(Inference, TellsBarsWithoutTotalsApartByWhatFollowsThem) {
  const auto bar = [](int items, int each) {
    return LinesUpTo(items, 1, [=](int i) {
      return fmt::format("{}it [00:{:02}, {:.2f}s/it]", i, i * each, 1.0 * each);
    });
  };
  const std::string log = ThreeEpochs([&](int epoch) {
    return fmt::format("{}Epoch: {} Avg Loss: 1.13\n{}Validation Avg Loss: 1.09\n", bar(20, 2),
                       epoch, bar(8, 1));
  });
  CheckInferences({{"steps", log, kMeanStep, 2}, {"epochs", log, kMeanEpoch, 40}});
}

TEST(Inference, TakesTheBarThatShowsALossForTraining) {
  const std::string log = ThreeEpochs([](int) {
    return LinesUpTo(40, 10, [](int i) { return BarAt("", i, 40, 2 * i, ", loss=0.3"); }) +
           LinesUpTo(200, 50, [](int i) { return BarAt("", i, 200, i / 2); });
  });
  CheckInferences({{"", log, kMeanStep, 2}});
}

TEST(Inference, TakesNoBarOverEpochsForOneOfSteps) {
  const auto bar_up_to = [](int epochs) {
    return LinesUpTo(epochs, 1, [=](int i) { return BarAt("Training: ", i, epochs, 100 * i); });
  };
  const std::string epochs =
      LinesUpTo(6, 1, [](int i) { return fmt::format("Epoch {} loss 0.3", i); });
  const std::string timed = LinesUpTo(
      1200, 20, [](int i) { return fmt::format("{} step {} loss 0.3", StampAt(i / 2.0), i); });
  CheckInferences({{"lines that are written after it", bar_up_to(6) + epochs, kMeanEpoch, 100},
                   {"they count far more steps", bar_up_to(6) + timed, kMeanStep, 0.5}});
}

TEST(Inference, TakesTheFirstOfTwoBarsForTrainingIfItIsSlowerAtAll) {
  const std::string log = ThreeEpochs([](int epoch) {
    return fmt::format("Epoch [{}/3]\n{}{}loss: 0.4 - val_dice: 0.1\n", epoch,
                       LinesUpTo(4, 1, [](int i) { return BarAt("", i, 4, 20 * i); }),
                       LinesUpTo(25, 1, [](int i) { return BarAt("", i, 25, 18 * i); }));
  });
  CheckInferences({{"", log, kMeanStep, 20}});
}

TEST(Inference, TellsBarsApartByTheRowsOfATable) {
  const std::string log = ThreeEpochs([](int epoch) {
    return BarAt("", 50, 100, 50) + BarAt("", 100, 100, 100) + "\nStart validation\n" +
           BarAt("", 50, 100, 20) + BarAt("", 100, 100, 40) +
           fmt::format("\nEpoch | Loss | Acc\n{} | 0.3 | 0.9\n", epoch);
  });
  CheckInferences({{"", log, kMeanStep, 1}});
}

TEST(Inference, TakesNoBarForResumedBecauseItStalledLater) {
  std::string log;
  for (int step = 1; step <= 20; ++step)
    log += BarAt("Training: ", step, 500, step < 20 ? 2 * step : 800, ", loss=0.5");
  CheckInferences({{"steps", log + "\n", kMeanStep, 40}});
}

TEST(Inference, ReadsQuickBarsThatAreOnlyEmptyOrFull) {
  const std::string log = LinesUpTo(8, 1, [](int epoch) {
    const auto state = [&](int count, std::string_view rest) {
      return fmt::format("\rEpoch {}/8: {}%|# | {}/4 [00:00<{}]", epoch, 25 * count, count, rest);
    };
    return state(0, "?, ?it/s") +
           (epoch == 1 ? state(1, "00:00, 50.00it/s, loss=0.6") + "\nWarning: validate this\n"
                       : "") +
           state(4, "00:00, 50.00it/s, loss=0.5") + "\nValidation AUROC: 0.7";
  });
  CheckInferences({{"steps", log, kMeanStep, 0.02}, {"epochs", log, kMeanEpoch, 0.08}});
}

TEST(Inference, PassesOverPiecesOfABarBehindALaunchersLabel) {
  std::string log = "0: 3/5 [00:34<00:22, 11.11s/it]\n0: start training\n0: ";
  for (int step = 1; step <= 300; ++step) {
    const std::string state = BarAt("", step, 300, 3 * step);
    // A write that ends within the count leaves a lower one behind the next label.
    const std::size_t cut = state.find('/') - 2;
    log +=
        step % 25 == 1 && step > 100 ? state.substr(0, cut) + "\n0: " + state.substr(cut) : state;
    if (step % 25 == 1) log += "\n0: {'loss': 0.5}\n0: ";
  }
  CheckInferences({{"steps", log + "\n", kMeanStep, 3}});
}

TEST(Inference, AddsHalfASecondToABarWithoutAClosingRate) {
  const std::string log = ThreeEpochs([](int epoch) {
    return fmt::format(
        "\rTraining epoch {0}:  50%|# | 25/50 [00:03<00:02, 12.50it/s]"
        "\rTraining epoch {0}: 100%|##| 50/50 [00:05<00:00, 12.50it/s]\n",
        epoch);
  });
  CheckInferences({{"epochs", log, kMeanEpoch, 5.5}});
}

TEST(Inference, TellsFullBarsApartThatTookEquallyLong) {
  std::string log;
  for (const int seconds : {500, 480, 480, 490, 490, 510})
    log += BarAt("Training: ", 1000, 1000, seconds) + "\nloss: 0.5\naccuracy: 0.9\n";
  CheckInferences({{"steps", log, kMeanStep, 2.95 / 6}});
}

TEST(Inference, HoldsAStatedEpochAgainstTheUsualBar) {
  const std::string log = LinesUpTo(5, 1, [](int epoch) {
    const int seconds = epoch == 1 ? 200 : 100;
    return BarAt(fmt::format("Epoch {}/5: ", epoch), 150, 300, seconds / 2, ", loss=0.5") +
           BarAt(fmt::format("Epoch {}/5: ", epoch), 300, 300, seconds, ", loss=0.5") +
           fmt::format("\nEpoch {}: Train Loss=0.7, Val Loss=0.6, Time={}.00s", epoch,
                       seconds + 15);
  });
  CheckInferences({{"epochs", log, kMeanEpoch, 120}});
}

TEST(Inference, CountsTheFirstItemOnceWhereItsStateComesOnTwoLines) {
  const std::string log = ThreeEpochs([](int epoch) {
    const std::string title = fmt::format("Epoch {}: ", epoch);
    return BarAt(title, 1, 20, 9, ", loss=0.5") + "\n" + BarAt(title, 1, 20, 10, ", loss=0.4") +
           "\n" + BarAt(title, 20, 20, 100, ", loss=0.3") + "\n";
  });
  CheckInferences({{"steps", log, "-m step_time --stats count", 60}});
}

TEST(Inference, KeepsTheRateThatAShortBarHadBeforeItsValidation) {
  const std::string log = ThreeEpochs([](int epoch) {
    const auto state = [&](int count, double rate) {
      return fmt::format("\rEpoch {}: {:3}%|###| {}/10 [00:00<00:00, {:.2f}it/s, loss=0.5]", epoch,
                         10 * count, count, rate);
    };
    return state(5, 25) + state(10, 25) + "\nValidation: 100%|###| 1/1 [00:00<00:00, 2.50it/s]\n" +
           state(10, 12.5) + state(10, 12.5);
  });
  CheckInferences({{"steps", log, kMeanStep, 0.04}, {"epochs", log, kMeanEpoch, 0.4}});
}

/// A loss for every 20 of so many steps, in epochs of 200, and a validation of 30 s after each
/// epoch.
std::string LossesInDicts(int steps) {
  return LinesUpTo(steps, 20, [&](int step) {
    const std::string epoch = fmt::format("'epoch': '{:g}'}}", step / 200.0);
    return "{'loss': '0.5', 'learning_rate': '1e-05', " + epoch +
           (step % 200 > 0 ? ""
                           : fmt::format("\n{{'eval_loss': '0.{}', 'eval_runtime': '30.0', {}",
                                         step + 1, epoch));
  });
}

TEST(Inference, TakesStatedValidationsOffABarThatATerminalHasKeptOnce) {
  const std::string log = LossesInDicts(700) + BarAt("", 710, 1000, 800);
  const std::string twice =
      LossesInDicts(200) + "{'eval_loss': '0.201', 'eval_runtime': '30.0', 'epoch': '1'}\n";
  CheckInferences(
      {{"a lone state", log, kMeanStep, 1},
       {"a result that is printed twice",
        "  0%|   | 0/1000 [00:00<?, ?it/s]\n" + twice + BarAt("", 240, 1000, 270), kMeanStep, 1},
       {"a bar that the losses do not fit", LossesInDicts(700) + BarAt("", 77, 77, 710), kMeanStep,
        std::nullopt}});
}

TEST(Inference, TimesEpochsByTheBarWhereTheSummaryAlsoHoldsCheckpoints) {
  std::string log;
  for (int step = 1; step <= 600; ++step) {
    const int seconds = step + 50 * ((step - 1) / 200);
    log += BarAt("", step, 600, seconds);
    if (step % 200 == 0) log += "\n" + LossesInDicts(200) + BarAt("", step, 600, seconds + 50);
  }
  log +=
      "\n{'train_runtime': 750.0, 'train_steps_per_second': 0.8, 'train_loss': 0.5, 'epoch': "
      "3.0}\n";
  CheckInferences({{"epochs", log, kMeanEpoch, 200}});
}

TEST(Inference, TakesNoLoneBarOfStepsForOneOverEpochs) {
  const std::string log = BarAt("Epoch 25: ", 28, 28, 140, ", val_loss=0.5") + "\n";
  CheckInferences({{"steps", log, kMeanStep, 5}});
}

TEST(Inference, LooksPastASmallTableAndLongBarsForTraining) {
  std::string log =
      "name     time_ms\nsetup       12.5\nimport      40.5\ncompile     80.5\nlink        "
      "10.5\n\n";
  for (int file = 1; file <= 8000; ++file) log += BarAt("Downloading: ", file, 8000, file / 10 + 1);
  log += "\n" + LinesUpTo(200, 1, [](int step) {
           return fmt::format("step {} loss 0.5 step_ms 100", step);
         });
  CheckInferences({{"steps", log, kMeanStep, 0.1}});
}

TEST(Inference, ReadsABarThatLearnsItsTotalAfterItsFirstState) {
  std::string log = "\rValidating: 0it [00:00, ?it/s]" + BarAt("Validating: ", 1, 2, 4) +
                    BarAt("Validating: ", 2, 2, 8) + "\n";
  for (int i = 1; i <= 40; ++i) log += BarAt("Epoch 0: ", i, 40, 2 * i, ", loss=0.5");
  CheckInferences({{"training", log, kMeanStep, 2},
                   {"validation", log, "-m step_time --where phase=val --stats mean", 4}});
}

TEST(Inference, LeavesOutAValidationThatComesBeforeTheFullBar) {
  const std::string log = ThreeEpochs([](int epoch) {
    const std::string title = fmt::format("Epoch {}: ", epoch);
    std::string states;
    for (int i = 1; i < 100; ++i) states += BarAt(title, i, 100, i, ", loss=0.5");
    return states + BarAt(title, 100, 100, 130, ", loss=0.5, val_loss=0.7") + "\n";
  });
  CheckInferences({{"steps", log, kMeanStep, 1}, {"epochs", log, kMeanEpoch, 100}});
}

TEST(Inference, HoldsEachStatedEpochAgainstItsOwnBar) {
  const std::vector<int> seconds = {150, 100, 100, 120, 150};
  const std::string log = LinesUpTo(5, 1, [&](int epoch) {
    const int training = seconds[epoch - 1];
    return fmt::format(
        "Epoch {}{}{}{}\nloss: 0.5 time: {}.0s", epoch, BarAt("Training: ", 50, 100, training / 2),
        BarAt("Training: ", 100, 100, training), BarAt("Validation: ", 10, 10, 10), training + 10);
  });
  CheckInferences({{"epochs", log, kMeanEpoch, 124}});
}

TEST(Inference, FindsALateRunWhoseUntitledBarHasAnotherTotal) {
  const auto run = [](int steps, double pace) {
    std::string log;
    for (int i = 1; i <= steps; ++i) {
      log += BarAt("", i, steps, static_cast<int>(i * pace));
      if (i % 100 == 0) log += "\n{'loss': 0.5, 'learning_rate': 0.001}\n";
    }
    return log + "\n";
  };
  std::string predictions;
  for (int i = 1; i <= 5000; ++i) predictions += BarAt("", i, 5000, i);
  CheckInferences({{"steps", run(30'000, 1) + run(10'000, 5) + predictions, kMeanStepOfRuns, 2}});
  const std::string broken_off =
      BarAt("", 100, 5000, 100) + "\n{'loss': 0.5, 'learning_rate': 0.001}\n";
  CheckInferences({{"a test that was broken off before the next run",
                    run(30'000, 1) + broken_off + run(30'000, 1) + predictions,
                    "-m step_time --where phase=train --across run=sum --stats count", 60'000}});
  // Only beyond the sample must the parser itself tell the test from training.
  CheckInferences({{"the same after a longer run",
                    run(90'000, 1) + broken_off + BarAt("", 1000, 90'000, 1000) + predictions,
                    "-m step_time --where phase=train --across run=sum --stats count", 91'000}});
}

TEST(Inference, TellsFullBarsApartThatFollowEachOtherAtOnce) {
  const std::string log =
      LinesUpTo(4, 1, [](int i) { return BarAt("Training: ", 100, 100, 190 + 4 * i).substr(1); });
  const std::string alike = LinesUpTo(3, 1, [](int) { return BarAt("Training: ", 100, 100, 100); });
  CheckInferences({{"steps", log, kMeanStep, 2},
                   {"epochs", log, kMeanEpoch, 200},
                   {"of equal time", log + alike, "-m epoch_time", 1100}});
}

TEST(Inference, ReadsBarsOfIterationsInEachRunWhateverTheirTotal) {
  const auto run = [](int steps, int pace) {
    const auto epoch = [=](int i) {
      return BarAt("Iteration: ", steps, steps, pace * steps + i - 2);
    };
    return LinesUpTo(3, 1, epoch) + BarAt("Epoch: ", 3, 3, 3 * pace * steps) + "\n";
  };
  CheckInferences({{"steps", run(300, 1) + run(100, 2) + run(200, 1), kMeanStepOfRuns, 7.0 / 6}});
}

TEST(Inference, LeavesValidationOutOfABarWithoutATotal) {
  const std::string log = LinesUpTo(100, 1, [](int i) {
    const int seconds = 10 * i + 40 * ((i - 1) / 20);
    return fmt::format("{}it [{:02}:{:02}, 10.00s/it]loss: 0.5{}", i, seconds / 60, seconds % 60,
                       i % 20 == 0 ? "\nValidation accuracy: 0.7" : "");
  });
  CheckInferences({{"steps", log, kMeanStep, 10}});
}

}  // namespace
}  // namespace batchtime
