#include <random>
#include <set>

#include "parser/catalogue.h"
#include "render/short_names.h"
#include "trace/metrics.h"
#include "unit/trace_text.h"

namespace batchtime::trace_test {
namespace {

constexpr const char* kOnDevice = "--where side=device";
constexpr const char* kOnHost = "--where side=host";

TEST(TraceMetrics, TheParserFileDeclaresJustThoseThatAreEmitted) {
  const Catalogue catalogue = Catalogue::Chosen({"kineto"}, {});
  std::set<std::string> declared;
  for (const Metric& metric : catalogue.parsers[0]->parser().schema->metrics) {
    if (!metric.formula) declared.insert(metric.name.str());
  }
  EXPECT_EQ(declared,
            std::set<std::string>(trace::kTraceMetrics.begin(), trace::kTraceMetrics.end()));
}

TEST(TraceKernels, NamesGiveClassesAndKinds) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"void deep_ep::internode::combine<false, 8>(int4*)", "comm comm"},
      {"void deep_ep::internode::get_dispatch_layout<256>(long*)", "compute other"},
      {"void (anonymous namespace)::multimem_all_reduce_kernel<float, 16>(float*)", "comm comm"},
      {"void vllm::cross_device_reduce_1stage<half, 8>(vllm::RankData*)", "comm comm"},
      {"void scale<float>(AllReduceParams)", "compute other"},
      {"triton_poi_fused_all_gather_into_tensor_0", "compute elementwise"},
      {"__amd_rocclr_copyBuffer", "memory copy"},
      {"MEMORY_COPY_HOST_TO_DEVICE", "memory copy"},
      {"Cijk_Alik_Bljk_BBS_MT64x64", "compute fc"},
      {"dot.12", "compute fc"},
      {"void moe::dev::routing::routingMainKernel<int>(Params)", "compute routing"},
      {"igemm_wrw_gtcx2_nhwc_bf16", "compute conv"},
      {"void cutlass::device_kernel<flash::FlashAttnBwd<2>>(Params)", "compute attention"},
      {"void fbgemm_gpu::permute_2D_data_kernel<int>(int)", "compute copy"},
      {"void mystery<float>(GemmParams)", "compute other"}};
  for (const auto& [name, wanted] : cases)
    EXPECT_EQ(Sums(TraceText().Kernel(name, 0, 1).str(), "kernel_time", "class,kind"),
              wanted + " 1")
        << name;
}

TEST(TraceKernels, BelongToTheStepThatLaunchedThem) {
  TraceText trace;
  trace.Step(1, 100, 200).Step(2, 200, 300).Kernel("before_capture", 110, 150);
  trace.Launch(190, "late", 210, 220)
      .Kernel("call_not_recorded", 220, 223)
      .Launch(250, "own", 260, 261);
  EXPECT_EQ(Sums(trace.str(), "kernel_time", "batch"), "- 40, 1 13, 2 1");
  // Without any call, there is only the time to go by.
  EXPECT_EQ(Sums(TraceText().Step(1, 0, 9).Kernel("k", 1, 3).str(), "kernel_time", "batch"), "1 2");
}

/// AMD gives a copy's size only on its call, and its stream 0 is a real one.
std::string StreamTrace() {
  TraceText trace;
  trace.Step(1, 0, 100).Step(2, 100, 200);
  trace.Host("cuda_runtime", "hipMemcpyAsync", 10, 15, R"("correlation":1,"size":"4000")");
  trace.Kernel("Memcpy HtoD (Host -> Device)", 20, 22, 0);
  return trace.Call(16, 18).Kernel("a", 30, 120, 0).Call(150, 210).Kernel("b", 400, 410, 0).str();
}

TEST(TraceDevices, StepsAndTheRemainderAddUp) {
  EXPECT_EQ(Sums(StreamTrace(), "device_busy", "batch"), "- 10, 1 72, 2 20");
  EXPECT_EQ(Sums(StreamTrace(), "device_span", "batch"), "- 210, 1 80, 2 100");
}

