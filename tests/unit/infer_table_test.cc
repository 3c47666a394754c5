#include "infer/table/infer_table.h"

#include <fmt/format.h>

#include <random>

#include "parser/parser_file.h"
#include "unit/table_cases.h"

namespace batchtime {
namespace {

TEST(InferredTables, AreFoundInAnyLayout) {
  ExpectTableCases(
      "-m layer_time --where kind=conv --unit ms",
      {{"commas", "layer,time_ms\nconv1,1.5\nrelu1,1\n", "", "1.5"},
       {"semicolons and decimal commas", "Layer;Time (ms)\nconv1;1,5\nrelu1;1\n", "", "1.5"},
       {"tabs with padding", "Layer\t\tTime [us]\nconv1\t\t1500\nbatch_norm_1\t7\n", "", "1.5"},
       {"bars", "| op | avg ms |\n|---|---:|\n| conv1 | 1.5 |\n| fc | 1 |\n", "", "1.5"},
       {"a box", "┃ Layer ┃ Time ┃\n┡━━━━━━━╇━━━━━━┩\n│ conv1 │ 1.5 ms │\n│ fc │ 900 us │\n", "",
        "1.5"},
       {"amid other text",
        "loaded 3 files in 2.5 s\n\nLayer name     Time (ms)\n-----  -----\nstem conv   1.5\nhead "
        "fc   "
        "2.0\n\ndone after 12 tries\nleft over 7.5\n",
        "", "1.5"},
       {"above a known footer",
        "layer,ms\nconv1,1.5\nfc,1\n\nreal\t0m3.000s\nuser\t0m1.000s\nsys\t0m0.100s\n", "", "1.5"},
       {"single blanks", "layer time(ms) share\nconv1 1.5 60\nfc 1.0 40\n", "", "1.5"},
       {"a unit on a second line", "Layer    Time\n         (ms)\nconv1     1.5\nfc        1.0\n",
        "", "1.5"},
       {"a unit in the title",
        "Times in ms:\nLayer   Avg   Max\nconv1   1.5   9.0\nfc      1.0   9.0\n", "", "1.5"},
       {"a column of units", "layer,value,unit\nconv1,1500,us\nconv1,8,MB\nfc,1,s\n", "", "1.5"},
       {"names without a heading",
        "        time_ms  calls\nconv1       1.5      1\nfc          1.0      1\n", "", "1.5"},
       {"a launcher's prefix", "[0] layer   time_ms\n[0] conv1   1.5\n[0] fc      1.0\n", "",
        "1.5"},
       {"a JSON array",
        R"([{"count": 2}, {"name": "conv1", "timeMs": 1.5}, {"name": "fc", "timeMs": 1}])", "",
        "1.5"},
       {"JSON within JSON",
        R"({"name": "net", "ops": [{"name": "a", "info": {"type": "Conv", "dur.ns": 1500000}},
                                    {"name": "b", "info": {"type": "Gemm", "dur.ns": 7}}]})",
        "", "1.5"},
       {"JSON lines", "{\"op\": \"conv1\", \"ms\": 1.5}\n{\"op\": \"fc\", \"ms\": 1}\n", "", "1.5"},
       {"lines without a header",
        "conv1 took 1.5 ms\nconv1 copy took 1 ms\npool1 took 1 ms\nfc took 2 ms\nTotal took 4.5 "
        "ms\n",
        "", "1.5"},
       {"lines with a type", "Convolution a 1.5ms\nReLU b 1ms\nReLU c 1ms\nPooling d 2ms\n", "",
        "1.5"},
       {"files that were joined", "layer,time_ms\nconv1,1\nfc,1\nlayer,time_us\nconv2,500\nfc,1\n",
        "", "1.5"},
       {"a line break in quotes", "layer,note,time_ms\nconv1,\"a\nb\",1.5\nfc,c,1\nrelu,d,1\n", "",
        "1.5"}});
}

TEST(InferredTables, OfStepsLeaveOutTheirTotal) {
  ExpectTableCases(
      "-m step_time --where phase=train",
      {{"with a sum of steps",
        "date,step,step_time_s,loss\nMar 3,1,0.5,2.5\nMar 4,2,0.25,2.4\nTotal,3,0.75,4.9\n", "",
        "0.75"}});
}

TEST(InferredTables, GoByTheBestTime) {
  ExpectTableCases(
      "-m layer_time --unit ms",
      {{"a total before a mean", "op,calls,mean_ms,total_ms\nconv,3,0.3,1\nfc,2,1,2\n", "", "3"},
       {"a mean times its count", "op,calls,mean_ms,min_ms\nconv,3,2,1\nfc,2,1,1\n", "", "8"},
       {"unless the shares say otherwise", "op,calls,avg_ms,%\nconv,30,3,75\nfc,2,1,25\n", "", "4"},
       {"self before total", "op,total_ms,self_ms\nconv,5,1\nfc,4,2\n", "", "3"},
       {"min is no minute", "op,time min,time (ms)\nconv,1,2\nfc,1,3\n", "", "5"},
       {"nor is a start a duration", "op,start_ms,dur_ms\nconv,100,2\nfc,102,3\n", "", "5"},
       {"passes", "layer,forward_ms,backward_ms,total_ms\nconv,1,2,3\nfc,1,4,5\n",
        "--where pass=bwd", "6"},
       {"a type before the name", "name,type,ms\nx/Relu,CONV_2D,2\ny/conv,ADD,3\n",
        "--where kind=conv", "2"}});
}

