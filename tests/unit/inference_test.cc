#include <array>
#include <random>

#include "unit/inference_cases.h"

namespace batchtime {
namespace {

TEST(Inference, ReadsStatedTimes) {
  const std::string pairs = LinesUpTo(6, 1, [](int i) {
    return fmt::format("step={} loss=0.5 step_ms={} data_ms=10.0 fwd_ms=20.0 samples_per_sec={}", i,
                       i % 2 == 0 ? "40.0" : "160.0", i % 2 == 0 ? 400 : 100);
  });
  const std::string with_wait = LinesUpTo(20'000, 100, [](int i) {
    return fmt::format("iter: {} time (data): 0.250 (0.00{}) loss: 0.3", i, i % 2500 == 0 ? 3 : 2);
  });
  const std::string validated_rounds = LinesUpTo(4, 1, [](int i) {
    return fmt::format("Iteration {} [{:.1f} s]: NDCG = 0.4, loss = 0.3", i, 50 + 0.1 * (i % 2));
  });
  CheckInferences({
      {"named", pairs, kMeanStep, 0.1},
      {"the wait", pairs, "-m data_share", 0.1},
      {"a part", pairs, "-m timer_time --where name=fwd --stats mean", 0.02},
      {"work over time, not the mean rate", pairs, "-m throughput", 160},
      {"the unit first",
       LinesUpTo(800, 200,
                 [](int i) {
                   return fmt::format("| epoch 1 | {} batches | lr 0.1 | ms/batch 250.0 | loss 3.1",
                                      i);
                 }),
       kMeanStep, 0.25},
      {"a mean in brackets",
       LinesUpTo(40, 10,
                 [](int i) {
                   return fmt::format("[ep 1][it {}/50] time 0.100 ({:.3f}) loss 1.0", i,
                                      0.1 + 4.0 / i);
                 }),
       kMeanStep, 0.2},
      {"not a clock of whole minutes that starts again in each epoch",
       LinesUpTo(12, 1,
                 [](int i) {
                   const int step = 1 + (i - 1) % 4 * 20;
                   return fmt::format("({}/62) Batch: 1.800s | Total: {:.0f}min | Loss: 0.3", step,
                                      step * 0.03);
                 }),
       kMeanStep, 1.8},
      {"a bare mean that settles", ThreeEpochs([](int epoch) {
         return LinesUpTo(200, 10, [&](int i) {
           return fmt::format("epoch {} iter {}/200 time {:.3f} loss 0.3", epoch, i,
                              0.5 + 10.0 / i);
         });
       }),
       kMeanStep, 0.55},
      {"a wait in brackets", with_wait, "-m data_time --stats mean", 0.00204},
      {"seconds for a batch, in short",
       LinesUpTo(50, 5,
                 [](int i) {
                   return fmt::format("Steps : {}, Loss : 0.3, s/b : 0.{}", i,
                                      i % 10 == 0 ? 249 : 251);
                 }),
       kMeanStep, 0.25},
      {"means without a counter",
       LinesUpTo(3, 1,
                 [](int i) {
                   return fmt::format(
                       "loss 0.3\naverage data time = 0.01s, average running time = 0.{}s",
                       800 + i);
                 }),
       kMeanStep, 0.8},
      {"iterations that are epochs", validated_rounds, kMeanEpoch, 50},
      {"and so are no steps", validated_rounds, kMeanStep, std::nullopt},
      {"a running total",
       LinesUpTo(
           500, 100,
           [](int i) { return fmt::format("iter {} loss 0.3 time {:.1f}s", i, 7 + 0.3 * i); }),
       kMeanStep, 0.3},
      {"validation that is timed with a step",
       LinesUpTo(300, 10,
                 [](int i) {
                   return fmt::format("iter {}: loss 0.3, time {}ms", i, i % 100 == 0 ? 9000 : 50);
                 }),
       kMeanStep, 0.05},
      {"a rate with grouped digits",
       LinesUpTo(3, 1, [](int i) { return fmt::format("step: {} loss: 0.3 tps: 6,500", i); }),
       "-m token_throughput", 6500},
      {"steps per second",
       LinesUpTo(30, 10,
                 [](int i) {
                   return fmt::format("{{'step': {}, 'loss': 0.2, 'steps_per_sec': 4.0}}", i);
                 }),
       kMeanStep, 0.25},
      {"every tenth epoch, from the first on",
       LinesUpTo(50, 10,
                 [](int i) {
                   return fmt::format("Epoch {} loss 0.3 time 2.{}s", i - 10,
                                      i % 20 == 0 ? 49 : 51);
                 }),
       kMeanEpoch, 2.5},
      {"an epoch",
       LinesUpTo(3, 1,
                 [](int i) {
                   return fmt::format("Epoch {} | loss 0.3 | val_loss 0.4 | Time: 1m {}s", i,
                                      i == 2 ? 27 : 33);
                 }),
       kMeanEpoch, 91},
  });
}

TEST(Inference, ReadsTimestamps) {
  const auto stamped = [](const std::function<std::string(int)>& text) {
    return LinesUpTo(200, 20, [&](int i) { return StampAt(0.5 * i) + " INFO " + text(i); });
  };
  const std::string with_validation = LinesUpTo(200, 20, [](int i) {
    const double now = 0.5 * i + (i > 100 ? 60 : 0);
    return fmt::format("{} step {} loss 0.3{}", StampAt(now), i, i == 100 ? "\nvalidating" : "");
  });
  const auto by_samples = [](int i) {
    return fmt::format("Train Epoch: 1 [{}/60000 ({}%)] Loss: 0.3", 64 * i, i / 10);
  };
  CheckInferences({
      {"over a counter", stamped([](int i) { return fmt::format("step {} loss 0.3", i); }),
       kMeanStep, 0.5},
      {"a bare time is held against them",
       stamped([](int i) { return fmt::format("step {} loss 0.3 time 10.0", i); }), kMeanStep, 0.5},
      {"validation is left out", with_validation, kMeanStep, 0.5},
      {"samples are no steps", stamped(by_samples), kMeanStep, std::nullopt},
      {"or they come one batch at a time",
       LinesUpTo(100, 1, [&](int i) { return StampAt(0.5 * i) + " " + by_samples(i); }), kMeanStep,
       0.5},
      {"the lengths of episodes are no counter",
       LinesUpTo(60, 1,
                 [](int i) {
                   return fmt::format("{} reward 0.3 steps {}", StampAt(9 * i),
                                      100 + i * i * 7 % 101);
                 }),
       kMeanStep, std::nullopt},
      {"rows under headings, behind a logger",
       StampAt(0) + " INFO   Epoch   Batch   box   conf   total\n" +
           stamped([](int i) { return fmt::format("  1/9   {}/200   0.1   0.2   0.3", i); }),
       kMeanStep, 0.5},
      {"a counter before its name",
       stamped([](int i) { return fmt::format("{} iteration EMA: on, loss 0.3", i * 64 / 20); }),
       kMeanStep, 10.0 / 64},
      {"seconds since 1970",
       LinesUpTo(200, 20,
                 [](int i) {
                   return fmt::format("step={} loss=0.3 timestamp={}", i, 1'700'000'000 + i / 2);
                 }),
       kMeanStep, 0.5},
      {"unless the size of a batch is told", "batch_size=64\n" + stamped(by_samples), kMeanStep,
       0.5},
      {"a counter that runs on through the epochs",
       stamped([](int i) { return fmt::format("epoch: {}, iter: {}/200, loss 0.3", i / 40, i); }),
       kMeanEpoch + std::string(" --where epoch=2"), 20},
      {"an epoch without its validation",
       LinesUpTo(4, 1,
                 [](int i) {
                   return fmt::format("{} Epoch {}\n{} mean loss 0.3\n{} test accuracy 0.9",
                                      StampAt(100 * i), i, StampAt(100 * i + 70),
                                      StampAt(100 * i + 99));
                 }),
       kMeanEpoch, 70},
      {"a log that begins within an epoch", stamped([](int i) {
         return fmt::format("epoch: {}, iter: {}, loss 0.3", (i + 20) / 60, i + 20);
       }),
       kMeanEpoch, 30},
      {"two in each line", stamped([](int i) {
         return fmt::format("{} Epoch {}: loss 0.3", StampAt(0.5 * i), i / 20);
       }),
       kMeanEpoch, 10},
      {"fractions of epochs", stamped([](int i) {
         return fmt::format("step: {}, loss: 0.3, epoch: {:.2f}", i, i / 100.0);
       }),
       kMeanEpoch, 50},
      {"fractions alone",
       stamped([](int i) { return fmt::format("{{'loss': 0.3, 'epoch': {:.2f}}}", i / 100.0); }),
       kMeanEpoch, 50},
      {"epochs alone", stamped([](int i) { return fmt::format("Epoch {}: loss 0.3", i / 20); }),
       kMeanEpoch, 10},
  });
}

TEST(Inference, LeavesValidationOut) {
  const std::string stated_with_validation = ThreeEpochs([](int epoch) {
    return LinesUpTo(100, 20,
                     [&](int i) {
                       return fmt::format("{} epoch {} batch {}/100 loss 0.3",
                                          StampAt(80 * epoch + 0.5 * i), epoch, i);
                     }) +
           fmt::format("{0} val acc 0.9\n{0} epoch {1} took 80.0s\n", StampAt(80 * epoch + 80),
                       epoch);
  });
  const auto framed = [](const char* closing, const char* validation) {
    return ThreeEpochs([&](int epoch) {
      return fmt::format("{} Starting epoch {}\n{} {}\n{} {}\n{} loss: 0.4\n", StampAt(30 * epoch),
                         epoch, StampAt(30 * epoch + 20), closing, StampAt(30 * epoch + 25),
                         validation, StampAt(30 * epoch + 29));
    });
  };
  const std::string after_each_line = LinesUpTo(600, 100, [](int i) {
    return fmt::format("{0} step {2} train loss 0.3\n{1} step {2} dev loss 0.4", StampAt(0.6 * i),
                       StampAt(0.6 * i + 10), i);
  });
  CheckInferences({
      {"a stated time that holds it", stated_with_validation, kMeanEpoch, 50},
      {"one kind of line for both losses", framed("loss: 0.3", "Validating"), kMeanEpoch, 20},
      {"an announcement ends the training", framed("Testing", "test acc 0.9"), kMeanEpoch, 20},
      {"after each line of training", after_each_line, kMeanStep, 0.5},
  });
}

/// Three epochs that train for 50 s in 100 steps, and then validate for 30 s. In the texts, {t} is
/// a timestamp, {e} the epoch, {i} the step within it and {g} the step of the run.
std::string EpochsLike(const char* start, const char* step, int stride, const char* trained,
                       const char* validated) {
  return ThreeEpochs([&](int epoch) {
    const auto line = [&](const char* text, double seconds, int i = 100) {
      return fmt::format(fmt::runtime(text), fmt::arg("t", StampAt(80 * epoch + seconds)),
                         fmt::arg("e", epoch), fmt::arg("i", i),
                         fmt::arg("g", 100 * epoch - 100 + i));
    };
    return line(start, 0) + "\n" +
           LinesUpTo(100, stride, [&](int i) { return line(step, 0.5 * i, i); }) +
           line(trained, 50) + "\n" + line(validated, 80) + "\n";
  });
}

TEST(Inference, TimesOnlyTheTrainingOfAnEpoch) {
  const char* const validated = "{t} val acc 0.9";
  CheckInferences({
      {"from the validation before",
       EpochsLike("", "", 100, "{t} epoch {e} train loss 0.3", validated), kMeanEpoch, 50},
      {"a stated time that holds validation",
       EpochsLike("{t}\nepoch {e}", "", 100, "{t} train loss 0.3",
                  "{t} val acc 0.9\n{t} this epoch took 80.0 s"),
       kMeanEpoch, 50},
      {"bare timestamps at both ends",
       EpochsLike("EPOCH {e}\n{t}", "", 100, "mean loss 0.3\n{t}\nEPOCH {e} EVALUATION",
                  "eval loss 0.4"),
       kMeanEpoch, 50},
      {"a counter without a total",
       EpochsLike("{t} start of epoch {e}", "{t} epoch {e} batch {i} loss 0.3", 30,
                  "{t} Validating", validated),
       kMeanEpoch, 50},
      {"or no number, if nothing shows where it ends",
       EpochsLike("", "{t} epoch {e} batch {i} loss 0.3", 15, "", validated), kMeanEpoch,
       std::nullopt},
      {"a counter that runs on",
       EpochsLike("", "{t} epoch {e} iter {g} loss 0.3", 2, "", validated), kMeanEpoch, 50},
      {"stated steps that run on",
       EpochsLike("", "epoch {e} iter {g} loss 0.3 step_time 0.50", 2, "", ""), kMeanEpoch, 50},
      {"a line that follows unnamed counters",
       EpochsLike("", "[{e}/9][{i}/100] Loss_D: 0.3", 100, "Training time: 50.0 s", ""), kMeanEpoch,
       50},
      {"not the starts that were aborted",
       LinesUpTo(5, 1,
                 [](int i) { return fmt::format("{} start of epoch {}\nsaved", StampAt(i), i); }) +
           LinesUpTo(200, 20,
                     [](int i) {
                       return fmt::format("{} epoch 5 step {} loss 0.3", StampAt(10 + 0.5 * i), i);
                     }),
       kMeanEpoch, std::nullopt},
      {"the step behind the epoch's slash",
       EpochsLike("", "{t} TRAIN Batch {e}/{i} loss 0.3", 10, "", validated), kMeanStep, 0.5},
      {"a timestamp behind the loss",
       EpochsLike("", "{e} {i} / 100 loss = 0.3 time = {t}", 10, "", ""), kMeanStep, 0.5},
      {"epochs only in headings",
       EpochsLike("Epoch [{e}/3]", "{t} iter {g} loss 0.3", 2, "", "val acc 0.9"), kMeanEpoch, 50},
      {"a counter of samples",
       EpochsLike("", "{t} Epoch: {e} [{i}00/10000 ({i}%)] loss 0.3", 10, "", validated),
       kMeanEpoch, 50},
      {"lines that name their phase last",
       EpochsLike("", "", 100, "epoch={e} loss=0.3 time=50.0s split=train",
                  "epoch={e} loss=0.3 time=30.0s split=val"),
       kMeanEpoch, 50},
      {"a total that is named like one step",
       EpochsLike("", "epoch {e} batch {i}/100 loss 0.3 batch time 10.0s", 20,
                  "epoch {e} train time 50.0s", ""),
       kMeanStep, 0.5},
      {"the steps of a test",
       EpochsLike("", "epoch {e} step {i}/100 loss 0.3 step_time 0.50", 10, "",
                  "Test 1/3 step_time 0.20\nTest 2/3 step_time 0.10\nTest 3/3 step_time 0.15"),
       "-m step_time --where phase=test --stats mean", 0.15},
      {"the time of training before that of the epoch",
       EpochsLike("", "", 100, "", "epoch={e} loss=0.3 train_time=50.0s epoch_time=80.0s"),
       kMeanEpoch, 50},
      {"an epoch that is said twice is no step",
       EpochsLike("{t} Epoch {e} ({e}/200):", "", 100, "{t} train acc 0.8", validated), kMeanStep,
       std::nullopt},
      {"a stated step that holds the validation before it", ThreeEpochs([](int epoch) {
         return LinesUpTo(300, 100,
                          [&](int i) {
                            return fmt::format("iters: {}, epoch: {} loss: 0.3\nspeed: {}s/iter", i,
                                               epoch, i == 100 && epoch > 1 ? 0.8 : 0.5);
                          }) +
                "test loss: 0.4\n";
       }),
       kMeanStep, 0.5},
  });
}

TEST(Inference, CountsEveryEpochThatHasATimestampBeforeIt) {
  const auto stage = [](const char* name, double start, double each) {
    return fmt::format("{} Fold 1\n", StampAt(start)) + ThreeEpochs([&](int epoch) {
             return fmt::format("{} {} epoch {} loss 0.3\n", StampAt(start + each * epoch), name,
                                epoch);
           });
  };
  const std::string jobs_at_once = LinesUpTo(60, 1, [](int i) {
    return fmt::format("{} epoch {} loss 0.3", StampAt(5 * i), i / 2 + 3 * (i % 2) + 2);
  });
  CheckInferences({
      {"in stages of other names", stage("base", 0, 10) + stage("tuned", 40, 20),
       "-m epoch_time --across run=sum", 90},
      {"but not those of jobs that share a log", jobs_at_once, kMeanEpoch, std::nullopt},
  });
}

TEST(Inference, SharesTheTotalOfARun) {
  const std::string epochs =
      LinesUpTo(4, 1, [](int i) { return fmt::format("Epoch {}: loss 0.3", i); });
  const auto trainer = [](int first) {
    return LinesUpTo(4, 1,
                     [&](int i) {
                       return fmt::format("{{'loss': 0.3, 'epoch': {:.1f}}}", first + 0.5 * i);
                     }) +
           "{'eval_loss': 0.4, 'eval_runtime': 20.0}\n"
           "{'train_runtime': 120.0, 'train_steps_per_second': 2.500, 'train_loss': 0.3, 'epoch': "
           "2}\n";
  };
  CheckInferences({
      {"among its epochs", epochs + "Training time: 0:02:00\n", kMeanEpoch, 30},
      {"that it counts itself", "loss 0.5\n100 epochs completed in 5.0 hours.\n", kMeanEpoch, 180},
      {"less its validation", trainer(0), kMeanStep, 100.0 / 300},
      {"which the steps add up to", trainer(0), "-m step_time", 100},
      {"as do the epochs", trainer(0), "-m epoch_time", 100},
      {"for epochs too", trainer(0), kMeanEpoch, 50},
      {"but not that of a resumed run", trainer(5), kMeanStep, std::nullopt},
  });
}

TEST(Inference, TurnsARateOfWorkIntoSteps) {
  const auto lines = [](const char* line) {
    return LinesUpTo(50, 10, [&](int i) { return fmt::format(fmt::runtime(line), i, 64 * i); });
  };
  const std::string rates = lines("step {0} loss 0.3 128.0 samples/s");
  CheckInferences({
      {"by a counter of samples", lines("step {0} samples {1} loss 0.3 128.0 img/s"), kMeanStep,
       0.5},
      {"by the size of a batch", "batch_size: 64\n" + rates, kMeanStep, 0.5},
      {"or the time of an epoch says so", "batch_size: 16\n" + ThreeEpochs([&](int epoch) {
                                            return lines("step {0}/50 loss 0.3 128.0 samples/s") +
                                                   fmt::format("epoch {} took 25.0s\n", epoch);
                                          }),
       kMeanStep, 0.5},
      {"unless that may be of one device", "batch_size: 64\nnum_gpus: 8\n" + rates, kMeanStep,
       std::nullopt},
      {"by the tokens of a step",
       "tokens per step: 8,000\n" + lines("step {0} | loss 0.3 | 16.0k tok/s"), kMeanStep, 0.5},
  });
}

TEST(Inference, JoinsLinesOfSeveralKinds) {
  const auto epochs = [](const char* step, const std::function<std::string(int)>& end) {
    return ThreeEpochs([&](int epoch) {
      return LinesUpTo(20, 1, [&](int i) { return fmt::format(fmt::runtime(step), i, epoch); }) +
             end(epoch);
    });
  };
  const auto elapsed = [](int epoch) { return fmt::format("Time elapsed: {}.00 min\n", epoch); };
  const auto validated = [&](int epoch) { return "val acc 0.9\n" + elapsed(epoch); };
  const auto stated = [](int epoch) { return fmt::format("epoch {} train time 8.0s\n", epoch); };
  const auto model = [](const char* name, double seconds) {
    return LinesUpTo(9, 1, [&](int i) {
      return fmt::format("{} step {} loss 0.3 step_time {}", name, i, seconds);
    });
  };
  const char* const untimed = "Epoch {1} | Batch {0}/20 | loss 0.3";
  CheckInferences({
      {"the steps of a second model", model("small", 0.25) + model("large", 0.75), kMeanStepOfRuns,
       0.5},
      {"a running total on its own line",
       LinesUpTo(
           600, 100,
           [](int i) { return fmt::format("iter {} loss 0.3\nelapsed {}.0s", i, 3 + i / 4); }),
       kMeanStep, 0.25},
      {"a total that says of how many steps it is",
       LinesUpTo(60, 10,
                 [](int i) {
                   return fmt::format("iter {} loss 0.3\n10 steps took {}s", i,
                                      i % 20 == 0 ? 2.49 : 2.51);
                 }),
       kMeanStep, 0.25},
      {"a table of names and values",
       LinesUpTo(8, 1,
                 [](int i) {
                   return fmt::format("| iterations | {} |\n| time_elapsed | {} |\n| loss | 0.3 |",
                                      i, 12 * i);
                 }),
       kMeanStep, 12},
      {"an epoch from its steps",
       epochs("epoch {1} step {0}/20 loss 0.3 step_time 0.25", [](int) { return ""; }), kMeanEpoch,
       5},
      {"or from their rate",
       epochs("epoch {1} step {0}/20 loss 0.3 4.00 it/s", [](int) { return ""; }), kMeanEpoch, 5},
      {"but not from like lines of validation",
       epochs("epoch {1} step {0}/20 loss 0.3 step_time 0.25",
              [](int epoch) {
                return LinesUpTo(5, 1, [&](int i) {
                  return fmt::format("epoch {} step {}/5 loss 0.3 step_time 0.10", epoch, i);
                });
              }),
       kMeanEpoch, 5},
      {"steps from a clock of epochs", epochs(untimed, elapsed), kMeanStep, 3},
      {"and with the validation that nothing times", epochs(untimed, validated), kMeanStep, 3},
      {"steps that run on", ThreeEpochs([&](int epoch) {
         return LinesUpTo(
                    20, 5,
                    [&](int i) { return fmt::format("iter {} loss 0.3", 20 * epoch - 20 + i); }) +
                stated(epoch);
       }),
       kMeanStep, 0.4},
      {"steps that are only stated", "steps per epoch: 16\nlr: 0.1\n" + ThreeEpochs(stated),
       kMeanStep, 0.5},
      {"steps without a total", epochs("batch {0} loss 0.3", stated), kMeanStep, 0.4},
  });
}

TEST(Inference, TellsATimeFromTheNumbersAroundIt) {
  const auto lines = [](const char* line, int stride) {
    return LinesUpTo(6 * stride, stride, [&](int i) {
      return fmt::format(fmt::runtime(line), i, i % (2 * stride) == 0 ? "24.9" : "25.1");
    });
  };
  CheckInferences({
      {"the unit of the next field", lines("it={} loss=1.5 s/it={}", 10), kMeanStep, 25},
      {"a count in the name", lines("iter {} loss 0.3 time/100iter: {}s", 100), kMeanStep, 0.25},
      {"and no counter", lines("loss 0.{}\nTime for 100 steps: {} s", 100), kMeanStep, 0.25},
      {"`it` as a pronoun", lines("Epoch {} loss 0.3. It took {} sec", 1), kMeanStep, std::nullopt},
      {"a full stop", lines("Epoch {} loss 0.3. The time is {}.", 1), kMeanEpoch, 25},
      {"the time of day", lines("Epoch {0} | 10:0{0}:00 | loss 0.3", 1), kMeanEpoch, 60},
      {"a time between rules, and one of loading",
       "Loading took 3.0 s\n" + lines("Epoch {} loss 0.3\n--- {} seconds ---", 1), kMeanEpoch, 25},
      {"epochs without a name", lines("[{}/50] loss 0.3 val_acc 0.9 time: {}s", 1), kMeanEpoch, 25},
      {"lines that are printed twice",
       lines("Epoch {0} loss 0.3\nEpoch {0} loss 0.3\ntook {1}s\ntook {1}s", 1), "-m epoch_time",
       150},
  });
}

TEST(Inference, TimesStepsByWhatIsLeft) {
  const std::string whole_minutes = LinesUpTo(4000, 20, [](int i) {
    return fmt::format("Epoch:[1/1]({}/4000) loss: 0.3 epoch_time: {}.0min", i, (4000 - i) / 240);
  });
  const std::string of_run = ThreeEpochs([](int epoch) {
    return LinesUpTo(100, 5, [&](int i) {
      return fmt::format("[Epoch {}/50] [Batch {}/100] loss 0.3 ETA: {:.1f}s", epoch, i,
                         0.5 * (5100 - 100 * epoch - i));
    });
  });
  CheckInferences({
      {"in whole minutes, under another name", whole_minutes, kMeanStep, 0.25},
      {"and their epoch", whole_minutes, kMeanEpoch, 1000},
      {"at the mean so far, after a slow start",
       LinesUpTo(4000, 20,
                 [](int i) {
                   return fmt::format("Epoch:[1/1]({}/4000) loss: 0.3 ETA: {:.0f}s", i,
                                      (0.25 + 4.0 / i) * (4000 - i));
                 }),
       kMeanStep, 0.251},
      {"of all epochs", of_run, kMeanStep, 0.5},
      {"but not by a limit that stays",
       LinesUpTo(100, 5, [](int i) { return fmt::format("step {}/100 loss 0.3 timeout 30s", i); }),
       kMeanStep, std::nullopt},
  });
}

TEST(Inference, PrefersARateToABareTime) {
  const auto run = [](int last, int stride) {
    return LinesUpTo(last, stride, [&](int i) {
      return fmt::format("train step {} time {:.3f} speed 4.000 steps/s", i, 0.25 * stride);
    });
  };
  CheckInferences({{"a later run prints less often", run(20, 1) + run(300, 100), kMeanStep, 0.25}});
}

TEST(Inference, NamesColumnsByTheirHeadings) {
  const auto table = [](const char* headings, const char* row) {
    return headings + LinesUpTo(6, 1, [&](int i) {
             return fmt::format(fmt::runtime(row), i, 100 * i, 25 * i);
           });
  };
  CheckInferences({
      {"a time for each epoch",
       table("epoch  train_loss  valid_loss  time\n", "{0}  0.5  0.6  01:23"), kMeanEpoch, 83},
      {"borders, and headings of two words",
       table("| Epoch | Time (s) | Train Loss |\n|---|---|---|\n", "| {0} | 4.5 | 0.6 |"),
       kMeanEpoch, 4.5},
      {"a running total", table("iteration main/loss lr elapsed_time\n", "{1} 0.5 1e-05 {2}.5"),
       kMeanStep, 0.25},
      {"commas, and no unit", table("epoch,time,box_loss\n", "{0},{2}.5,0.6"), kMeanEpoch, 25},
      {"a clock of two rows", "epoch,time,box_loss\n1,25.0,0.6\n2,50.5,0.5\n", kMeanEpoch, 25.5},
      {"a clock between borders",
       table("| Iteration | Time Elapsed | Loss |\n", "| {1} | 0:{0:02}:00 | 0.6 |"), kMeanStep,
       0.6},
      {"behind a logger's prefix",
       table("[2026-03-01 10:00:00] - Epoch  Seconds  Train Loss\n",
             "[2026-03-01 10:0{0}:00] -   {0}  54.0  0.6"),
       kMeanEpoch, 54},
      {"a heading too few", table("epoch loss time\n", "{0} 0.5 0.6 4.5"), kMeanEpoch,
       std::nullopt},
      {"no training", table("step residual time\n", "{0} 0.5 4.5"), kMeanStep, std::nullopt},
  });
}

/// Four epochs of 200 steps. In `line`, {t} is a timestamp, {e} the epoch, {i} the step within it,
/// {g} that of the run, {each} the mean of the steps since the line before, and {left} the epoch's
/// rest.
std::vector<std::string> RunLike(const char* line, double pace, int stride, std::mt19937& random) {
  std::uniform_real_distribution<double> noise(0.97, 1.03);
  std::vector<std::string> lines;
  double now = 0;
  for (int epoch = 1; epoch <= 4; ++epoch) {
    for (int i = stride; i <= 200; i += stride) {
      const double each = pace * noise(random);
      now += each * stride;
      lines.push_back(fmt::format(fmt::runtime(line), fmt::arg("t", StampAt(now)),
                                  fmt::arg("e", epoch), fmt::arg("i", i),
                                  fmt::arg("g", 200 * epoch - 200 + i), fmt::arg("each", each),
                                  fmt::arg("left", pace * (200 - i))));
    }
    now += 60 * pace;
    lines.push_back(fmt::format("validation accuracy 0.{}", epoch));
  }
  return lines;
}

TEST(Inference, ReadsALogAlikeHoweverItWasCaptured) {
  constexpr std::array kLayouts = {"{t} epoch {e} step {i}/200 loss 0.3", "{t} iter {g} loss 0.3",
                                   "[{e}/4][{i}/200] loss 0.3 batch_time {each:.4f}",
                                   "step={g} loss=0.3 s/it={each:.4f}",
                                   "Epoch {e}/4 Batch {i}/200 loss 0.3 ETA {left:.2f}s"};
  // Each makes a line of the file out of one of the run, after the text that starts the file.
  constexpr std::array<std::array<const char*, 2>, 5> kCaptures = {
      {{"", "{0}\n"},
       {"", "{0}\r\n{0}\r\n"},
       {"", "[rank0]: {0}\n[rank1]: {0}\n"},
       {"", "INFO:root:{0}\n"},
       {"epochs=4 save_epoch=1 timeout=30.0\nLoading data took 12.5 s\n", "{0}\n"}}};
  std::mt19937 random(7);
  for (const char* layout : kLayouts) {
    for (const auto& [start, each_line] : kCaptures) {
      const double pace = std::uniform_real_distribution(0.05, 3.0)(random);
      std::string log = start;
      for (const std::string& line :
           RunLike(layout, pace, std::array{5, 10, 20}.at(random() % 3), random))
        log += fmt::format(fmt::runtime(each_line), line);
      EXPECT_NEAR(InferredMean(log, kMeanStep + std::string(" --across rank=mean")).value_or(0),
                  pace, pace / 50)
          << log.substr(0, 200);
    }
  }
}

TEST(Inference, AbstainsWhereThereIsNoTraining) {
  CheckInferences({
      {"predictions between losses",
       LinesUpTo(4, 1, [](int) { return "1/1 [=====] - 0s 18ms/step\nd_loss 0.3"; }), kMeanStep,
       std::nullopt},
      {"the layers of a model",
       LinesUpTo(
           4, 1,
           [](int i) { return fmt::format("(dt_proj): Linear(in_features={})\nloss 0.3", i); }),
       kMeanStep, std::nullopt},
      {"a run that only tests",
       BarAt("", 1, 3, 20) + "\ncase 1 dice 0.8\n" + BarAt("", 3, 3, 60) + "\n", kMeanStep,
       std::nullopt},
      {"a time that counts down",
       LinesUpTo(12, 1,
                 [](int i) { return fmt::format("step {} loss 0.3 time {}s", i, 90 - 5 * i); }),
       kMeanStep, std::nullopt},
      {"bars are no table",
       LinesUpTo(3, 1,
                 [](int) {
                   return "  0%|     | 0/9 [00:00<?, ?it/s]\n 44%|##   | 4/9 [00:01<00:01, "
                          "4.00it/s]\n100%|#####| 9/9 [00:02<00:00, 4.00it/s]";
                 }),
       "", std::nullopt},
      {"a sentence is no header",
       "Start time: 2026-03-01 10:00:00\n" +
           LinesUpTo(9, 1, [](int i) { return fmt::format("step {} loss 0.3", i); }),
       "", std::nullopt},
      {"a download", BarAt("Downloading shards: ", 3, 4, 70) + "\n", kMeanStep, std::nullopt},
      {"a build",
       LinesUpTo(30, 1,
                 [](int i) { return fmt::format("{} Step {}/30 : RUN make", StampAt(3 * i), i); }),
       kMeanStep, std::nullopt},
      {"settings", "epochs: 10\nstep_timeout: 30.0\nlr: 0.1\nmax_time: 5.0\n",
       "-m step_time,epoch_time", std::nullopt},
      {"source code", "print(f'epoch {e} loss {x:.3f} epoch_time {t:.2f}s')\n",
       "-m step_time,epoch_time", std::nullopt},
      {"a score that is named like a unit",
       LinesUpTo(3, 1, [](int i) { return fmt::format("epoch {} loss 0.3 acc_day 0.9", i); }),
       kMeanEpoch, std::nullopt},
  });
}

TEST(Inference, OffersTheReadingsOfABareTime) {
  for (const std::string counted : {"step", "epoch"}) {
    Request request;
    request.text = LinesUpTo(200, 50, [&](int i) {
      return fmt::format("{} {} loss 0.3 time {}s", counted, i, i % 100 == 0 ? "2.1" : "2.3");
    });
    try {
      Summarize(request);
      FAIL() << "it guessed";
    } catch (const Error& error) {
      const std::string message = error.what();
      const std::size_t start = message.find("-e '", message.find("If one " + counted)) + 4;
      request.patterns = {message.substr(start, message.find('\'', start) - start)};
    }
    request.single_value = true;
    EXPECT_EQ(Summarize(request).Value(), "8.8") << counted;
  }
}

TEST(Inference, IsNotMisledByALastLineThatWasCutOff) {
  const auto line = [](int i) {
    return fmt::format("{}: step {}, loss = 7.43 (128.0 examples/sec; 0.500 sec/batch)",
                       StampAt(i / 2.0), i);
  };
  const std::string last = line(310);
  for (std::size_t size = 1; size < last.find("0.5"); ++size)
    CheckInferences(
        {{last.substr(0, size), LinesUpTo(300, 10, line) + last.substr(0, size), kMeanStep, 0.5}});
}

TEST(Inference, TakesNoTimeOffBetweenResultsThatNothingAnnounces) {
  const std::string log = LinesUpTo(3000, 50, [](int i) {
    const std::string now = StampAt(i / 25.0);
    return (i % 100 == 0 ? fmt::format("{} testing accuracy after iteration {}: 51.87%\n", now, i)
                         : "") +
           (i % 250 == 0 ? fmt::format("{} train loss after iteration {}: 30.35%", now, i) : "");
  });
  CheckInferences({{"", log, kMeanStep, 0.04}});
}

TEST(Inference, CountsStepsBesideAShareOfTheWholeRun) {
  const std::string log = LinesUpTo(3000, 200, [](int i) {
    return fmt::format("[{:5}/3000] {:5.1f}%  train=2.3038  val=2.2490  elapsed={}s", i, i / 30.0,
                       i * 3 / 4);
  });
  CheckInferences({{"", log, kMeanStep, 0.75}});
}

TEST(Inference, TakesNoClockThatHardlyMovesForTheTimeOfAStep) {
  const std::string log = LinesUpTo(14, 1, [](int step) {
    return fmt::format("Elapsed [0:00:0{}], Iter [{}/1000], loss: 0.02", 2 + (step + 5) / 8, step);
  });
  CheckInferences({{"steps", log, kMeanStep, std::nullopt}});
}

TEST(Inference, GivesUpNoTimedTrainingForALongerTableAmongIt) {
  const std::string table = "layer      time_ms\n" + LinesUpTo(90, 1, [](int layer) {
                              return fmt::format("conv{:<2}     {}.5", layer, 10 + layer % 7);
                            });
  const std::string steps =
      LinesUpTo(12, 1, [](int step) { return fmt::format("step {} loss 0.5 step_ms 100", step); });
  CheckInferences({{"steps", table + "\nTraining begins\n" + steps, kMeanStep, 0.1}});
}

TEST(Inference, KeepsAShortIntervalApartFromThePauseAfterIt) {
  const std::string log = LinesUpTo(12, 1, [](int epoch) {
    const auto line = [&](double seconds, int step) {
      return fmt::format("{} Epoch: {} [{}/100000], loss: 0.5\n", StampAt(30 * epoch + seconds),
                         epoch, 150 * epoch + step);
    };
    return line(0, 1) + line(8, 101) + StampAt(30 * epoch + 25) + " Validation loss: 0.6";
  });
  CheckInferences({{"steps", log, kMeanStep, 0.08}});
}

TEST(Inference, CountsIterationsAndNotTheWorkInThem) {
  const std::string log = LinesUpTo(40, 1, [](int i) {
    const std::string test =
        i % 5 == 0 ? fmt::format("| total_timesteps | {} |\n", 2048 * i - 900) : "";
    return test + fmt::format(
                      "| iterations | {} |\n| time_elapsed | {} |\n| total_timesteps | {} |\n"
                      "| loss | 0.5 |",
                      i, 3 * i, 2048 * i);
  });
  CheckInferences({{"steps", log, kMeanStep, 3}});
}

TEST(Inference, HoldsAStatedTimeAgainstTheClockWhereNothingElseIsPrinted) {
  const auto line = [](int step, double at, double cost) {
    return fmt::format("{} step: {}, loss: 0.5, avg_batch_cost: {:.3f} s\n", StampAt(at), step,
                       cost);
  };
  const std::string log = line(10, 80, 8) + "eval precision: 0.1\n" + line(20, 330, 6) +
                          line(30, 354, 2.4) + "eval precision: 0.2\n" + line(40, 391, 1.1) +
                          line(50, 401, 1);
  CheckInferences({{"steps", log, kMeanStep, 3.7}});
}

TEST(Inference, TakesNoRateOfAChoreForThatOfSteps) {
  const std::string log = LinesUpTo(3, 1, [](int epoch) {
    return fmt::format("Epoch {} loss 0.5\nGenerate files | 56.{} it/sec", epoch, epoch);
  });
  CheckInferences({{"steps", log, kMeanStep, std::nullopt}});
}

TEST(Inference, TakesOffAValidationThatEndsWithTheScoresOfClasses) {
  const std::string log = LinesUpTo(6, 1, [](int i) {
    return fmt::format(
        "{0} Validating\n{1} car: 84.6%\n{1} truck: 7.3%\n{1} Current val loss is 1.1\n"
        "{1} iter {2}, loss: 1.3",
        StampAt(2500 * i - 500), StampAt(2500 * i), 1000 * i);
  });
  CheckInferences({{"steps", "Starting\n" + log, kMeanStep, 2}});
}

TEST(Inference, GivesNoStepTimeThatIsPlainlyNone) {
  const auto steps = [](const std::function<std::string(int)>& rest) {
    return LinesUpTo(40, 1,
                     [&](int i) { return fmt::format("step {}/90000 loss 0.3{}", i, rest(i)); });
  };
  const auto calls = [](int i) {
    std::string lines;
    for (const char* name : {"pad", "blur", "crop", "flip", "norm", "norm"})
      lines += fmt::format("\n{} took {} us", name, 20 + i % 7);
    return lines;
  };
  const auto whole = [](int i) { return fmt::format(" step_time {}", 499 + i % 3); };
  CheckInferences({
      {"a timer that is mixed up with its start",
       steps([](int i) { return fmt::format(" batch time: {}.5", i % 2 * 1'770'000'000 + i); }),
       kMeanStep,
       {}},
      {"one of many functions", steps(calls), kMeanStep, {}},
      {"a whole number without a unit", steps(whole), kMeanStep, {}},
      {"seconds would take years", steps([&](int i) { return whole(i) + ".2"; }), kMeanStep, {}},
      {"an eta shows the unit", steps([&](int i) { return whole(i) + " eta 12:29:00"; }), kMeanStep,
       0.5},
  });
}

TEST(Inference, KnowsARunningMeanThatNeverSettlesByTheClock) {
  // The steps before an epoch's first line are among the slow ones.
  constexpr std::array kPaces = {0.6, 0.4, 0.7, 0.3, 0.5, 0.7, 0.3, 0.5};
  const std::string log = ThreeEpochs([&](int epoch) {
    double seconds = 0;
    return LinesUpTo(800, 100, [&](int i) {
      seconds += 100 * kPaces[i / 100 - 1];
      return fmt::format("{} Epoch {} [{}/800] Loss 0.3 Time {:.6f}",
                         StampAt(450 * (epoch - 1) + seconds), epoch, i, seconds / i);
    });
  });
  EXPECT_NEAR(InferredMean(log, "-m step_time --stats sum").value_or(0), 1200, 0.01);
}

TEST(Inference, CountsTheStepsOfMeansThatComeUnderSomeLines) {
  // The first step waits 20 s, and steps 3001 to 6000 take 0.6 s for the others' 0.5 s.
  const std::string log = LinesUpTo(12'000, 50, [](int i) {
    std::string lines = fmt::format("iter {}: loss = 0.3", i);
    if (i % 1000 != 0) return lines;
    const double seconds = 0.5 * i + 0.1 * std::clamp(i - 3000, 0, 3000);
    return lines + fmt::format(
                       "\naverage data time = {:.4f}s, average model time = 0.4s, average step "
                       "time = {:.4f}s",
                       0.01 + 20.0 / i, seconds / i);
  });
  EXPECT_NEAR(InferredMean(log, "-m step_time --stats sum").value_or(0), 6300, 1);
  EXPECT_NEAR(InferredMean(log, "-m data_time --stats sum").value_or(0), 140, 1);
}

}  // namespace
}  // namespace batchtime