TEST(TraceStreams, GapsCopiesLaunchesAndTheQueue) {
  const std::string text = StreamTrace();
  EXPECT_EQ(Sums(text, "idle_time", "cause"), "host_wait 280, kernel_wait 8");
  EXPECT_EQ(Sums(text, "copy_time,copy_bytes,copy_bandwidth", ""), "2, 4000, 2000000000");
  EXPECT_EQ(
      Sums(text,
           "launch_time,launched_time,launch_delay,short_kernels,launch_outliers,delay_outliers",
           "", "--where call=cudaLaunchKernel"),
      "62, 100, 202, 0, 1, 1");
  EXPECT_EQ(ReportOn(text, "-m queue_length --stats max --value").Value(), "2");
  EXPECT_NEAR(std::stod(ReportOn(text, "-m queue_mean --value").Value()), 274.0 / 390, 1e-9);
}

TEST(TraceSequences, ALongPatternIsToldByADigest) {
  constexpr int kDepth = 300;
  TraceText trace;
  for (int i = 0; i < kDepth; ++i)
    trace.Op(i == 0 ? "outer" : "inner", 2 * i, 4 * kDepth - 2 * i)
        .Launch(2 * i + 1, "k", 2 * i + 2, 2 * i + 3);
  const std::string row =
      Sums(trace.str(), "sequence_device_time", "kernels,pattern", "--where name=outer");
  EXPECT_TRUE(row.starts_with("300 outer|k|k|k|k|296 more, digest ") && row.ends_with(" 300"))
      << row;
}

TEST(TraceOperators, ARealTraceAgreesWithTheProfilersOwnTable) {
  for (const char* question : {"-m layer_time --where kind=optimizer", "-m data_time"}) {
    const auto value = [&](std::string_view file) {
      const std::string options =
          fmt::format("'{}/sample_logs/{}' {} --value", BATCHTIME_ROOT, file, question);
      return std::stod(Summarize(runs_test::RequestOf(options)).Value());
    };
    EXPECT_NEAR(value("profiler-trace.json.gz"), value("profiler-table.log"), 1e-6) << question;
  }
}

TEST(TraceSteps, ComeFromTheBestMarkThatATraceHas) {
  const auto steps = [](const TraceText& trace) { return Sums(trace.str(), "step_time", "batch"); };
  TraceText trace;
  trace.Op("aten::mm", 5, 10).Range("Optimizer.step#SGD.step", 10, 15);
  trace.Range("Optimizer.step#Adam.step", 15, 20).Range("Optimizer.step#SGD.step", 40, 45);
  EXPECT_EQ(steps(trace.Range("Optimizer.step#Adam.step", 45, 50)), "0 15, 1 30");
  trace.Range("execute_context_1(8)_generation_0(0)", 0, 22).Range("step[DECODE bs=4]", 1, 21);
  EXPECT_EQ(steps(trace), "0 22");
  EXPECT_EQ(steps(trace.Range("iteration 7", 0, 23)), "7 23");
  trace.Host("", "load", 0, 4, R"("step_num":"3")").Host("", "train", 6, 24, R"("step_num":"3")");
  EXPECT_EQ(steps(trace), "3 24");
  EXPECT_EQ(steps(trace.Step(9, 0, 25)), "9 25");
}

TEST(TraceOperators, OneNestedInItselfCountsOnce) {
  const std::string text =
      TraceText().Op("aten::copy_", 0, 10).Op("aten::copy_", 2, 8).Launch(3, "k", 5, 9).str();
  EXPECT_EQ(Sums(text, "op_time", "side", "--where name=aten::copy_"), "device 4, host 10");
}

TEST(TraceOperators, ACallThatOutlastsItsOperatorStaysInIt) {
  const std::string text = TraceText().Op("aten::mm", 0, 10).Call(8, 11).Kernel("k", 12, 17).str();
  EXPECT_EQ(Sums(text, "layer_time", "layer", kOnDevice), "aten::mm 5");
  EXPECT_EQ(Sums(text, "op_self_time", "name", kOnHost), "aten::mm 8, cudaLaunchKernel 3");
}

