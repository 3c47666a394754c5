#include <fmt/format.h>
#include <gtest/gtest.h>

#include <functional>

#include "batchtime/batchtime.h"
#include "pattern/regex.h"
#include "report/insight/phrases.h"

namespace batchtime {
namespace {

struct StepLog {
  int steps = 200;
  int ranks = 1;
  int runs = 1;
  std::function<double(int step, int rank, int run)> step_ms;
  double data_ms = 1;
};

std::string ReportOn(const StepLog& log, Format format = Format::kTable) {
  Request request;
  request.patterns = {"run %{int:run} step %{int:batch} %{ms:step_time} %{ms:data_time}"};
  request.text = "";
  for (int run = 1; run <= log.runs; ++run) {
    for (int step = 0; step < log.steps; ++step) {
      for (int rank = 0; rank < log.ranks; ++rank) {
        *request.text +=
            fmt::format("[{}] run {} step {} {:.1f} {}\n", rank, run, step,
                        log.step_ms(step, rank, run) + step * 7 % 5 / 10.0, log.data_ms);
      }
    }
  }
  return Summarize(request).Render({.format = format});
}

TEST(Opening, SaysWhatStandsOut) {
  struct Case {
    StepLog log;
    std::string opening;
  };
  const std::vector<Case> cases = {
      {{.step_ms = [](int, int, int) { return 19.8; }}, "The 200 steps take 4 s, 20 ms each"},
      {{.step_ms = [](int, int, int) { return 19.8; }, .data_ms = 7.5},
       "Waiting for data takes 37.5% of the step; .* save up to 1.5 s of 4 s(?s:.*) 37.5%"},
      {{.step_ms = [](int step, int, int) { return step == 0 ? 100 : 20; }},
       "The first batch looks like warm-up: it takes 100 ms.*\n  See: batchtime ... --skip 1"},
      {{.ranks = 3, .step_ms = [](int, int rank, int) { return rank == 2 ? 24.8 : 19.8; }},
       "Rank 2 is slowest: 25 ms per batch, 25.0% above the median rank, which costs 1 s"},
      {{.step_ms = [](int step, int, int) { return 20 + step / 20.0; }}, "Steps get slower"},
      // The stall of the first run is named, though the second has more and longer ones.
      {{.runs = 2,
        .step_ms =
            [](int step, int, int run) {
              return step % 50 != 25 ? 20 : run == 2 ? 900 : step == 25 ? 90 : 20;
            }},
       R"(Slow batches cost .*\(90 ms, run 1\))"},
      {{.runs = 2,
        .step_ms = [](int step, int, int run) { return step == 0 && run == 2 ? 500 : 20; }},
       R"(Slow batches cost .*\(500 ms, run 2, after a restart\))"},
      // A trifle does not lead.
      {{.step_ms = [](int step, int, int) { return step == 50 ? 50 : 20; }},
       "The 200 steps take .*\n\\* Slow batches"},
      // The larger loss leads.
      {{.step_ms = [](int step, int, int) { return step == 0    ? 9000
                                                   : step == 50 ? 900
                                                                : 20; }},
       "The first batch.*\n.*\n\\* Slow batches"},
  };
  for (const auto& [log, opening] : cases) {
    const std::string report = ReportOn(log);
    EXPECT_TRUE(Regex("\\A.*\n\n\\* " + opening).Matches(report)) << report;
  }
}

TEST(ManyRuns, AreComparedByTheirMeanStep) {
  Request request;
  request.patterns = {"run %{int:run} step %{int:batch} %{ms:step_time}"};
  request.text = "";
  // The longest run has the quickest steps.
  for (int run = 1; run <= 9; ++run) {
    for (int step = 0; step < run * run; ++step)
      *request.text += fmt::format("run {} step {} {}\n", run, step, 100 - 10 * run);
  }
  const std::string means = Summarize(request).Render({.format = Format::kTable});
  EXPECT_TRUE(
      Regex(R"(10.000 ms +50.000 ms +90.000 ms +9 +run 1\nThe mean of each run)").Matches(means))
      << means;

  request.stats = {"sum"};
  const std::string sums = Summarize(request).Render({.format = Format::kTable});
  EXPECT_TRUE(Regex(R"( 9 +run 7\nThe sum of each run)").Matches(sums)) << sums;
}

TEST(Opening, NamesTimeThatIsInNoLayer) {
  Request request;
  request.patterns = {"step %{int:batch} %{ms:layer_time} %{ms:step_time}"};
  request.text = "step 0 5 20\nstep 1 5 20\nstep 2 5 20\nstep 3 5 20\nstep 4 5 20\n";
  EXPECT_NE(Summarize(request).Render().find("75.0% of the step is in no layer: 15 ms per batch"),
            std::string::npos);
}

TEST(Opening, GivesTheWaitForDataOneShare) {
  Request request;
  request.text = R"({"traceEvents": [
    {"ph": "X", "cat": "user_annotation", "name": "ProfilerStep#1", "pid": 1, "tid": 1, "ts": 10, "dur": 100},
    {"ph": "X", "cat": "user_annotation", "name": "enumerate(DataLoader)#next", "pid": 1, "tid": 1, "ts": 10, "dur": 30},
    {"ph": "X", "cat": "cpu_op", "name": "aten::conv2d", "pid": 1, "tid": 1, "ts": 50, "dur": 50}]})";
  const std::string report = Summarize(request).Render();
  EXPECT_NE(report.find("without the wait for data"), std::string::npos) << report;
  EXPECT_EQ(report.find("37.5%"), std::string::npos) << report;
}

