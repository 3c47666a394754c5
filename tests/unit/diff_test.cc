#include <random>

#include "query/rates.h"
#include "unit/run_files.h"

namespace batchtime::runs_test {
namespace {

/// The sentences of the failed gate, each on a line.
std::string GateOf(const std::string& options) {
  return fmt::format("{}", fmt::join(Diff(RequestOf(options), "5%").Regressions(), "\n"));
}

/// `layers` of about 10 ms each in every batch; the first takes `factor` times that.
std::string LayerLog(int batches, int layers, double factor, unsigned seed) {
  std::mt19937 random(seed);
  std::string log;
  for (int batch = 0; batch < batches; ++batch) {
    for (int layer = 0; layer < layers; ++layer) {
      const double ms =
          (9 + static_cast<double>(random() % 2000) / 1000) * (layer == 0 ? factor : 1);
      log += fmt::format("{} l{} {:.3f}\n", batch, layer, ms);
    }
  }
  return log;
}

TEST(Diff, OpensWithWhatChanged) {
  const ScratchFolder folder;
  WriteFile("base", StepLog(51, 100));
  WriteFile("slow", StepLog(51, 120));
  WriteFile("fast", StepLog(51, 50));
  WriteFile("short", StepLog(2, 120));
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"slow", "step_time got worse by 20.0%, from 100 ms to 120 ms."},
      {"slow fast", "fast: step_time got better by 50.0%, from 100 ms to 50 ms."},
      {"base", "No row is known to have changed beyond the noise."},
      {"short", "There are too few samples to tell a change from noise."},
  };
  for (const auto& [runs, sentence] : cases) {
    const Report report = Diff(RequestOf("base " + runs + kStepPattern + "-m step_time"));
    for (const Format format : {Format::kTable, Format::kHtml})
      EXPECT_NE(report.Render({format}).find(sentence), std::string::npos) << report.Render();
  }
}

TEST(Gate, AnswersWhetherItGotSlower) {
  const auto warm = [](int steps, int slow_steps, double ms) {
    return StepLog(steps, [=](int step) { return step < slow_steps ? 3000 : ms; });
  };
  const auto stalls = [](int steps, int every, double ms) {
    return StepLog(steps, [=](int step) { return step % every == every - 1 ? 20 * ms : ms; });
  };
  struct Case {
    const char* name;
    std::string base;
    std::string next;
    bool fails;
  };
  const std::vector<Case> cases = {
      {"a longer run", StepLog(20, 100), StepLog(200, 100), false},
      {"within the limit", StepLog(50, 100), StepLog(50, 104), false},
      {"past the limit", StepLog(50, 100), StepLog(50, 106), true},
      {"warm-up hides a loss", warm(20, 1, 100), warm(200, 1, 150), true},
      {"warm-up hides a gain", warm(200, 1, 150), warm(20, 1, 100), false},
      {"three steps of warm-up", warm(20, 3, 100), warm(200, 3, 150), true},
      {"warm-up on one side", StepLog(40, 100), warm(40, 2, 100), false},
      {"many stalls", StepLog(200, 100), stalls(200, 20, 100), true},
      {"one stall", StepLog(20, 100), stalls(20, 20, 100), true},
      {"the same stalls", stalls(110, 20, 100), stalls(200, 20, 100), false},
      {"slower between stalls", stalls(20, 20, 100), stalls(20, 20, 150), true},
      {"four batches", StepLog(4, 100), StepLog(4, 200), true},
      {"two batches", StepLog(2, 100), StepLog(2, 110), true},
  };
  const ScratchFolder folder;
  for (const Case& c : cases) {
    WriteFile("base", c.base);
    WriteFile("new", c.next);
    EXPECT_EQ(!GateOf(std::string("base new") + kStepPattern).empty(), c.fails) << c.name;
  }
}

TEST(Gate, FindsOneLayerAmongManyAndNoOther) {
  const ScratchFolder folder;
  const std::string options = R"(base new -e '%{int:batch} (?P<layer>\w+) %{ms:t}' --by layer)";
  for (const int batches : {4, 5, 8}) {
    WriteFile("base", LayerLog(batches, 60, 1, 1));
    WriteFile("new", LayerLog(batches, 60, 2, 2));
    const Lines failures = Diff(RequestOf(options), "5%").Regressions();
    ASSERT_EQ(failures.size(), 1U) << batches;
    EXPECT_TRUE(failures[0].starts_with("t (layer l0) got worse by")) << failures[0];
  }
}

