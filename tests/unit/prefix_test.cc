#include "extract/fields/prefix.h"

#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

#include "batchtime/batchtime.h"

namespace batchtime {
namespace {

TEST(Prefix, FindsTheRankOfEachLauncher) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {" 12: ", "12"},
      {"P0  1: ", "P0/1"},
      {"[1,3]<stdout>:", "3"},
      {"Tue Sep  1 10:00:00 2026[1,3]<stdout>:", "3"},
      {"[Tue Sep  1 10:00:00 2026][1,3]<stderr>: ", "3"},
      {"[prterun-n1-42@1,3][n1:4240]<stdout>: ", "3"},
      {"[3]<stdout>: ", "3"},
      {"[3] ", "3"},
      {"nid001234 3: ", "3"},
      {"x1c0s1.hsn.example.org 3: ", "3"},
      {"[default3]:", "3"},
      {"1: [rank3]: ", "1/3"},
      {"(Worker pid=770) ", "770"},
      {"(Worker pid=770, ip=10.0.0.1) ", "770/10.0.0.1"},
      {"[pod/job-0-x7k/main] ", "job-0-x7k/main"},
      {"[pod/job-1/main] 2026-09-01T10:00:00.123456789Z [rank3]:", "job-1/main/3"},
      {"[Rank 3] ", "3"},
      {"<worker-3> ", "3"},
      {"rank3| ", "3"},
      {"node1: ", "node1"},
      {"gpu-a100-07.example.org: ", "gpu-a100-07.example.org"},
      {"10.0.0.12: ", "10.0.0.12"},
      {"localhost: [default3]:", "localhost/3"},
      {"trainer-1  | ", "trainer-1"},
      {"app_trainer_12 | ", "app_trainer_12"},
      {"master    | ", "master"},
      {"2026-09-01T10:00:00.1Z stdout F ", ""},
      {"Sep  1 10:00:00 3: ", "3"},
  };
  const Prefix prefix("auto");
  for (const auto& [start, rank] : cases) {
    const std::string line = start + "load took 5 ms";
    const Prefix::Parts parts = prefix.Split(line);
    EXPECT_EQ(parts.body, "load took 5 ms") << line;
    EXPECT_EQ(RankOf(parts.rank, parts.inner_rank).str(), rank) << line;
  }
}

TEST(Prefix, TakesNoOrdinaryWordForAHost) {
  const Prefix prefix("auto");
  for (const std::string_view line :
       {"INFO: load took 5 ms", "train: step 5", "conv1: took 5 ms", "step100: took 5 ms",
        "layer1.0.conv2: took 5 ms", "run2.py: took 5 ms", "mixed3a: 5.5 ms", "Epoch: [1][2/3]",
        "epoch_1 | took 5 ms", "train  | took 5 ms", "[train] took 5 ms",
        "[Rank 0] time (ms) | fwd: 1.00"}) {
    EXPECT_EQ(prefix.Split(line).body, line);
  }
}

TEST(Prefix, WarnsOfHiddenLinesOnlyWhereTheyAreTimings) {
  for (const auto& [line, warnings] : {std::pair("load 5 ms", 1U), std::pair("started", 0U)}) {
    Request request;
    request.patterns = {"load %{ms:t}"};
    request.text = std::string("load 1 ms\n(W pid=7) ") + line + " [repeated 7x across cluster]\n";
    EXPECT_EQ(Summarize(request).Warnings().size(), warnings) << line;
  }
}

}  // namespace
}  // namespace batchtime
