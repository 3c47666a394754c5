#include <sqlite3.h>

#include <random>

#include "input/file_source.h"
#include "trace/slice_log.h"
#include "unit/trace_text.h"

namespace batchtime::trace_test {
namespace {

TEST(SliceLog, GivesBackWhatItTookInTheOrderOfNesting) {
  std::mt19937 random(1);
  std::vector<trace::HostSlice> slices;
  trace::SliceLog log;
  for (std::uint32_t type = 0; type < 20'000; ++type) {
    const std::int64_t start =
        (static_cast<std::int64_t>(random() % 3000) - 1000) * (type % 9 == 0 ? 1LL << 45 : 1);
    slices.push_back({start, start + static_cast<std::int64_t>(random() % 3), type, type % 3,
                      type % 2 == 0 ? trace::kNoIndex : static_cast<std::uint32_t>(random())});
    log.Add(slices.back());
  }
  log.Close();
  std::ranges::stable_sort(slices, {},
                           [](const auto& slice) { return std::pair(slice.start, -slice.end); });
  std::vector<trace::HostSlice> read;
  log.ForEach([&](const trace::HostSlice& slice) { read.push_back(slice); });
  EXPECT_TRUE(read == slices);
}

TEST(ChromeTraces, UnknownCategoriesReportBySelfTime) {
  TraceText trace;
  trace.Host("FEE", "main", 0, 10)
      .Host("FEE", "fib", 1, 8)
      .Host("FEE", "fib", 2, 5)
      .Host("", "loss", 8, 9);
  trace.OnThread(2).Host("", "Total main", 0, 10, R"("count":1,"avg ms":0)");
  EXPECT_EQ(Sums(trace.str(), "self_time", "name"), "fib 7, loss 1, main 2");
  EXPECT_EQ(Sums(trace.str(), "timer_time", "name"), "fib 7, loss 1, main 10");
  EXPECT_EQ(SumsOf(ReportOn(trace.str(), ""), "section,name"),
            "self-times fib 7, self-times main 2, self-times loss 1");
  EXPECT_EQ(ReportOn(trace.str(), "").Warnings(), Lines());
}

TEST(ChromeTraces, KinetosRarerCategoriesAreKnown) {
  TraceText trace;
  for (const char* category :
       {"cuda_event", "xpu_sync", "hpu_op", "privateuse1_runtime", "collective_comm"})
    trace.Host(category, "x", 0, 1);
  trace.Host("collective_comm", "exchange", 0, 4, R"("stream":3)");
  EXPECT_EQ(ReportOn(trace.str(), "").Warnings(), Lines());
  EXPECT_EQ(Sums(trace.str(), "comm_time", ""), "4");
  EXPECT_EQ(ReportOn(trace.Host("brand_new", "x", 0, 1).str(), "").Warnings().size(), 1U);
}

TEST(ChromeTraces, LookAlikesAreNamed) {
  for (const auto& file :
       {std::pair(R"({"schema": "1.0.1", "nodes": [{"id": 2}]})", "execution trace"),
        {"[[1700000000, 1, 512, 7]]", "memory timeline"}}) {
    const std::string refusal = runs_test::RefusalOf([&] { return ReportOn(file.first, ""); });
    EXPECT_TRUE(refusal.starts_with("3 ") && refusal.find(file.second) != std::string::npos)
        << refusal;
  }
}

TEST(ChromeTraces, AsynchronousEventsPairByIdAndName) {
  const auto end = [](char phase, std::string_view name, int id, int time) {
    return fmt::format(
        R"({{"ph":"{}","cat":"io","name":"{}","id":"0x{}","pid":1,"tid":{},"ts":{}}})", phase, name,
        id, time, time);
  };
  TraceText trace;
  trace.Raw(end('b', "fetch", 1, 0)).Raw(end('S', "fetch", 2, 5)).Raw(end('b', "parse", 1, 6));
  trace.Raw(end('e', "parse", 1, 8)).Raw(end('e', "fetch", 1, 10)).Raw(end('F', "fetch", 2, 25));
  EXPECT_EQ(Sums(trace.str(), "self_time", "name"), "fetch 28, parse 2");
}

/// Lanes are named after their events, as the format allows.
std::string TraceOfLanes(const std::vector<std::array<std::string_view, 3>>& lanes) {
  TraceText trace;
  int pid = 0;
  for (const auto& [process, thread, events] : lanes) {
    ++pid;
    for (const std::string_view event : Split(events, "\n"))
      trace.Raw(fmt::format(R"({{"ph":"X","pid":{},"tid":1,{}}})", pid, event));
    for (const auto& [key, name] : {std::pair("process", process), {"thread", thread}})
      trace.Raw(
          fmt::format(R"({{"ph":"M","pid":{},"tid":1,"name":"{}_name","args":{{"name":"{}"}}}})",
                      pid, key, name));
  }
  return trace.str();
}

TEST(ChromeTraces, TensorFlowAndJaxGetDevicesAndKinds) {
  constexpr std::string_view kProduct =
      R"("name":"MatMul","ts":0,"dur":5,"args":{"op":"MatMul","name":"gradients/a/MatMul"})";
  const std::string tensorflow =
      TraceOfLanes({{"/job:localhost/replica:0/task:0/gpu:1 Compute", "", kProduct},
                    {"/gpu:1/stream:all Compute", "", kProduct},
                    {"/gpu:1/stream:12 Compute", "", kProduct},
                    {"/gpu:1/stream:13 Compute", "", R"("name":"MEMCPYHtoD","ts":9,"dur":2)"}});
  EXPECT_EQ(Sums(tensorflow, "layer_time", "device,kind,pass"),
            "1 copy - 2, 1 fc bwd 5, - fc bwd 5");

  EXPECT_EQ(Sums(TraceOfLanes({{"GPU3", "", R"("name":"k","ts":"1","dur":"2")"}}), "device_busy",
                 "device"),
            "3 2");

  const std::string jax = TraceOfLanes(
      {{"/host:CPU", "python", R"("name":"train","ts":0,"dur":50,"args":{"step_num":"4"})"},
       {"/device:GPU:0", "Stream #13(Compute)", R"("name":"gemm_fusion_dot","ts":1,"dur":7)"},
       {"/device:GPU:0", "XLA Ops", R"("name":"dot.1","ts":1,"dur":7)"},
       {"/device:TPU:2", "XLA Modules", R"("name":"jit_step","ts":0,"dur":40)"},
       {"/device:TPU:2", "XLA Ops",
        R"("name":"while.1","ts":0,"dur":30)"
        "\n"
        R"("name":"fusion.2","ts":1,"dur":9,"args":{"hlo_category":"convolution fusion"})"
        "\n"
        R"("name":"all-reduce.3","ts":10,"dur":4)"}});
  EXPECT_EQ(Sums(jax, "kernel_time", "device,kind", "-b 4"), "0 fc 7, 2 comm 4, 2 conv 9");
}

constexpr std::string_view kRocprofText = R"({"rocprofiler-sdk-tool":[{
"buffer_records":{
 "kernel_dispatch":[{"correlation_id":{"internal":2},"start_timestamp":5000,"end_timestamp":8000,
  "dispatch_info":{"agent_id":{"handle":71},"queue_id":{"handle":1},"kernel_id":4}}],
 "hip_api":[{"kind":1,"operation":1,"thread_id":9,"correlation_id":{"internal":2},
  "start_timestamp":2000,"end_timestamp":3000}],
 "marker_api":[{"kind":0,"operation":0,"thread_id":9,"correlation_id":{"internal":1},
  "start_timestamp":1000,"end_timestamp":9000}],
 "memory_copy":[{"correlation_id":{"internal":3},"start_timestamp":0,"end_timestamp":1000,
  "src_agent_id":{"handle":60},"dst_agent_id":{"handle":71},"bytes":512}]},
"agents":[{"id":{"handle":60},"type":1},{"id":{"handle":70},"type":2},{"id":{"handle":71},"type":2}],
"strings":{"marker_api":[{"key":1,"value":"forward"}],
 "buffer_records":[{"kind":"NONE","operations":[]},{"operations":["hipFree","hipLaunchKernel"]}]},
"kernel_symbols":[{"kernel_id":4,"kernel_name":"_Z4gemmv.kd","formatted_kernel_name":"gemm<1>"}]
}]})";