TEST(InferredTables, CountNothingTwice) {
  const std::string layers = "Layer   Time (ms)\nconv1   4.00\nrelu1   1.00\nfc      2.00\n";
  ExpectTableCases(
      "--unit ms",
      {{"a total", layers + "Total   7.00\n", "-m layer_time", "7"},
       {"a total of any name", layers + "ResNet  7.00\n", "-m layer_time", "7"},
       {"a greater total", layers + "Total   9.00\n", "-m layer_time --where kind=unlisted", "2"},
       {"statistics", layers + "Sum     7.00\nMean    2.33\n", "-m layer_time", "7"},
       {"a second view", layers + "\nBy type\nType    Sum (ms)\nConv    4.00\nGemm    2.00\n",
        "-m layer_time", "7"},
       {"a second order", layers + "\nTop 1\nLayer   Time (ms)\nconv1   4.00\nbye\n",
        "-m layer_time", "7"},
       {"a second execution", layers + "\nAgain\nLayer   Time (ms)\nconv1   5.00\nfc      1.00\n",
        "-m layer_time --where run=2", "6"},
       {"another subject", layers + "\nMemory\nLayer   Time (ms)\nheap    99.00\n",
        "-m layer_time --where run=1", "7"},
       {"a row for each output", "op,ms,%\nconv,3,75\nconv,3,75\nfc,1,25\n", "-m layer_time", "4"},
       {"events within events", "name,start_ms,dur_ms\nrun,0,10\nload,1,4\n", "-m timer_time",
        "found 2 numbers"},
       {"rows that nest", "Timer    Time (ms)   %\nepoch    10.0   100\nstep     9.0    90\n",
        "-m timer_time", "found 2 numbers"},
       {"alternatives", "model,latency_ms\nbert,3\nresnet,1\n", "-m timer_time", "found 2 numbers"},
       {"a sweep", "batch_size,layer,ms\n1,conv,1\n1,fc,1\n8,conv,5\n8,fc,2\n", "-m layer_time",
        "found 2 numbers"},
       {"parts", "stage,time_s\nload,1\nsolve,2\n", "-m timer_time", "3000"},
       {"by the heading too", "stage,time_s\nload,1\nsolve,2\nTotal,3\n",
        "-m time --where stage=load", "1000"}});
}

TEST(InferredTables, KnowKernelsStepsAndEpochs) {
  ExpectTableCases(
      "",
      {{"kernels", "Name,Calls,TotalNs\n\"void k<1, 2>(int)\",2,500\nmy_kernel,1,500\n",
        "-m kernel_time", "0.000001"},
       {"steps", "step,loss,step_time_ms,data_ms\n1,.5,300,30\n2,.4,100,10\n",
        "-m data_share --unit %", "10"},
       {"epochs", "epoch,loss,time (s)\n1,.5,30\n2,.4,20\n", "-m epoch_time", "50"},
       {"epochs are of training",
        "| Epoch | Iteration | Time Elapsed | Mini-batch |\n|       |           | (hh:mm:ss)   | "
        "Loss       |\n"
        "| 1 | 50 | 00:00:20 | 0.9 |\n| 1 | 100 | 00:00:40 | 0.8 |\n| 2 | 150 | 00:01:00 | 0.7 |\n",
        "-m step_time --where phase=train", "40"},
       {"a remark", "epoch,loss,time (s),saved\n1,.5,30,a.pt\n2,.4,20,b.pt\n3,.3,10,c.pt\n",
        "-m epoch_time", "60"},
       {"no unit", "name,time\nload,1\nsolve,2\n", "-m time", "3"},
       {"a clock is no duration", "time_s,temperature\n1,20\n2,21\n3,22\n4,21\n", "",
        "nothing recognised"},
       {"a title is no header", "FAST KERNELS HERE\n0.5ms   2GB   k1\n0.25ms   1GB   k2\n", "",
        "nothing recognised"},
       {"no time", "model,accuracy\na,0.5\nb,0.7\n", "", "nothing recognised"}});
}

TEST(InferredTables, NameTheRowsThatDoNotFit) {
  ExpectTableCases(
      "-m layer_time --unit ms",
      {{"delimited", "layer,calls,ms\nconv,1,1\nrelu,2\nfc,1,2\n", "", "3",
        "text:3: left out a row that does not fit its header, since it has 2 cells"},
       {"aligned",
        "layer   ms    calls\nconv    1.0   1\nrelu    ?!    2\nfc      2.0   1\npool    0.0   1\n",
        "", "3",
        "text:3: left out a row that does not fit its header, since '?!' does not fit under "
        "'ms'"}});
}