/// A block that is run forward, and again inside the backward pass of its ReLU.
std::string CheckpointedTrace() {
  TraceText trace;
  trace.OnThread(2).Backward("ReluBackward0", 100, 150, 11).Module("Conv2d_0", 105, 120);
  trace.Forward("aten::conv2d", 106, 118, 50).Launch(107, "a", 200, 207);
  trace.Forward("aten::relu", 121, 124, 51).Launch(130, "b", 210, 212);
  trace.Backward("ConvolutionBackward0", 150, 170, 10).Launch(151, "c", 220, 240);
  trace.Launch(160, "ncclKernel", 240, 243);
  trace.OnThread(1).Module("Block_0", 0, 50).Forward("aten::view", 1, 2, 10);
  trace.Module("Conv2d_0", 5, 20).Forward("aten::conv2d", 6, 18, 10).Launch(7, "a", 10, 16);
  trace.Module("ReLU_0", 20, 30).Forward("aten::relu", 21, 28, 11).Launch(22, "d", 25, 26);
  return trace.Op("aten::zero_", 60, 64).Launch(61, "e", 62, 66).str();
}

TEST(TraceOperators, RecomputedLayersKeepTheirKind) {
  EXPECT_EQ(
      Sums(CheckpointedTrace(), "layer_time", "kind,pass",
           "--where side=device --where kind~^[ac]"),
      "activation bwd 2, activation fwd 1, comm bwd 3, conv bwd 20, conv fwd 6, conv recompute 7");
  EXPECT_EQ(Sums(CheckpointedTrace(), "layer_time", "pass", kOnHost),
            "bwd 55, fwd 24, recompute 15");
  // Older versions number every operator of the backward pass, without advancing.
  TraceText old;
  old.Backward("MmBackward0", 0, 10, 4).Forward("aten::t", 1, 2, 0).Forward("aten::mm", 3, 9, 0);
  EXPECT_EQ(Sums(old.str(), "layer_time", "pass"), "bwd 10");
}

TEST(TraceModules, BackwardWorkGoesToTheModuleOfItsForwardOperator) {
  const std::string text = CheckpointedTrace();
  EXPECT_EQ(
      Sums(text, "module_time", "module_class,pass", kOnDevice),
      "(comm) bwd 3, (none) - 4, Conv2d bwd 20, Conv2d fwd 6, Conv2d recompute 7, ReLU bwd 2, "
      "ReLU fwd 1");
  EXPECT_EQ(Sums(text, "module_time", "module", kOnHost),
            "(none) 4, Block_0 25, Conv2d_0 50, ReLU_0 45");
  EXPECT_EQ(Sums(text, "module_inclusive", "pass", "--where side=device --where module=Block_0"),
            "bwd 22, fwd 7");
}

TEST(TraceModules, AReentrantCheckpointHasNumbersOfItsOwn) {
  TraceText trace;
  trace.Module("Outer_0", 0, 10).Forward("CheckpointFunction", 1, 9, 0).OnThread(2);
  trace.Backward("CheckpointFunctionBackward", 20, 60, 0).Module("Linear_0", 21, 30);
  trace.Forward("aten::mm", 22, 29, 0).Backward("MmBackward0", 40, 50, 0).Launch(41, "k", 45, 48);
  EXPECT_EQ(Sums(trace.str(), "module_time", "module,pass", kOnDevice), "Linear_0 bwd 3");
}

TEST(TraceModules, AClassInsideItselfCountsOnce) {
  const std::string text =
      TraceText().Module("Sequential_0", 0, 9).Module("Sequential_1", 1, 5).str();
  EXPECT_EQ(Sums(text, "class_inclusive", "module_class"), "Sequential 9");
}

TEST(TraceRanges, LaunchesOfAnUnmarkedThreadGoByTheMainThread) {
  TraceText trace;
  trace.Range("backward", 0, 50).Range("backward", 1, 40).Launch(2, "a", 60, 61);
  trace.OnThread(2).Launch(10, "b", 61, 71).Range("own", 20, 30).Launch(21, "c", 71, 171);
  EXPECT_EQ(Sums(trace.Launch(55, "d", 171, 172).str(), "range_time", "side,name"),
            "device backward 11, device own 100, host backward 50, host own 10");
}

