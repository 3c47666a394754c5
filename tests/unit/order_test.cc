// Properties: what a report says does not depend on the order of independent lines, on threads, or
// on whether it is made from a log, its summary or its extract.

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "batchtime/arguments.h"
#include "batchtime/batchtime.h"
#include "input/file_source.h"
#include "unit/engine.h"

namespace batchtime::engine_test::order {
namespace {

std::string Joined(const Lines& lines) {
  std::string text;
  for (const std::string& line : lines) text += line + "\n";
  return text;
}

TEST(Order, OfACsvsRowsChangesNothing) {
  std::mt19937 random(1);
  for (int round = 0; round < 4; ++round) {
    Lines rows;
    for (int row = 0; row < 120; ++row) {
      const auto maybe = [&](unsigned limit) {
        return random() % 10 == 0 ? "" : std::to_string(random() % limit);
      };
      const std::string epoch = maybe(2);
      const std::string batch = maybe(8);
      const char* phase = random() % 3 == 0 ? "val" : "train";
      rows.push_back(
          fmt::format("{},{},{},{},{}", phase, epoch, batch, "ab"[row % 2], random() % 1000));
    }
    for (const char* options :
         {"--stats sum,per_batch,median --by op", "--skip 3 --stats sum,per_batch",
          "--by epoch -b 2..4", "--save -"}) {
      const auto ask = [&](const Engine& engine) {
        return Ask(
            {"phase,epoch,batch,op,t_s\n" + Joined(rows), fmt::format("-p csv -m t {}", options)},
            engine);
      };
      const Answer wanted = ask({1 << 18, 1, false});
      std::ranges::shuffle(rows, random);
      const Answer got = ask({200, 2, false});
      ASSERT_EQ(got.table, wanted.table) << options;
      const auto timelines = [](const Answer& answer) {
        return answer.summary.substr(answer.summary.rfind("\"timelines\""));
      };
      ASSERT_EQ(timelines(got), timelines(wanted)) << options;
    }
  }
}

constexpr const char* kLoop = R"(
name = "loop"
[[rule]]
match = '(?P<run>[AB]) epoch %{int:epoch} step %{int:batch} avg=%{s:step_time}'
mean = { over = "start" }
set = { _step = "step_time" }
[[rule]]
match = '(?P<run>[AB]) (?P<layer>\w+) took %{s:layer_time}'
samples = [{ metric = "timer_time", value = "layer_time + _step" }]
)";

/// With epochs, a restart, and a last batch that is cut short.
Lines StreamOf(const std::string& prefix, std::mt19937& random) {
  Lines lines;
  for (const int epoch : {0, 1, 0}) {
    for (unsigned step = 5, last = 15 + random() % 15; step <= last; step += 5) {
      lines.push_back(
          fmt::format("{} epoch {} step {} avg=1.{:03}", prefix, epoch, step, random() % 50));
      for (const char* layer : {"conv", "fc"})
        lines.push_back(fmt::format("{} {} took 0.{}", prefix, layer, random() % 900));
    }
  }
  lines.pop_back();
  return lines;
}

TEST(Order, InterleavingRanksAndRunsEqualsJoiningThem) {
  std::mt19937 random(2);
  for (int round = 0; round < 4; ++round) {
    std::vector<Lines> streams;
    std::vector<std::size_t> turns;
    std::string joined;
    for (const char* prefix : {"[0] A", "[0] B", "[1] A"}) {
      joined += Joined(streams.emplace_back(StreamOf(prefix, random)));
      turns.insert(turns.end(), streams.back().size(), streams.size() - 1);
    }
    std::ranges::shuffle(turns, random);
    std::string interleaved;
    std::vector<std::size_t> next(streams.size());
    for (const std::size_t stream : turns) interleaved += streams[stream][next[stream]++] + "\n";

    for (const char* options : {"--by layer --stats sum,per_batch,max", "--skip 7 --by epoch",
                                "--by batch --where layer!=fc"}) {
      const Answer wanted = Ask({joined, options, kLoop});
      ASSERT_EQ(wanted.warnings, Lines{"cut_batch"});
      ASSERT_EQ(Ask({interleaved, options, kLoop}, {150, 3, false}).table, wanted.table) << options;
    }
    ASSERT_EQ(Ask({interleaved, "--by layer --save -", kLoop}, {150, 3, false}).summary,
              Ask({interleaved, "--by layer --save -", kLoop}).summary);
  }
}

TEST(Order, ManyGroupsAddUpAlikeOnAnyThreads) {
  std::string log;
  for (int line = 0; line < 50'000; ++line) log += fmt::format("id={} t=1\n", line * 7919 % 45'000);
  const Question question{log, R"(-e 'id=(?P<id>\w+) t=%{s:t}' --by id --across id=max)"};
  EXPECT_EQ(Ask(question, {20'000, 2, false}).Cells("sum"), Lines{"2"});
}

TEST(Order, ALogEqualsItsSummaryAndItsExtract) {
  const auto report = [](const std::string& text, const std::string& options) {
    Arguments arguments = ParseArguments(options + " -f tsv");
    arguments.request.text = text;
    return Answer{Summarize(arguments.request).Render(arguments.style)};
  };
  for (const auto& [name, metric] : {std::pair{"imagenet.log", "step_time"},
                                     {"metric-logger.log", "data_time"},
                                     {"torchrun-2-ranks.log", "step_time"},
                                     {"hyperfine.json", "wall_time"},
                                     {"google-benchmark.json", "real_time"}}) {
    const std::string log =
        ReadTextFile(fmt::format("{}/sample_logs/{}", BATCHTIME_ROOT, name), 1 << 24);
    Request request;
    request.text = log;
    std::string extract;
    Extract(request, {.format = Format::kCsv}, [&](std::string_view rows) { extract += rows; });

    for (const char* selection : {"", "--skip 1", "--by batch"}) {
      SCOPED_TRACE(fmt::format("{} {}", name, selection));
      const std::string options =
          fmt::format("-m {} --stats sum,count,per_batch {}", metric, selection);
      const Answer wanted = report(log, options);
      const char* columns = "source rank run sum count per_batch basis";
      EXPECT_EQ(report(extract, options).Cells(columns), wanted.Cells(columns));
      request = ParseArguments(options + " --save -").request;
      request.text = log;
      EXPECT_EQ(report(Summarize(request).Save(), options).table, wanted.table);
    }
  }
}

}  // namespace
}  // namespace batchtime::engine_test::order