TEST(Opening, SpeaksOfEpochsWhereThereAreNoSteps) {
  Request request;
  request.patterns = {"run %{int:run} epoch %{int:epoch} %{s:epoch_time}"};
  request.text = "run 1 epoch 1 5\nrun 2 epoch 1 10\nrun 2 epoch 2 30\n";
  const std::string report = Summarize(request).Render();
  EXPECT_NE(report.find("The 2 epochs take 40 s, 20 s each (run 2, the longest)"),
            std::string::npos)
      << report;
}

constexpr const char* kModuleTrace = R"({"traceEvents": [
    {"ph": "X", "cat": "python_function", "name": "nn.Module: Linear_0", "pid": 1, "tid": 1, "ts": 10, "dur": 20},
    {"ph": "X", "cat": "cpu_op", "name": "aten::linear", "pid": 1, "tid": 1, "ts": 11, "dur": 10},
    {"ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": 1, "tid": 1, "ts": 12, "dur": 2, "args": {"correlation": 1}},
    {"ph": "X", "cat": "kernel", "name": "a", "pid": 0, "tid": 7, "ts": 15, "dur": 30, "args": {"device": 0, "stream": 7, "correlation": 1}},
    {"ph": "X", "cat": "cpu_op", "name": "aten::copy_", "pid": 1, "tid": 1, "ts": 40, "dur": 900},
    {"ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": 1, "tid": 1, "ts": 42, "dur": 2, "args": {"correlation": 2}},
    {"ph": "X", "cat": "kernel", "name": "b", "pid": 0, "tid": 7, "ts": 50, "dur": 10, "args": {"device": 0, "stream": 7, "correlation": 2}}]})";

TEST(Opening, NamesTheLargestKindAndModuleOnTheDevice) {
  Request request;
  request.text = kModuleTrace;
  const std::string report = Summarize(request).Render();
  for (const char* part : {"kind is fc, with 75.0%", "module class is Linear, with 75.0%"})
    EXPECT_NE(report.find(part), std::string::npos) << report;
}

TEST(Rows, ByAKeyOfHiddenMetricsShowThose) {
  Request request;
  request.text = kModuleTrace;
  request.by = {"module"};
  request.where = {"side=device"};
  request.single_value = true;
  EXPECT_EQ(Summarize(request).Value(), "0.00003");
}

TEST(Opening, DrawsNothingFromTwoBatches) {
  const std::string report =
      ReportOn({.steps = 2,
                .step_ms = [](int step, int, int) { return step == 0 ? 100 : 20; },
                .data_ms = 19});
  EXPECT_EQ(report.find("* "), std::string::npos) << report;
}

TEST(Opening, LeavesAHealthyRunWithoutFindingsInJson) {
  const StepLog log{.ranks = 2, .step_ms = [](int, int, int) { return 20; }};
  EXPECT_NE(ReportOn(log, Format::kJson).find(R"("findings": [])"), std::string::npos);
}

TEST(Phrases, QuoteAPathForTheShell) {
  EXPECT_EQ(ShellWord("runs/a-1.log"), "runs/a-1.log");
  EXPECT_EQ(ShellWord("it's $(here).log"), R"('it'\''s $(here).log')");
}

TEST(Phrases, FindTheFolderThatPathsShare) {
  EXPECT_EQ(CommonFolder(std::array{Symbol("a/run1/x.log"), Symbol("a/run2/x.log")}), "a/");
  EXPECT_EQ(CommonFolder(std::array{Symbol("rank0.log"), Symbol("rank1.log")}), "");
}

}  // namespace
}  // namespace batchtime
