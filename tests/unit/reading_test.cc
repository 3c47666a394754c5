#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "batchtime/batchtime.h"
#include "extract/compile/rule_book.h"
#include "input/file_source.h"
#include "parser/catalogue.h"
#include "pattern/digit_reach.h"
#include "pattern/field_expression.h"
#include "unit/support.h"

namespace batchtime {
namespace {

constexpr Engine kReference{1 << 20, 1, true};

std::string SampleText(std::string_view name) {
  return ReadTextFile(fmt::format("{}/{}", BATCHTIME_ROOT, name), 1 << 24);
}

/// Loops of lines with changing digits, among noise, prefixes, colour and odd line ends.
std::string MessyLog(std::mt19937& random, int batches) {
  const auto pick = [&](std::initializer_list<std::string_view> choices) {
    return choices.begin()[random() % choices.size()];
  };
  const std::string_view prefix = pick({"", "", "[0] ", "2027-01-01T05:00:00.1Z [rank12]:"});
  const std::string_view end = pick({"\n", "\n", "\r\n", "\r"});
  const unsigned noise = random() % 2 == 0 ? 1 : 12;
  std::string log;
  const auto say = [&](const std::string& line) {
    log += fmt::format("{}{}{}", random() % 40 == 0 ? "[1] " : prefix, line,
                       random() % 200 == 0 ? std::string_view("\0\0\n", 3) : end);
    for (unsigned i = random() % noise; i > 0; --i)
      log += fmt::format("cache {:x} at /data/{}{}", random(), random() % 1000, end);
  };
  const auto time = [&] {
    return fmt::format(
        "{}.{}{}", random() % 12, random() % 100'000,
        random() % 10 == 0 ? pick({"e-2", "123456789012345", "00000000000000000007"}) : "");
  };
  for (int batch = 0; batch < batches; ++batch) {
    if (batch % 50 == 0) say(fmt::format("TRAIN mode, epoch {}, training batches 50", batch / 50));
    if (batch % 3 == 0) say(fmt::format("Executing batch number {}", batch % 50));
    for (int layer = 0; layer < 14; ++layer) {
      if (layer % 3 == 0)
        say(fmt::format("XSMM-CONV-FP mb28ic{} time = {} ms, GFLOPS = 1.5", layer, time()));
      say(fmt::format("Node {}{} (task {}) time = {}{} ms", layer % 2 == 0 ? "conv" : "bn", layer,
                      layer % 4, random() % 60 == 0 ? pick({"\x1B[1m", "-", "x"}) : "", time()));
    }
    say(fmt::format("global sgd time: {} ms", time()));
    if (batch > batches / 2)
      say(fmt::format("dnnl_verbose,exec,cpu,reorder,jit,undef,src,,,{}x3,{}", batch % 4, time()));
  }
  return log;
}

TEST(FastPath, GivesWhatPlainRe2GivesForAnyThreadsAndChunks) {
  std::mt19937 random(3);
  ShortCutCounts counts;
  const std::vector<std::vector<std::string>> patterns = {
      {},
      {},
      {R"(Node (?P<layer>\S+) .*= %{duration:t})", "number %{int:batch}"},
      {R"(conv1\d? \(task [02]\) time = %{ms:t})"},
      {R"((?i)TIME:? =? ?%{number:t}|,%{us:u}$)"}};
  for (std::size_t round = 0; round < 20; ++round) {
    Request request;
    request.text = MessyLog(random, 120);
    request.patterns = patterns[round % patterns.size()];
    if (round % patterns.size() == 1) request.metrics = {"layer_time"};
    if (round % 10 == 1) request.by = {"layer,pass"};
    const Extraction wanted = ExtractWith(request, kReference);
    ASSERT_GT(wanted.samples.size(), 100U) << wanted.error;
    for (const std::size_t chunk_size :
         {std::size_t{1} + random() % 300, std::size_t{17'000}, std::size_t{1} << 18}) {
      const unsigned threads = 1 + random() % 4;
      ASSERT_TRUE(ExtractWith(request, {chunk_size, threads, false, &counts}) == wanted)
          << "round " << round << ", chunks of " << chunk_size << ", " << threads << " threads";
    }
  }
  for (const auto* lines :
       {&counts.without_literal, &counts.by_shape, &counts.by_telling_digits, &counts.predicted})
    EXPECT_GT(*lines, 1000);
}

TEST(FastPath, GivesWhatPlainRe2GivesForClocksAndTimestamps) {
  std::mt19937 random(5);
  Request request;
  request.text.emplace();
  for (int line = 0; line < 4000; ++line) {
    *request.text += fmt::format(
        "2026-02-{} 23:{:02}:{:02},{:03} epoch {} loss {} [{}{}:{:02}{}]\n", 27 + line / 1500,
        line / 20 % 61, random() % 62, random() % 3 * 250, line / 300, random() % 1200,
        line % 3 == 0 ? "1:" : "", random() % 99, random() % 70, line % 7 == 0 ? ".25" : "");
  }
  request.patterns = {R"(%{timestamp:at} epoch %{int:epoch} .* \[%{duration:t}\])"};
  const Extraction wanted = ExtractWith(request, kReference);
  ASSERT_GT(wanted.samples.size(), 5000U) << wanted.error;
  ShortCutCounts counts;
  EXPECT_TRUE(ExtractWith(request, {17'000, 2, false, &counts}) == wanted);
  EXPECT_GT(counts.by_shape + counts.predicted, 3000);
}

TEST(FastPath, GivesWhatPlainRe2GivesWhereEachLineHasAnId) {
  std::mt19937_64 random(8);
  ShortCutCounts counts;
  Request request;
  request.text.emplace();
  for (int line = 0; line < 24'000; ++line) {
    // Now and then an ID is what a pattern looks for.
    const std::string id =
        line % 500 == 0 ? "00000000001took" : fmt::format("{:015x}", random() >> 4);
    *request.text += fmt::format("[{}] job {} {} of {:04x} {} took {}.5 ms\n", line % 2, id,
                                 line % 7 == 0 ? "7" : "x", random() % 65'536,
                                 line % 3 == 0 ? "load" : "save", random() % 200);
  }
  for (const char* pattern :
       {R"((?P<stage>\w+) took %{ms:t})", "took %{ms:t}", R"(of (?P<id>\w+) save took %{ms:t})"}) {
    request.patterns = {pattern};
    const Extraction wanted = ExtractWith(request, kReference);
    ASSERT_GT(wanted.samples.size(), 10'000U) << wanted.error;
    ASSERT_TRUE(ExtractWith(request, {17'000, 1, false, &counts}) == wanted) << pattern;
  }
  EXPECT_GT(counts.with_ids_blanked, 1000);
}

TEST(FastPath, GivesWhatPlainRe2GivesForFloatsPrintedInFull) {
  std::mt19937_64 random(9);
  const auto number = [&] {
    const std::string digits = fmt::format("{:019}{:019}", random(), random());
    const std::size_t size = random() % 30 == 0 ? 8 + random() % 28 : 14 + random() % 5;
    return fmt::format("{}.{}{}", random() % 11, digits.substr(2, size),
                       random() % 40 == 0 ? "e-05" : "");
  };
  Request request;
  request.text.emplace();
  for (int line = 0; line < 3000; ++line) {
    *request.text += fmt::format("[{}] step {} lr {} on node{} loss {} wait {} ms took {} s{}",
                                 line % 2, line / 2, number(), line % 3, number(), number(),
                                 number(), line % 5 == 0 ? "\r\n" : "\n");
  }
  struct Case {
    const char* pattern;
    bool is_cut;
  };
  for (const auto [pattern, is_cut] : std::initializer_list<Case>{
           {R"(step %{int:batch} .* on (?P<host>\w+) .*wait %{ms:w} ms took %{duration:t})", true},
           {R"(lr (?P<rate>\S+) .* took %{s:t})", false},
           {R"(loss \d+\.\d{15} .* took %{s:t})", false},
           {R"(loss \d+\.(?:\d\d)+ .* took %{s:t})", false},
           {R"(wait \d+\.\d\d(?P<rest>\d).* took %{s:t})", false}}) {
    ShortCutCounts counts;
    request.patterns = {pattern};
    const Extraction wanted = ExtractWith(request, kReference);
    ASSERT_GT(wanted.samples.size(), 100U) << wanted.error;
    ASSERT_TRUE(ExtractWith(request, {17'000, 1, false, &counts}) == wanted) << pattern;
    EXPECT_EQ(counts.with_fractions_cut > 1000, is_cut) << pattern;
  }
}

TEST(FastPath, KnowsWhichExpressionsCountLongRunsOfDigits) {
  for (const char* counts : {R"(\d{10})", R"(\d{5}x?\w{5})", R"((?:\d\d)+)", R"((?:\d+,?)*)",
                             R"(a|.{3,12})", R"((?:\d{5}|a){2})", R"(\Q1\E)"})
    EXPECT_TRUE(CountsLongRuns(counts)) << counts;
  for (const char* does_not : {R"(\d{9})", R"(\d{5}x\w{5})", R"(.*\d+\S*)", R"(\d+(?:,\d{3})*)",
                               R"(\d{9}|.{9})", R"([a-z]{20})"})
    EXPECT_FALSE(CountsLongRuns(does_not)) << does_not;
  for (const FieldType type :
       {FieldType::kNumber, FieldType::kInteger, FieldType::kDuration, FieldType::kTimestamp})
    EXPECT_FALSE(CountsLongRuns(FieldExpression(type, true)));
}

TEST(FastPath, ReadsClocksAsPlainRe2Does) {
  std::mt19937 random(5);
  Request request{.text = "", .patterns = {"at %{duration:t}"}};
  for (int line = 0; line < 400; ++line) {
    *request.text +=
        fmt::format("at {}:{:02}:{:02}{}\n", random() % 120, random() % 70, random() % 70,
                    line % 2 == 0 ? "" : fmt::format(".{}", random() % 2000));
  }
  const Extraction wanted = ExtractWith(request, kReference);
  ASSERT_GT(wanted.samples.size(), 200U) << wanted.error;
  EXPECT_TRUE(ExtractWith(request, {1 << 18, 1, false}) == wanted);
}

TEST(FastPath, ReadsEveryParsersTestsAlikeInAnyChunks) {
  for (const auto& known : Catalogue::Everything().parsers) {
    const auto whole = LoadParser(known->text(), known->file());
    for (const ParserTest& test : whole->parser().tests) {
      Request request;
      request.text = test.input + (known->signature().reads == Reads::kLines ? test.input : "");
      if (known->signature().name.text() == "csv") request.parsers = {"csv"};
      const Extraction wanted = ExtractWith(request, kReference);
      for (const std::size_t chunk_size : {7, 200}) {
        EXPECT_TRUE(ExtractWith(request, {chunk_size, 2, false}) == wanted)
            << test.origin << ", chunks of " << chunk_size;
      }
    }
  }
}

TEST(Sums, EqualAnIndependentSumAndKindsAddUp) {
  std::mt19937_64 random(4);
  const std::array<std::string_view, 5> layers = {"conv1", "bn1", "pool1", "fc1", "mystery"};
  for (int round = 0; round < 20; ++round) {
    Request request;
    request.text.emplace();
    std::uint64_t nanoseconds = 0;
    for (int line = 0; line < 500; ++line) {
      const std::uint64_t time = random() % 1'000'000'000'000'000 >> (random() % 50);
      nanoseconds += time;
      *request.text +=
          fmt::format("Node {} (task 0) time = {} ms\n", layers[line % layers.size()],
                      line % 7 == 0 ? fmt::format("{}e-6", time)
                                    : fmt::format("{}.{:06}", time / 1'000'000, time % 1'000'000));
    }
    request.metrics = {"layer_time"};
    const Style in_nanoseconds{.units = {"ns"}};
    ASSERT_EQ(Summarize(request).Value(in_nanoseconds), std::to_string(nanoseconds));
    for (const char* kind : {"conv", "bn", "pool", "fc", "other"}) {
      request.where = {fmt::format("kind={}", kind)};
      nanoseconds -= std::stoull(Summarize(request).Value(in_nanoseconds));
    }
    ASSERT_EQ(nanoseconds, 0U);
  }
}

/// Cutting may lose samples. One that the whole file lacks must come with a warning.
void ExpectSafeCuts(const std::string& whole, Request request, std::size_t stride) {
  request.text = whole;
  const Extraction all = ExtractWith(request, kReference);
  ASSERT_FALSE(all.samples.empty());
  const std::set<std::string> known(all.samples.begin(), all.samples.end());
  for (std::size_t size = 0; size < whole.size(); size += stride) {
    request.text = whole.substr(0, size);
    const Extraction part = ExtractWith(request, {1 << 16, 1, false});
    const auto is_known = [&](const std::string& sample) { return known.contains(sample); };
    ASSERT_TRUE(!part.warnings.empty() || std::ranges::all_of(part.samples, is_known))
        << "cut at " << size << " of:\n"
        << whole;
  }
}

TEST(Cutting, NeverInventsASampleWithoutAWarning) {
  ExpectSafeCuts(SampleText("tests/data/gxm/20_validation_leak.log") +
                     SampleText("tests/data/gxm/10_global_sgd.log"),
                 {}, 1);
  ExpectSafeCuts(SampleText("sample_logs/gids.log"), {}, 3);
  ExpectSafeCuts("dnnl_verbose,exec,cpu,reorder,jit,undef,a,,,32,1.25e-03\n", {}, 1);
  ExpectSafeCuts(SampleText("tests/data/traces/hta290_graph_launch.json"), {}, 3);
  ExpectSafeCuts("step 12 took 1,250.5 ms, then 1:02:03\nstep 13 took 1.5e+2 ms, then 5 min\n",
                 {.patterns = {"step %{int:batch} took %{ms:t}", "then %{duration:u}"}}, 1);
  ExpectSafeCuts("name,time_ms,size\nfirst,1.25,1024\nsecond,22.5,2048\n", {.parsers = {"csv"}}, 1);
}

TEST(Traces, ReadAlikeInAnyWindows) {
  for (const char* name :
       {"sample_logs/profiler-trace.json.gz", "tests/data/traces/kineto1459_unescaped_quote.json",
        "tests/data/traces/kineto1119_missing_value.json", "tests/data/traces/truncated.json"}) {
    Request request;
    request.text = SampleText(name);
    const Extraction wanted = ExtractWith(request, kReference);
    ASSERT_FALSE(wanted.samples.empty()) << name;
    for (const std::size_t window : {50, 333, 5000})
      EXPECT_TRUE(ExtractWith(request, {window, 3, false}) == wanted) << name << ", " << window;
  }
}

}  // namespace
}  // namespace batchtime