TEST(TraceShapes, Formulas) {
  struct Case {
    std::string name, dimensions, values, wanted;  // NOLINT(readability-isolate-declaration)
  };
  const std::string window = R"("[2, 2]","[1]","[1, 1]",)";
  const std::vector<Case> cases = {
      {"aten::addmm", "[5],[2,3],[3,5]", "", "M=2 N=5 K=3 float 60"},
      {"aten::bmm", "[4,2,3],[4,3,5]", "", "B=4 M=2 N=5 K=3 float 240"},
      {"aten::convolution", "[1,3,8,8],[4,3,3,3]",
       R"("","","",)" + window + R"("False","[0, 0]","1")",
       "1x3x8x8 by 4x3x3x3 stride 2x2 pad 1x1 float 3456"},
      {"aten::convolution", "[1,4,4,4],[4,3,3,3]",
       R"("","","",)" + window + R"("True","[1, 1]","1")",
       "1x4x4x4 by 4x3x3x3 stride 2x2 pad 1x1 transposed float 3456"},
      {"aten::convolution_backward", "[1,4,4,4],[1,3,8,8],[4,3,3,3]",
       R"("","","","[0]",)" + window + R"("False","[0, 0]","1","[True, True, False]")",
       "1x3x8x8 by 4x3x3x3 stride 2x2 pad 1x1 float 6912"},
      {"aten::_scaled_dot_product_flash_attention", "[2,4,8,16],[2,1,32,16],[2,1,32,16]",
       R"("","","","0.","False")", "B=2 H=4 Q=8 KV=32 D=16 float 131072"},
      {"aten::_scaled_dot_product_flash_attention_for_cpu_backward",
       "[1,1,8,4],[1,1,8,4],[1,1,8,4],[1,1,8,4]", R"("","","","","","","0.","True")",
       "B=1 H=1 Q=8 KV=8 D=4 causal float 1280"}};
  for (const Case& one : cases) {
    const std::string arguments =
        fmt::format(R"("Input Dims":[{}],"Input type":["float","float"],"Concrete Inputs":[{}])",
                    one.dimensions, one.values);
    EXPECT_EQ(Sums(TraceText().Op(one.name, 0, 5, arguments).str(), "flop", "shape"), one.wanted);
  }
}

TEST(TraceShapes, OnlyOperatorsWithDeviceWorkCountAndTheRestIsShown) {
  const char* shape = R"("Input Dims":[[10,10],[10,10]],"Input type":["c10::Half"])";
  TraceText trace;
  trace.Op("aten::mm", 0, 9, shape).Launch(1, "fill", 10, 11).Launch(3, "gemm", 11, 14);
  trace.Op("aten::mm", 10, 12, shape)
      .Op("aten::mm", 20, 30, R"("Input Dims":[[9999999999,9999999999],[9999999999,7]])");
  EXPECT_EQ(Sums(trace.Launch(21, "gemm", 30, 37).str(),
                 "flop,flop_time,operand_bytes,of_peak_rate,no_formula_time", "", "--peak 2GFLOPS"),
            "2000, 4, 600, 0.25, 7");
}

TEST(TracePath, FollowsWhatFinishedLast) {
  const auto path = [](const TraceText& trace) { return Sums(trace.str(), "path_time", "cause"); };
  const auto step = [] { return TraceText().Step(1, 0, 100); };
  // The host never waits.
  EXPECT_EQ(path(step().Launch(10, "k", 15, 20)), "host 100");
  // It waits in a call, for the second of two kernels.
  EXPECT_EQ(path(step()
                     .Launch(10, "k", 15, 40)
                     .Launch(12, "k", 42, 80)
                     .Host("cuda_runtime", "cudaDeviceSynchronize", 20, 85)),
            "compute 63, host 31, kernel_gap 2, launch 4");
  // Work outlasts the step, behind a collective on another stream and work from before.
  EXPECT_EQ(
      path(step().Kernel("old", 0, 30, 8).Launch(5, "nccl", 30, 120, 8).Launch(7, "k", 121, 130)),
      "backlog 30, comm 90, compute 9, kernel_gap 1");
}

TEST(TracePath, NamesTheHostsLayersBeforeTheirWrappers) {
  TraceText trace;
  trace.Step(1, 0, 100)
      .Op("CompiledFunction", 10, 60)
      .Op("aten::linear", 20, 40)
      .Op("aten::mm", 21, 39);
  EXPECT_EQ(Sums(trace.str(), "path_time", "name"),
            "(between operators) 50, CompiledFunction 30, aten::linear 20");
}