/// Whatever the text, inference gives a parser that loads, or none.
TEST(InferredTables, AreValidParsersForAnyText) {
  const std::vector<std::string> headings = {
      "layer", "name",  "time",  "Time (ms)", "calls", "unit", "",  "step",
      "a'b\"", "[x]",   "type",  "%",         "phase", "ms",   "é", "fwd_ms",
      "epoch", "value", "batch", "step_time", "kind",  "if",   "#", "2 x"};
  const std::vector<std::string> cells = {"1", "2.5", "3 ms", "conv1", "Total", "",
                                          "-", "ms",  "9%",   "1e999", "fwd"};
  std::mt19937 random(16);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  const auto pick = [&](const auto& from) { return from[random() % from.size()]; };
  for (int round = 0; round < 60; ++round) {
    const std::string separator = pick(std::vector<std::string>{",", "\t", "   ", " | "});
    std::string text;
    std::vector<std::string> usual;
    for (std::size_t column = 2 + random() % 4; column > 0; --column) {
      text += pick(headings) + (column > 1 ? separator : "\n");
      usual.push_back(pick(cells));
    }
    for (std::size_t row = random() % 6; row > 0; --row) {
      for (const std::string& cell : usual)
        text +=
            (random() % 5 > 0 ? cell : pick(cells)) + (&cell != &usual.back() ? separator : "\n");
    }
    const Inference inference = InferTable(text, true, Prefix("auto"));
    if (inference.toml.empty()) continue;
    EXPECT_NO_THROW(ReadParser(inference.toml, "inferred", Checking::kCompileNow))
        << text << inference.toml;
  }
}

TEST(InferTable, FindsATableBehindManyLinesThatCouldBeHeaders) {
  std::string text;
  for (int i = 0; i < 300; ++i)
    text += std::string(1 + i % 7, 'x') + " worker, shard " + std::to_string(i) + ", done\n";
  text += "\nlayer,time_ms\nconv1,1.5\nconv2,2.5\nfc,0.5\n";
  EXPECT_EQ(InferTable(text, true, Prefix("auto")).records, 3);
}

TEST(InferTable, TakesNoMessageForAHeader) {
  for (const char* text :
       {"05/31/2022 11:32:18 - INFO -   load model\n"
        "05/31/2022 11:32:19 - INFO -   examples 5413\n"
        "05/31/2022 11:32:19 - INFO -   size 64\n",
        "Starting the    extraction: 9 batches\nfirst part      4s\nsecond part     2s\n"})
    EXPECT_EQ(InferTable(text, true, Prefix("auto")).toml, "") << text;
}

TEST(InferredTables, HaveAClockInAnyColumnOfATrainingHistory) {
  std::string json;
  for (int epoch = 1; epoch <= 5; ++epoch) {
    json += fmt::format(
        "{}\n{{\n\"main/loss\": 0.3,\n\"epoch\": {},\n\"iteration\": {},\n\"elapsed_time\": "
        "{}.5\n}}",
        epoch == 1 ? "[" : ",", epoch, 100 * epoch, 20 * epoch);
  }
  json += "\n]\n";
  ExpectTableCases("--stats mean", {{"steps", json, "-m step_time", "0.2"},
                                    {"epochs", json, "-m epoch_time", "20"}});
}

TEST(InferTable, TakesNoTimeOfDayForADuration) {
  const std::string text =
      "[conda]    torch         version\n"
      "2018-10-31 16:12:16,764  loaded\n"
      "2018-10-31 16:12:17,764  started\n";
  EXPECT_EQ(InferTable(text, true, Prefix("none")).toml, "");
}

TEST(InferredTables, HaveAClockThatAResumedRunSetsBack) {
  const auto history = [](std::string_view counter, std::string_view fraction) {
    std::string text = fmt::format("{},Seconds,loss\n", counter);
    for (int i = 1; i <= 40; ++i)
      text += fmt::format("{}{},{}.5,0.3\n", 100 * i, fraction, 20 * (i > 25 ? i - 25 : i));
    return text;
  };
  ExpectTableCases("-m step_time --stats mean",
                   {{"steps", history("step", ""), "", "0.2"},
                    {"counted in floats", history("NumIters", ".0"), "", "0.2"}});
}

TEST(InferTable, TakesNoProseForCellsBetweenCommas) {
  std::string text;
  for (int i = 0; i < 100; ++i) text += "Some words that open a chapter.\n";
  text += "Large, round\nLife in the blood, 16 hr\n";
  EXPECT_EQ(InferTable(text, true, Prefix("auto")).toml, "");
}

}  // namespace
}  // namespace batchtime