TEST(RocprofFiles, GiveTheSameEvents) {
  const std::string text(kRocprofText);
  EXPECT_EQ(Sums(text, "kernel_time", "device,name"), "1 Memcpy HtoD 1, 1 gemm<1> 3");
  EXPECT_EQ(Sums(text, "launch_delay", "call"), "hipLaunchKernel 2");
  EXPECT_EQ(Sums(text, "range_time", "name,side"), "forward device 3, forward host 8");
  EXPECT_EQ(Sums(text, "copy_bytes", "direction"), "HtoD 512");
  EXPECT_EQ(ReportOn(text, "").Warnings(), Lines());
}

TEST(RocprofFiles, ACutIsPartialAndOtherDamageIsRefused) {
  std::string text(kRocprofText);
  EXPECT_EQ(ReportOn(text.substr(0, text.find("memory_copy") + 40), "").Warnings().size(), 1U);
  text.replace(text.find("5000"), 4, "5 x");
  EXPECT_TRUE(runs_test::RefusalOf([&] {
                return ReportOn(text, "");
              }).starts_with("2 text: damaged record"));
}

class NsightDatabases : public testing::Test {
 protected:
  /// Two processes with equal correlations. The second has the lower device.
  void SetUp() override {
    Execute(R"(
      CREATE TABLE StringIds (id, value);
      INSERT INTO StringIds VALUES (1, 'gemm'), (2, 'cudaLaunchKernel_v7000'), (3, 'step 5');
      CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL
        (start, end, deviceId, streamId, correlationId, globalPid, demangledName);
      INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES
        (5000, 8000, 1, 7, 1, 1 << 24, 1), (6000, 7000, 0, 7, 1, 2 << 24, 1);
      CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY
        (start, end, deviceId, streamId, correlationId, globalPid, bytes, copyKind);
      INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (8000, 9000, 1, 7, 2, 1 << 24, 64, 2);
      CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, globalTid, correlationId, nameId);
      INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES
        (2000, 3000, (1 << 24) + 4, 1, 2), (1000, 2000, (2 << 24) + 4, 1, 2);
      CREATE TABLE NVTX_EVENTS (start, end, eventType, text, textId, globalTid);
      INSERT INTO NVTX_EVENTS VALUES (0, 9000, 59, NULL, 3, (1 << 24) + 4),
        (1000, 4000, 59, 'aten::mm, seq = 0, op_id = 8, sizes = [[2, 3], [3, 4]]', NULL, (1 << 24) + 4),
        (1000, NULL, 34, 'a mark', NULL, (1 << 24) + 4);)");
  }
  static void Execute(const char* statements, const char* file = "run.sqlite") {
    sqlite3* database = nullptr;
    ASSERT_EQ(sqlite3_open(file, &database), SQLITE_OK);
    sqlite3_exec(database, "PRAGMA synchronous = OFF", nullptr, nullptr, nullptr);
    EXPECT_EQ(sqlite3_exec(database, statements, nullptr, nullptr, nullptr), SQLITE_OK);
    sqlite3_close(database);
  }
  static std::string Bytes() { return ReadTextFile("run.sqlite", 1 << 20); }
  static Report Ask(const std::string& options) { return Summarize(runs_test::RequestOf(options)); }
  static std::string RefusalOf(const std::string& options) {
    return runs_test::RefusalOf([&] { return Ask(options); });
  }

 private:
  runs_test::ScratchFolder folder_;
};