TEST(TracePath, SeesWaitsThatAreNoCalls) {
  const auto host_time = [](const TraceText& trace) {
    return Sums(trace.str(), "path_time", "", "--where cause=host");
  };
  const auto busy = [] { return TraceText().Step(1, 0, 3000).Launch(10, "k", 11, 2000); };
  EXPECT_EQ(host_time(busy().Launch(2010, "k", 2011, 2020)), "1011");           // It polls.
  EXPECT_EQ(host_time(busy().Call(20, 2005).Kernel("k", 2005, 2020)), "1011");  // A full queue.
  EXPECT_EQ(host_time(busy().Launch(2500, "k", 2501, 2510)), "3000");           // It is just slow.
}

TEST(TracePath, AddsUpToItsLengthForAnyTrace) {
  std::mt19937 random(5);
  for (int round = 0; round < 25; ++round) {
    TraceText trace;
    trace.Step(1, 0, 200);
    std::array<int, 2> free = {0, 0};
    for (int time = 0; (time += static_cast<int>(random() % 25)) < 200;) {
      const unsigned stream = random() % 2;
      const int start = std::max(free[stream], time) + static_cast<int>(random() % 3 * 8);
      free[stream] = start + static_cast<int>(random() % 3 * 15);
      trace.Call(time, time)
          .Kernel(stream == 0 ? "k" : "nccl", start, free[stream], static_cast<int>(stream));
      if (random() % 4 == 0)
        trace.Host("cuda_runtime", "cudaStreamSynchronize", time, free[stream]);
    }
    const int length = std::max({200, free[0], free[1]});
    EXPECT_EQ(Sums(trace.str(), "path_time,bound_time", ""), fmt::format("{0}, {0}", length))
        << trace.str();
  }
}

TEST(TraceVerdict, OpensTheReport) {
  const auto step = [] { return TraceText().Step(1, 0, 100); };
  const std::vector<std::pair<TraceText, std::string>> cases = {
      {step().Launch(10, "k", 15, 25), "the host: the device idles while the host works for 90.0%"},
      {step().Launch(1, "k", 2, 98), "the host and the device alike"},
      {step().Range("enumerate(DataLoader)#next", 0, 70).Launch(80, "k", 85, 90),
       "the dataloader: waiting for it takes 70.0% of the critical path, 70 us of 100 us"},
      {step().Launch(1, "k", 2, 3).Host("cuda_runtime", "cudaMemcpy", 10, 90), "blocking calls"},
      {step().Launch(1, "nccl", 2, 200), "communication: it takes 99.0%"},
      {step().Launch(1, "k", 2, 200), "compute: kernels take 99.0%"},
      {TraceText().Kernel("k", 0, 1).Kernel("k", 9, 10), "the gaps between kernels"}};
  for (const auto& [trace, verdict] : cases)
    EXPECT_EQ(ReportOn(trace.str(), "").Findings().at(0).substr(0, 9 + verdict.size()),
              "Bound by " + verdict);
}

TEST(TraceCollectives, BandwidthBySize) {
  const auto sized = [](std::string_view name) {
    return fmt::format(R"("Collective name":"{}","In msg nelems":250,"Out msg nelems":1000,)"
                       R"("dtype":"BFloat16","Group size":4)",
                       name);
  };
  TraceText trace;
  trace.Kernel("nccl", 0, 2, 7, sized("allreduce"))
      .Kernel("nccl", 2, 4, 7, sized("_allgather_base"));
  trace.Kernel("nccl", 4, 6, 7, sized("broadcast")).Kernel("nccl", 6, 9);
  trace.Host("user_annotation", "nccl:all_to_all", 7, 9,
             R"("Input Dims":[[5]],"Input type":["float"])");
  const std::string text = trace.Launch(8, "nccl", 10, 11).str();
  EXPECT_EQ(Sums(text, "bus_bandwidth", "collective", "--unit GB/s --where size=2000"),
            "_allgather_base 750000000, allreduce 1500000000, broadcast 1000000000");
  EXPECT_EQ(Sums(text, "collective_time", "size"), "- 3, 20 1, 2000 6");
}

