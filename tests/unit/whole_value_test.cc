#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include "pattern/pattern.h"
#include "pattern/resemblance.h"

namespace batchtime {
namespace {

struct CaptureCase {
  std::string_view pattern;
  std::string_view line;
  std::string_view captures;  // Joined with `|`.
};

void ExpectCaptures(const std::vector<CaptureCase>& cases) {
  for (const auto& [pattern, line, captures] : cases) {
    std::vector<std::string_view> texts;
    Pattern(pattern).Read(line, 0, texts);
    EXPECT_EQ(fmt::format("{}", fmt::join(texts, "|")), captures) << pattern << " in " << line;
  }
}

TEST(WholeValue, ACaptureTakesAllOfAValue) {
  ExpectCaptures({
      {"took %{duration:t} in all", "took 1h 2min 3s in all", "1h 2min 3s"},
      {"took %{duration:t},", "took 1 hour, 2 minutes and 3 seconds, ok",
       "1 hour, 2 minutes and 3 seconds"},
      {"took %{duration:t} ", "took 1h 30m today", "1h 30m"},
      {"took %{duration:t}", "took 1min 2s 500ms", "1min 2s 500ms"},
      {"took %{duration:t}", "took 1,234.5 s", "1,234.5 s"},
      {"%{duration:t}$", "Elapsed=1-02:00:00", "1-02:00:00"},
      {"%{duration:t}$", "up 1w 2d 3h", "1w 2d 3h"},
      {".*%{duration:t}", "took 2 min 30.5 s", "2 min 30.5 s"},
      {".* %{duration:t}", "took 1min 3s", "1min 3s"},
      {R"(.*:\s*%{duration:t})", "time: 1:02:03", "1:02:03"},
      {"(?P<name>.*) %{duration:t}", "load all 1min 3s", "load all|1min 3s"},
      {".*%{s:t}", "t = -0.125D+03", "-0.125D+03"},
      {R"(t\D*%{s:t})", "t = .5", ".5"},
      {R"(%{int:batch}\D*%{s:t})", "7 t = -.5", "7|-.5"},
      {".*%{int:rank}", "rank 123", "123"},
      {"t=%{s:t}", "t=1_000", "1_000"},
      {"took %{duration:t} in all", "took 1.0m 3.5s in all", "1.0m 3.5s"},
      {"took %{duration:t}", "took 1h:02m:03s", "1h:02m:03s"},
      {"took %{duration:t}", "took 1 min.  3 sec.", "1 min.  3 sec"},
      {"took %{duration:t}", "took 1 minute(s) 3 second(s)", "1 minute(s) 3 second"},
      {"took %{duration:t}", "took 1d 2:3:4", "1d 2:3:4"},
      {"%{duration:t}", "took -0:01:00", "-0:01:00"},
      {"took %{duration:t}", "took 1h 30", "1h 30"},
      {"took %{duration:t}", "took 1h30 in all", "1h30"},
      {"took %{duration:t}", "took 2min 05, done", "2min 05"},
      {"took %{duration:t}", "took 5m", "5m"},
      {"took %{ms:t}", "took 1 234.5", "1 234.5"},
      {"took %{ms:t}", "took 12 345 ms in all", "12 345"},
      // These are then counted as unreadable.
      {"t=%{s:t}", "t=12:30", "12:30"},
      {"t=%{s:t}", "t=1-02:03:04", "1-02:03:04"},
      {"t=%{min:t}min", "t=1min 3s", "1min 3s"},
      {"real.*%{s:t}s", "real\t2m1.234s", "2m1.234s"},
      {"%{s:t}s", "2m1.234s", "2m1.234s"},
      {"t=%{duration:t}", "t=1:02:03:04", "1:02:03:04"},
      {"t=%{duration:t}", "t=0:01:02:500", "0:01:02:500"},
      {"t=%{duration:t}", "t=2:30 h", "2:30 h"},
      {"t=%{s:t}", "t=0.125-100", "0.125-100"},
      {"t=%{number:t}", "t=0x1F", "0x1F"},
      {"step %{int:batch}", "step 1.5k", "1.5"},
  });
}

TEST(WholeValue, NeighboursAndSplitsOnPurposeStayApart) {
  ExpectCaptures({
      {"%{int:_m}m%{s:_s}s", "2m1.234s", "2|1.234"},
      {"%{int:_h}:%{int:_m}:%{s:_s}", "1:02:03.5", "1|02|03.5"},
      {R"(\d+:%{s:t})", "3:12.5", "12.5"},
      {"%{duration:t}", "1h 30 batches", "1h"},
      {"%{duration:t}", "1h 30 55", "1h"},
      {"%{duration:t}", "1h 30%", "1h"},
      {"%{duration:t} %{int:n}", "1h 30", "1h|30"},
      {"%{ms:t} ms", "step 7 234.5 ms", "234.5"},
      {"took %{ms:t}", "took 5 100.0%", "5"},
      {"took %{ms:t}", "took 5 120", "5"},
      {"took %{s:t}", "took 3.5. Next", "3.5"},
      {"took %{s:t}", "took 1,234.5...", "1,234.5"},
      {"calls %{count:n}", "calls 5 120.5", "5"},
      {"took %{ms:t}", "took 5 120.5 7", "5"},
      {"%{ms:a} %{ms:b}", "5 120.5", "5|120.5"},
      {"%{duration:a} %{duration:b}", "1s 20ms", "1s|20ms"},
      {"%{duration:a} %{duration:b}", "1h 2h 3h", "1h|2h"},
      {R"(\S+ %{duration:t})", "5s 12ms", "12ms"},
      {"%{duration:t}", "5s 12ms/step", "5s"},
      {"%{duration:t}/step", "5s 12ms/step", "12ms"},
      {"%{duration:t}", "5 min, 3 min left", "5 min"},
      {"%{duration:t}", "5 min, 12 ms each", "5 min"},
      {"%{duration:t}", "1.5 s 20 ms", "1.5 s"},
      {"%{ms:t} ms", "rank 0:12 ms", "12"},
      {"%{s:t} s", "conv2:34 s", "34"},
      {".*%{ms:t} ms", "fwd....5 ms", "5"},
      {".*%{ms:t} ms", "fwd-5 ms", "5"},
      {"%{duration:t}", "1,2,00:10:00", "00:10:00"},
      {R"(layer\.%{int:layer})", "layer.3.0.weight", "3"},
  });
}

TEST(SearchText, PatternsMatchCharactersAndStrayBytes) {
  ExpectCaptures({
      {"^(?P<c>.)tape", "étape", "é"},
      {"%{us:t} [µμ]s", "3 μs", "3"},
      {"(?i)étape %{int:batch}", "ÉTAPE 4", "4"},
      {"café? %{int:batch}", "caf 4", "4"},
      {R"((?P<c>\x{3BC}|u)s)", "us", "u"},
      {R"((?P<word>\pL+))", "1 Größe", "Größe"},
      {"étape (?P<name>.+) %{duration:t}", "\xE9tape \xFF\xC3 é 3 \xB5s", "\xFF\xC3 é|3 \xB5s"},
      {"\xE9tape %{int:batch}", "étape 4", "4"},
  });
}

TEST(Resemblance, FindsTheLinesWhoseValueCannotBeRead) {
  struct Case {
    std::string_view pattern;
    std::string_view line;
    bool resembles;
  };
  for (const auto& [pattern, line, resembles] : std::vector<Case>{
           {"took %{duration:t}", "took 3 fortnights", true},
           {"took %{duration:t}$", "took 12", true},
           {"took %{duration:t}", "took N/A", true},
           {"took %{duration:t}", "took a break", false},
           {R"(t =\s+%{s:t})", "t =  *******", true},
           {"took %{ms:t} ms for fwd", "took 2 s for fwd", true},
           {"took %{ms:t} ms for fwd", "took 2 ms for bwd", false},
           {"loss %{number:l} time %{duration:t}", "loss 0.5 acc 0.9", false},
           {"%{duration:t}$", "epoch 3", false},
           {"%{ms:t} ms", "3 items", false},
       }) {
    const std::optional<Pattern> resemblance = ResemblanceOf(Pattern(pattern));
    EXPECT_EQ(resemblance && resemblance->Matches(line), resembles) << pattern << " in " << line;
  }
}

}  // namespace
}  // namespace batchtime