TEST_F(NsightDatabases, EachProcessIsARank) {
  EXPECT_EQ(SumsOf(Ask("run.sqlite -m launch_delay --by call"), "rank,device,call"),
            "0 0 cudaLaunchKernel 4, 1 1 cudaLaunchKernel 2");
  EXPECT_EQ(Sums(Bytes(), "flop", "batch,name,shape"), "5 aten::mm M=2 N=4 K=3 48");
  EXPECT_EQ(Sums(Bytes(), "copy_bytes", "direction"), "DtoH 64");
}

TEST_F(NsightDatabases, AWholeGraphIsDeviceWork) {
  Execute(
      "CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE AS SELECT 9000 start, 15000 end, 1 deviceId, 7 "
      "streamId, 1 << 24 globalPid, 3 graphId");
  EXPECT_EQ(Sums(Bytes(), "kernel_time", "name", "--where name~graph"), "CUDA graph 3 6");
}

TEST_F(NsightDatabases, OneWithAWriteAheadLogOpensToo) {
  Execute("PRAGMA journal_mode = WAL");
  EXPECT_EQ(SumsOf(Ask("run.sqlite -m copy_time"), ""), "1");
  EXPECT_EQ(Sums(Bytes(), "copy_time", ""), "1");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator("."), {}), 1);
}

TEST_F(NsightDatabases, DamageIsRefusedAndOtherDatabasesAreSkipped) {
  Execute("CREATE TABLE notes (text)", "other.sqlite");
  EXPECT_EQ(SumsOf(Ask(". -m copy_time"), ""), "1");
  EXPECT_NE(RefusalOf("other.sqlite").find("has no kernels"), std::string::npos);
  const std::string damaged = "2 run.sqlite: damaged SQLite database: ";
  std::filesystem::resize_file("run.sqlite", Bytes().size() - 10);
  EXPECT_TRUE(RefusalOf("run.sqlite").starts_with(damaged + "it is cut off"));
  std::filesystem::resize_file("run.sqlite", 8192);
  EXPECT_TRUE(RefusalOf("run.sqlite").starts_with(damaged + "database disk image is malformed"));
}

TEST_F(NsightDatabases, APathIsNoUri) {
  std::filesystem::rename("run.sqlite", "a?b#%41");
  EXPECT_EQ(SumsOf(Ask("a?b#%41 -m copy_time"), ""), "1");
}

TEST_F(NsightDatabases, FilesThatCannotBeReadSayWhy) {
  using namespace std::string_literals;
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"NVIDIA Tegra Profiler Report 1.\n\0\1"s, "nsys export"},
      {"NVR\0\1"s, "ncu --import"},
      {"", "it is empty"},
  };
  for (const auto& [bytes, hint] : cases) {
    runs_test::WriteFile("file", bytes);
    EXPECT_NE(RefusalOf("file").find(hint), std::string::npos) << hint;
  }
}

}  // namespace
}  // namespace batchtime::trace_test