class TraceRanks : public testing::Test {
 protected:
  /// Rank 2 comes last, and so its kernel is far shorter than the others'.
  void SetUp() override {
    for (const int rank : {0, 1, 2}) Write(rank, rank == 2 ? 9000 : 1000 + 1000 * rank);
  }
  static void Write(int rank, int start, int clock_error = 0, bool extra = false) {
    TraceText trace;
    trace.Step(1, 0, 10'000).Launch(1, "nccl", start + clock_error, 9002 + clock_error);
    if (extra) trace.Launch(3, "nccl", 9500, 9600);
    runs_test::WriteFile(fmt::format("in/{}.json", rank), trace.str(rank));
  }
  static Report Ask(const std::string& options) { return Summarize(runs_test::RequestOf(options)); }
  static std::string ByRank(const std::string& options) { return SumsOf(Ask(options), "rank"); }

 private:
  runs_test::ScratchFolder folder_;
};

TEST_F(TraceRanks, WaitingIsToldFromTransferBeforeAnyFilter) {
  EXPECT_EQ(ByRank("in -m comm_wait"), "0 8000, 1 7000, 2 0");
  EXPECT_EQ(ByRank("in -m comm_transfer,arrival_delay,kept_waiting --where rank=2"),
            "2 2, 2 8000, 2 7500");
  const std::string report = Ask("in").Render();
  EXPECT_NE(report.find("up to 1 batch\n"), std::string::npos) << report;
}

TEST_F(TraceRanks, TheVerdictNamesALateRank) {
  for (const int rank : {0, 1, 2}) {
    TraceText trace;
    trace.Step(1, 0, 10).Launch(1, "nccl", rank == 1 ? 900 : 2, 1000);
    runs_test::WriteFile(fmt::format("in/{}.json", rank), trace.str(rank));
  }
  const std::string verdict = Ask("in").Findings().at(0);
  EXPECT_TRUE(verdict.starts_with("Bound by a late rank")) << verdict;
  EXPECT_NE(verdict.find("for rank 1, which costs the others 898 us"), std::string::npos)
      << verdict;
}

TEST_F(TraceRanks, ClocksThatDisagreeGiveAnEstimate) {
  Write(2, 9000, 3000);
  EXPECT_EQ(SumsOf(Ask("in -m comm_wait"), "basis"), "estimated 8000, estimated 7000, estimated 0");
}

TEST_F(TraceRanks, KernelsThatEndFarApartAreNotMatched) {
  Write(2, 9000, 6000);
  EXPECT_EQ(ByRank("in -m comm_unmatched,comm_wait"), "0 8002, 1 7002, 2 2");
}

TEST_F(TraceRanks, CountsThatDifferAreNotMatched) {
  Write(2, 9000, 0, true);
  EXPECT_EQ(ByRank("in -m comm_unmatched,comm_wait"), "0 8002, 1 7002, 2 102");
}

TEST_F(TraceRanks, ARepeatedTraceCountsOnce) {
  std::filesystem::copy("in/1.json", "in/1.json.copy");
  EXPECT_EQ(ByRank("in -m arrived_last"), "0 0, 1 0, 2 1");
  EXPECT_EQ(Ask("in -m arrived_last").Diagnostics().size(), 1U);
}

TEST_F(TraceRanks, ShardsAndSummariesGiveWhatOneProcessGives) {
  const auto save = [](const std::string& options, const std::string& file) {
    runs_test::WriteFile(file, Ask(options + " -m comm_wait,arrived_last --save x").Save());
  };
  const std::string whole = ByRank("in -m comm_wait,arrived_last");
  for (const char* shard : {"0", "1"})
    save(fmt::format("in --shard {}/2", shard), fmt::format("shards/{}", shard));
  EXPECT_EQ(ByRank("shards"), whole);
  save("in/0.json in/1.json", "parts/a");
  save("in/2.json", "parts/b");
  EXPECT_EQ(ByRank("parts"), whole);
  save("parts", "all");
  EXPECT_EQ(ByRank("all"), whole);
}

TEST(TraceMemory, ThePeakAndItsOperators) {
  const auto allocation = [](int time, int bytes, std::string_view totals) {
    return fmt::format(R"({{"ph":"i","name":"[memory]","pid":9,"tid":1,"ts":{},"args":{{)"
                       R"("Device Type":1,"Device Id":0,"Bytes":{}{}}}}})",
                       time, bytes, totals);
  };
  TraceText trace;
  trace.Op("aten::linear", 0, 9).Op("aten::empty", 4, 6);
  TraceText old = trace;
  trace.Raw(allocation(8, -30, R"(,"Total Allocated":110)"))
      .Raw(allocation(5, 30, R"(,"Total Allocated":140)"));
  trace.Raw(allocation(1, 10, R"(,"Total Allocated":110)"));
  EXPECT_EQ(Sums(trace.str(), "memory_peak", "name"), "aten::linear > aten::empty 140");
  EXPECT_EQ(Sums(trace.str(), "memory_growth,allocations,largest_allocation", ""), "40, 2, 30");
  old.Raw(allocation(1, 10, "")).Raw(allocation(2, -4, "")).Raw(allocation(3, 5, ""));
  EXPECT_EQ(Sums(old.str(), "memory_growth,memory_peak", ""), "11");
}

TEST(TraceCounters, AFusedMultiplyAddCountsTwice) {
  TraceText trace;
  trace.Op("aten::mm", 0, 9)
      .Call(1, 2)
      .Host("cuda_profiler_range", "k", 0, 9,
            R"("smsp__sass_thread_inst_executed_op_ffma_pred_on.sum":10,"dram__bytes.sum":7,)"
            R"("smsp__sass_thread_inst_executed_op_dadd_pred_on.sum":1)");
  EXPECT_EQ(Sums(trace.str(), "counted_flop", "layer"), "aten::mm 21");
}

TEST(TraceSections, SayWhichOptionRecordsTheirData) {
  const std::string text = TraceText().Op("aten::mm", 0, 9).str();
  for (const auto& [section, option] : {std::pair("modules", "with_stack=True"),
                                        {"shapes", "record_shapes=True"},
                                        {"memory-peak", "profile_memory=True"},
                                        {"collectives", "ProfilerActivity.CUDA"},
                                        {"counters", "profiler_metrics"}}) {
    const std::string options = std::string("--section ") + section;
    EXPECT_NE(runs_test::RefusalOf([&] { return ReportOn(text, options); }).find(option),
              std::string::npos)
        << section;
  }
}

TEST(FoldedStacks, HaveOneLineForEachStack) {
  TraceText trace;
  trace.Range("part 2", 0, 10).Op("a;b\\n", 1, 6).Launch(2, "k", 4, 7);
  Style style;
  style.format = Format::kFolded;
  EXPECT_EQ(ReportOn(trace.str(), "-f folded").Render(style),
            "device;device=0;part 2;a:b ;k 3000\n"
            "host;part_2 5000\nhost;part 2;a:b_ 4000\nhost;part 2;a:b ;cudaLaunchKernel 1000\n");
}

TEST(ShortNames, StayDistinct) {
  const auto kernel = [](std::string_view function, std::string_view arguments) {
    return fmt::format("void {}<{}>(int, at::TensorIteratorBase&, std::array<char*, 3ul>)",
                       function, arguments);
  };
  const std::string elementwise = "at::native::vectorized_elementwise_kernel";
  EXPECT_EQ(
      ShortenedApart({"short", kernel("cutlass::Kernel2", "cutlass_80_gemm"),
                      kernel(elementwise,
                             "4, at::native::BinaryFunctor<float, at::native::MulFunctor<float> >"),
                      kernel("ns::norm", "float, 8"), kernel("ns::norm", "float, 16"),
                      kernel("ns::norm", "half, 8"), kernel("ns::norm", "half, 8")},
                     50),
      (Lines{"short", "cutlass::Kernel2<cutlass_80_gemm>",
             "vectorized_elementwise_kernel<MulFunctor>", "ns::norm<>() [float 8]",
             "ns::norm<>() [float 16]", "ns::norm<>() [half]", "ns::norm<>() [half]"}));
}

}  // namespace
}  // namespace batchtime::trace_test