TEST(Gate, NamesWhatHasNoPartner) {
  const std::string log = StepLog(10, 100);
  const auto ranks = [](std::initializer_list<std::string_view> prefixes) {
    std::string text;
    for (const std::string_view prefix : prefixes) text += StepLog(10, 100, prefix);
    return text;
  };
  struct Case {
    std::vector<std::pair<std::string, std::string>> files;
    std::string options;
    std::string failures;
  };
  const std::vector<Case> cases = {
      {{{"a/x", log}, {"a/y", log}, {"b/x", log}}, "a b", "y is in a but not in b"},
      {{{"a/x", log}, {"b/x", log}, {"b/z", log}}, "a b/", "z is in b/ but not in a"},
      {{{"a/x", log}, {"a/y", log}, {"b/x", log}, {"b/y", ""}}, "a b", "y is in a but not in b"},
      {{{"a/x", log}, {"a/y.log", log}, {"b/x", log}, {"b/y.log.gz", log}}, "a b", ""},
      {{{"a", ranks({"[0] ", "[1] "})}, {"b", ranks({"[0] "})}},
       "a b",
       "rank 1 is in a but not in b"},
      {{{"a", ranks({"[0] ", "[1] "})}, {"b", ranks({"[0] "})}}, "a b --across rank=max", ""},
      {{{"a", ranks({"[0] "})}, {"b", ranks({"[3] "})}}, "a b", ""},
  };
  for (const Case& c : cases) {
    const ScratchFolder folder;
    for (const auto& [path, text] : c.files) WriteFile(path, text);
    EXPECT_EQ(GateOf(c.options + kStepPattern), c.failures) << c.options;
  }
}

TEST(Diff, ComparesTheRightFigures) {
  struct Case {
    std::string base;
    std::string next;
    std::string options;
    std::string columns;
    Lines rows;
    bool fails;
  };
  const auto gxm = [](int batches, double ms) {
    std::string log;
    for (int batch = 0; batch < batches; ++batch)
      log +=
          fmt::format("Executing batch number {}\nNode conv1 (task 0) time = {:f} ms\n", batch, ms);
    return log;
  };
  const auto waits = [](int step_ms, int data_ms) {
    std::string log;
    for (int step = 0; step < 8; ++step) log += fmt::format("{} {} {}\n", step, step_ms, data_ms);
    return log;
  };
  const std::string steps = "-e '%{int:batch} %{ms:t}'";
  const std::string share = "-e '%{int:batch} %{ms:step_time} %{ms:data_time}' -m data_share";
  const std::vector<Case> cases = {
      {"0 900.7\n1 1.1\n2 1.3\n",
       "0 50\n1 2\n2 2\n3 2\n",
       steps,
       "stat before after count_after",
       {"per_batch 1.2 2 3"},
       true},
      // Without its warm-up, a rate is still all work over all time.
      {"0 1\n1 100\n2 300\n",
       "0 0\n1 200\n2 600\n",
       "-e '%{int:batch} %{number:img_s}'",
       "before after",
       {"150 300"},
       false},
      {"0 9\n1 1\n2 1\n", "0 1\n1 1\n2 1\n", steps + " -b 0..1", "before after", {"5 1"}, false},
      {"0 9\n1 1\n2 1\n",
       "0 1\n1 1\n2 1\n",
       steps + " --stats sum",
       "before after",
       {"11 3"},
       false},
      {gxm(6, 10),
       gxm(3, 10) + gxm(7, 22),
       "-p gxm -m layer_time",
       "before after verdict",
       {"10 19 worse"},
       true},
      {gxm(6, 10), gxm(3, 10) + gxm(7, 10), "-p gxm -m layer_time", "verdict", {"same"}, false},
      {"1\n1\n", "1\n1\n1\n1\n", "-e '%{ms:t}'", "stat verdict", {"mean same"}, false},
      {"a 1\nb 5\n",
       "a 2\nc 1\n",
       R"(-e '(?P<op>\w) %{ms:t}' --by op)",
       "op verdict",
       {"b removed", "a too few samples", "c added"},
       true},
      {"model,throughput\na,100\nb,300\n",
       "model,throughput\na,100\nb,100\n",
       "-p csv",
       "stat before after",
       {"mean 150 100"},
       true},
      {"10\n", "20\n", "-e '%{number:tokens_per_sec}'", "percent", {"100"}, false},
      {"run,t_ms\n1,9\n2,12\n3,9\n",
       "run,t_ms\n1,12\n2,9\n3,12\n",
       "-p csv",
       "stat before after verdict",
       {"per_run 10 11 noise"},
       false},
      {"accuracy,seed\n0.5,1\n",
       "accuracy,seed\n0.9,7\n",
       "-p csv",
       "percent",
       {"80", "600"},
       false},
      {waits(100, 20), waits(50, 20), share, "after verdict", {"0.4 whole shrank"}, false},
      {waits(100, 20), waits(90, 40), share, "verdict", {"worse"}, true},
  };
  const ScratchFolder folder;
  for (const Case& c : cases) {
    WriteFile("base", c.base);
    WriteFile("new", c.next);
    const Report report = Diff(RequestOf("base new " + c.options), "5%");
    EXPECT_EQ(CellsOf(report, c.columns), c.rows) << c.options;
    EXPECT_EQ(!report.Regressions().empty(), c.fails) << c.options << c.next;
  }
}

