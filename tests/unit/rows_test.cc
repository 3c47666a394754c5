#include "unit/run_files.h"

namespace batchtime::runs_test {
namespace {

struct RowsCase {
  std::string options;
  std::string columns;
  Lines rows;
};

void ExpectRows(const std::string& text, const std::string& reading,
                const std::vector<RowsCase>& cases) {
  for (const RowsCase& c : cases) {
    Request request = RequestOf(reading + " " + c.options);
    if (!text.empty()) request.text = text;
    EXPECT_EQ(CellsOf(Summarize(request), c.columns), c.rows) << c.options;
  }
}

TEST(Rows, FollowTheOptions) {
  const std::string log =
      "[0] step 9 a 1\n[0] step 9 b 2\n[1] step 9 a 3\n[1] step 9 b 1\n"
      "[0] step 10 a 4\n[0] step 10 b 1\n[1] step 10 a 1\n[1] step 10 b 8\n";
  ExpectRows(log, R"(-e 'step %{int:batch} (?P<op>\S+) %{ms:t}')",
             {
                 {"--by batch --where rank=1", "batch sum count mean", {"9 4 2 2", "10 9 2 4.5"}},
                 {"--where rank=0 --stats min,max,median,p25,stddev,per_batch",
                  "min max median p25 stddev per_batch",
                  {"1 4 1.5 1 1.41421356237 4"}},
                 {"-b 9 --where rank=0 --where op=a --stats stddev", "stddev", {"-"}},
                 {"--by op --where rank=0 --stats share", "share", {"0.625", "0.375"}},
                 {"-b 9 -b 10 --where op=a", "sum", {"5", "4"}},
                 {"--by op --pivot metric --where rank=0", "t t_unit", {"5 ms", "3 ms"}},
                 {"--skip 1", "sum", {"5", "9"}},
                 {"--where op!=a --where batch>=10", "sum", {"1", "8"}},
                 {"--where op~^[ax]$ -b 0..9", "sum", {"1", "3"}},
                 {"--by op --top 1", "rank op sum", {"0 a 5", "0 (rest) 3", "1 b 9", "1 (rest) 4"}},
                 {"--by batch --pivot op --where rank=0", "batch a b", {"9 1 2", "10 4 1"}},
                 {"--across rank=sum", "sum", {"21"}},
                 {"--across rank=mean", "sum", {"10.5"}},
                 {"--across rank=min --across device=sum", "sum", {"8"}},
                 {"--by batch --across rank=max", "batch sum", {"9 4", "10 9"}},
                 {"--by op --across rank=max --across op=sum", "sum", {"14"}},
                 {"--by op --across op=sum --across rank=max", "sum", {"13"}},
                 // A folded key need not be in --by.
                 {"--across batch=max", "sum", {"5", "9"}},
                 {"--across batch=mean", "sum", {"4", "6.5"}},
                 {"--across op=min", "sum", {"3", "4"}},
                 {"--across rank=max --across op=sum", "sum", {"14"}},
                 // Shares add up to one after any fold.
                 {"--by op --across rank=max --stats share",
                  "share",
                  {"0.357142857143", "0.642857142857"}},
                 {"--by op --across rank=mean --stats sum,share",
                  "sum share",
                  {"4.5 0.428571428571", "6 0.571428571429"}},
             });
}

TEST(Rows, TakeOneBatchOfAPrintedMean) {
  ExpectRows(
      "Epoch [1][50/200]\tlr: 0.1, time: 0.200, data_time: 0.100, x\n"
      "Epoch [1][100/200]\tlr: 0.1, time: 0.400, data_time: 0.100, x\n",
      "-p mmcv -m step_time",
      {{"--across batch=max", "sum count basis", {"400 1 estimated"}},
       {"--across batch=mean", "sum", {"300"}}});
}

TEST(Rows, TakeASweptSettingFromThePathOrTheLog) {
  const ScratchFolder folder;
  struct Case {
    std::string path;
    std::string opening;
  };
  const std::vector<Case> cases = {
      {"batch_size{}.log", ""},
      {"lr0.1_batch-size_{}/train.log", "batch_size: 1"},
      {"{}batchsize_2.log", ""},
      {"lr0.1batchsize{}.log", ""},
      {"run{}.log", "Namespace(eval_batch_size=1, batch_size={}, lr=0.1)"},
      {"run{}.log", "Batch size: {}."},
      {"run{}.log", "python train.py --batch-size {} --fp16"},
      {"run{}.log", R"(  "batch_size": "{}",)"},
  };
  for (std::size_t i = 0; i < cases.size(); ++i) {
    for (const int size : {8, 16}) {
      WriteFile(fmt::format("{}/", i) + fmt::format(fmt::runtime(cases[i].path), size),
                fmt::format(fmt::runtime(cases[i].opening), size) + "\n" + StepLog(5, size));
    }
    const Report report =
        Summarize(RequestOf(fmt::format("{}{}--by batch_size --stats mean", i, kStepPattern)));
    EXPECT_EQ(CellsOf(report, "batch_size mean"), (Lines{"8 8", "16 16"})) << i;
  }
  WriteFile("0/other.log", StepLog(5, 1));
  const auto sweep = [](std::string_view key) {
    return Summarize(RequestOf(fmt::format("0{}--by {}", kStepPattern, key)));
  };
  EXPECT_EQ(sweep("batch_size").Diagnostics().at(0).kind, "missing_setting");
  WriteFile("saved", sweep("batch_size --save x").Save());
  EXPECT_EQ(CellsOf(Summarize(RequestOf("saved")), "batch_size mean"),
            CellsOf(sweep("batch_size"), "batch_size mean"));
  EXPECT_TRUE(RefusalOf([&] {
                return sweep("batch_size --where batch_size!=8");
              }).starts_with("2 --where"));
  EXPECT_TRUE(RefusalOf([&] { return sweep("size_of_batch"); }).starts_with("2 unknown key"));
}

TEST(Rows, NeverSumARate) {
  ExpectRows("[0] 1 a 100\n[0] 2 b 600\n[0] 3 c 120\n[1] 1 a 50\n",
             R"(-e '%{int:batch} (?P<op>\S+) %{number:throughput}')",
             {
                 {"", "sum count mean basis", {"- 3 150 estimated", "50 1 50 exact"}},
                 {"--where rank=0 --value", "sum", {"150"}},
                 {"--where rank=0 --by op --top 1", "op mean", {"b 600", "(rest) 109.090909091"}},
                 {"--where rank=0 --by batch --across batch=sum", "sum mean", {"- 150"}},
                 {"--across rank=sum --value", "sum", {"200"}},  // Ranks do work side by side.
             });
}

TEST(Rows, TakeThePlainMeanOfRatesThatIncludeZero) {
  ExpectRows("0\n100\n200\n", "-e '%{number:read_mb_s}'", {{"", "mean", {"100"}}});
}

TEST(Rows, ListEveryRankForSeveralStatistics) {
  Request request = RequestOf("-e 'took %{ms:t}' --stats mean,p99");
  request.text = "";
  for (int rank = 0; rank < 12; ++rank) *request.text += fmt::format("[{}] took 1\n", rank);
  const std::string table = Summarize(request).Render();
  EXPECT_NE(table.find("p99"), std::string::npos);
  EXPECT_NE(table.find("\n11 "), std::string::npos);
}

TEST(Sweep, ShowsPeopleTheSpeedupOfADerivedMetric) {
  Request request = RequestOf(
      R"(-e '(?P<workers>\d) %{ms:step_time} %{ms:data_time}' -m data_share --by workers --stats mean,speedup)");
  request.text = "1 10 5\n2 10 2\n";
  EXPECT_NE(Summarize(request).Render().find("20.0%      2.5\n"), std::string::npos);
}

TEST(Sweep, HasOneRowForEachValue) {
  const ScratchFolder folder;
  WriteFile("a", "threads 16 took 2\n");
  WriteFile("b", "threads 2 took 11\nthreads 2 took 11\n");
  WriteFile("c", "threads 2 took 13\n");
  WriteFile("d", "[0] threads 4 took 7\n[1] threads 4 took 9\n");
  ExpectRows("", R"(. -e 'threads (?P<threads>\d+) took %{ms:t}')",
             {
                 {"--by threads", "threads mean", {"2 12", "4 8", "16 2"}},
                 {"--by threads --stats speedup,efficiency",
                  "speedup efficiency",
                  {"1 1", "1.5 0.75", "6 0.75"}},
                 {"--by threads,source --where threads=2", "source mean", {"./b 11", "./c 13"}},
             });
  ExpectRows(
      "threads,run,fps\n1,1,9\n2,1,14\n1,2,11\n2,2,16\n", "-p csv",
      {{"--by threads --stats mean,speedup", "threads mean speedup", {"1 10 1", "2 15 1.5"}}});
  EXPECT_TRUE(RefusalOf([] {
                return Summarize(RequestOf("a -e 'took %{ms:t}' --stats speedup"));
              }).starts_with("2 speedup and efficiency need --by"));
}

}  // namespace
}  // namespace batchtime::runs_test