TEST(Diff, PutsSeveralRunsBesideTheBase) {
  const ScratchFolder folder;
  WriteFile("base", "test,time_ms\nx,1\ny,16\n");
  WriteFile("a", "test,time_ms\nx,1\ny,4\n");
  WriteFile("b", "test,time_ms\nx,4\ny,16\n");
  const Report report = Diff(RequestOf("base a b -p csv --by test"), "5%");
  EXPECT_EQ(
      CellsOf(report, "test new before after"),
      (Lines{"y a 16 4", "y b 16 16", "x a 1 1", "x b 1 4", "(geomean) a 4 2", "(geomean) b 4 8"}));
  ASSERT_EQ(report.Regressions().size(), 1U);
  EXPECT_TRUE(report.Regressions()[0].starts_with("time (test x) got worse by 300.0% in b"));
}

TEST(Diff, TakesASummaryOnEitherSideAndSaysWhatItLeftOut) {
  const ScratchFolder folder;
  WriteFile("base", StepLog(30, [](int step) { return step < 2 ? 900 : 100; }));
  WriteFile("new", StepLog(90, [](int step) { return step < 2 ? 700 : 120; }));
  const auto diff = [](const std::string& options) {
    return Diff(RequestOf(options + kStepPattern));
  };
  EXPECT_NE(diff("base new").Render().find("Warm-up is left out: the first 2 batches"),
            std::string::npos);
  for (const std::string options : {"", " --skip 3"}) {
    WriteFile("saved", Summarize(RequestOf("base --save x" + options + kStepPattern)).Save());
    const char* columns = "before after p verdict";
    EXPECT_EQ(CellsOf(diff("saved new"), columns), CellsOf(diff("base new" + options), columns));
    EXPECT_EQ(CellsOf(diff("new saved"), columns), CellsOf(diff("new base" + options), columns));
  }
}

TEST(Diff, NeverPassesWhatItCannotCompare) {
  const ScratchFolder folder;
  WriteFile("a", "x_ms\n1\n");
  WriteFile("b", "y_ms\n1\n");
  WriteFile("empty", "");
  const auto refusal = [](const char* options, const char* limit) {
    return RefusalOf([&] { return Diff(RequestOf(options), limit); });
  };
  EXPECT_TRUE(refusal("a b -p csv", "5%").starts_with("3 nothing to compare"));
  EXPECT_TRUE(refusal("a empty -p csv", "5%").starts_with("3 "));
  EXPECT_TRUE(refusal("a -p csv", "5%").starts_with("2 diff takes two"));
  EXPECT_TRUE(refusal("a a -p csv", "0.05").starts_with("2 --fail-above"));
}

TEST(Rates, AreKnownByUnitOrName) {
  for (const char* name : {"throughput", "train_samples_per_second", "img_s", "QPS", "tflops"})
    EXPECT_TRUE(IsRate(Symbol(name), {})) << name;
  for (const char* name : {"loss", "learning_rate", "s_per_it", "steps", "bw_time", "flops"})
    EXPECT_FALSE(IsRate(Symbol(name), {})) << name;
  EXPECT_TRUE(IsRate(Symbol("read"), Symbol("B/s")));
  EXPECT_FALSE(IsRate(Symbol("bw"), Symbol("s")));
}

}  // namespace
}  // namespace batchtime::runs_test
