#include "number/timestamp.h"

#include <gtest/gtest.h>

#include <random>

#include "extract/match/cache/recent_hour.h"
#include "input/chunk_reader.h"
#include "number/steady_clock.h"
#include "pattern/pattern.h"

namespace batchtime {
namespace {

struct Spelling {
  std::string_view text;
  std::string_view means;
};

constexpr auto kTimestampSpellings = std::to_array<Spelling>({
    {"2024-06-21 10:50:42,167", "2024-06-21 10:50:42"},
    {"2024/6/1 9:50:42", "2024-06-01 09:50:42"},
    {"2024.06.21-10:50:42:167", "2024-06-21 10:50:42"},
    {"2024-06-21T10:50:42.123456789Z", "2024-06-21 10:50:42"},
    {"2024-06-21 10:50:42 +0530", "2024-06-21 10:50:42"},
    {"2024-06-21 10:50", "2024-06-21 10:50:00"},
    {"I0621 10:50:42.123456", "06-21 10:50:42"},
    {"W20240621 10:50:42", "2024-06-21 10:50:42"},
    {"06/21 10:50:42", "06-21 10:50:42"},
    {"21-06 10:50:42", "06-21 10:50:42"},
    {"06/21 12:50:42 AM", "06-21 00:50:42"},
    {"6/1/2024, 3:04:05 PM", "2024-06-01 15:04:05"},
    {"06/21/2024-10:50:42", "2024-06-21 10:50:42"},
    {"21/06/2024 10:50:42", "2024-06-21 10:50:42"},
    {"01.06.2024 10:50:42", "2024-06-01 10:50:42"},
    {"06/21/24 10:50:42", "2024-06-21 10:50:42"},
    {"24-06-21 10:50:42.167", "2024-06-21 10:50:42"},
    {"Jun  1 10:50:42", "06-01 10:50:42"},
    {"Fri Jun 21 10:50:42 2024", "2024-06-21 10:50:42"},
    {"Fri Jun 21 10:50:42 PM CEST 2024", "2024-06-21 22:50:42"},
    {"Fri, 21 Jun 2024 10:50:42", "2024-06-21 10:50:42"},
    {"June 21, 2024 1:50:42 pm", "2024-06-21 13:50:42"},
    {"21-Jun-24 10:50:42", "2024-06-21 10:50:42"},
    {"21/Jun/2024:10:50:42", "2024-06-21 10:50:42"},
    {"2024-Jun-21 10:50:42", "2024-06-21 10:50:42"},
    {"20240621_105042", "2024-06-21 10:50:42"},
    {"2024-06-21-10-50-42", "2024-06-21 10:50:42"},
    {"2024-06-21 10.50.42,167", "2024-06-21 10:50:42"},
    {"10:50:42.5", "10:50:42"},
    {"1:50:42 PM", "13:50:42"},
    {"1:50 PM", "13:50:00"},
});

TEST(Timestamp, IsFoundInEverySpelling) {
  for (const auto& [text, means] : kTimestampSpellings) {
    const std::string line = "3: [" + std::string(text) + "] step 5, eta 11:22:33";
    const std::optional<FoundTimestamp> found = FindTimestamp(line);
    ASSERT_TRUE(found) << text;
    EXPECT_EQ(found->text, text);
    EXPECT_EQ(ToString(found->stamp), means);
  }
}

TEST(Timestamp, IsCapturedWholeInEverySpelling) {
  for (const Pattern& pattern : {Pattern("%{timestamp:t}"), Pattern("at.*%{timestamp:t}")}) {
    EXPECT_TRUE(pattern.digit_blind());
    for (const auto& [text, means] : kTimestampSpellings) {
      const std::string line = "at " + std::string(text) + " step 5";
      std::vector<std::string_view> texts;
      ASSERT_TRUE(pattern.Read(line, 0, texts)) << text;
      EXPECT_EQ(texts[0], text);
      EXPECT_TRUE(ReadTimestamp(text).ok()) << text;
    }
  }
}

TEST(Timestamp, IsNotADurationOrAnAddress) {
  for (const std::string_view line :
       {"Epoch: [2] eta: 10:13:47 lr: 0.1", "0:00:08 elapsed", " 2%|# | 3/195 [10:03:12<13:08:58]",
        "ETA 10:13:47", "| 00000000:67:02.0 Off |", "host:32:78 NCCL", "[elapsed 10:13:47]", ":",
        "12:30", "began at 10:13:47", "1234567 steps", "run 20240621_105042", "20240621_105042.log",
        "20241321_105042", R"({"time": 0.25})"}) {
    EXPECT_FALSE(FindTimestamp(line)) << line;
  }
}

TEST(Timestamp, OfAnEventMayStandInASentence) {
  const std::optional<FoundTimestamp> found = FindTimeOfEvent("Epoch 3 began at 10:13:47");
  ASSERT_TRUE(found);
  EXPECT_EQ(found->text, "10:13:47");
  EXPECT_FALSE(FindTimeOfEvent("Epoch 3 will end at 10:13:47"));
  EXPECT_FALSE(FindTimeOfEvent("Epoch 3 took 10:13:47"));
}

TEST(Timestamp, MayBeAUnixTime) {
  for (const std::string_view line :
       {"1718967042.5 step 1", "[1718967042] step 1", R"(LOG {"time_ms": 1718967042500})"}) {
    const std::optional<FoundTimestamp> found = FindTimestamp(line);
    ASSERT_TRUE(found) << line;
    EXPECT_EQ(ToString(found->stamp), "2024-06-21 10:50:42");
  }
}

TEST(Timestamp, ReadsAsSeconds) {
  for (const auto& [text, means] : std::to_array<Spelling>({
           {"2024-02-29 23:59:59,5", "1709251199.5"},
           {"2024-03-01T01:00:00+01:00", "1709251200"},
           {"2024-02-29T19:00:00.000000001-0500", "1709251200.000000001"},
           {"01:00:01.25", "3601.25"},
           {"I0102 00:00:00", "63158400"},
           {"2023-02-29 00:00:00", "fault"},
           {"2024-03-01 00:00:00+1", "fault"},
           {"2024-03-01 25:00:00", "fault"},
       })) {
    const Numeral seconds = ReadTimestamp(text);
    EXPECT_EQ(seconds.ok() ? seconds.value.ToString() : "fault", means) << text;
  }
}

TEST(Timestamp, ReadsTheSameAfterAnother) {
  std::mt19937 random(4);
  const auto shown = [](const Numeral& read) { return read.ok() ? read.value.ToFixed() : "fault"; };
  for (const Spelling& spelling : kTimestampSpellings) {
    std::vector<std::string> texts(400, std::string(spelling.text));
    RecentHour recent;
    for (std::string& text : texts) {
      char& changed = text[random() % text.size()];
      if (IsDigit(changed) || random() % 8 == 0) changed = kDigits[random() % kDigits.size()];
      Numeral read;
      const std::string padded = text + std::string(Chunk::kPadding, '7');
      if (!recent.Read({padded.data(), text.size()}, read)) read = recent.Learn(text);
      ASSERT_EQ(shown(read), shown(ReadTimestamp(text))) << text;
    }
  }
}

TEST(SteadyClock, GivesTheTimeSinceTheFirstTimestamp) {
  struct Case {
    std::string_view name;
    std::vector<std::string_view> stamps;
    int seconds;
  };
  const std::vector<Case> cases = {
      {"midnight", {"23:59:50", "00:00:10"}, 20},
      {"a late line at midnight", {"23:59:50", "00:00:10", "23:59:59", "00:00:11"}, 21},
      {"New Year", {"I1231 23:59:50", "I0101 00:00:10"}, 20},
      {"a common year", {"02/28 23:59:50", "03/01 00:00:10"}, 20},
      {"a leap year", {"02/28 23:59:50", "02/29 12:00:00", "03/01 00:00:10"}, 86'420},
      {"some without a year", {"2023-12-31 23:59:50", "I0101 00:00:00", "2024-01-01 00:00:10"}, 20},
      {"the day first", {"03/04/2025 23:59:50", "04/04/2025 00:00:10"}, 20},
      {"the day first, past 12", {"12/04/2025 23:59:50", "13/04/2025 00:00:10"}, 20},
      {"a short year first", {"11/06/09 23:59:50", "11/06/10 00:00:10"}, 20},
      {"zones", {"2024-10-27T02:59:50+02:00", "2024-10-27T02:00:10+01:00"}, 20},
      {"summer time ends", {"2024-10-27 02:59:50", "2024-10-27 02:00:10"}, 20},
      {"AM and PM", {"05/31 11:59:50 PM", "06/01 12:00:10 AM", "06/01 01:00:10 AM"}, 3620},
      {"12 hours, unmarked", {"05/31 11:59:50", "06/01 12:00:10", "06/01 01:00:10"}, 3620},
      {"out of order", {"10:00:00", "10:00:05", "10:00:03", "10:00:06"}, 6},
      {"set back", {"05/31 18:00:00", "05/31 18:00:05", "05/31 15:00:00", "05/31 15:00:02"}, 7},
  };
  for (const Case& test : cases) {
    SteadyClock clock;
    for (const std::string_view text : test.stamps)
      clock.Advance(FindTimestamp(text).value().stamp);
    EXPECT_EQ(clock.now(), std::chrono::seconds(test.seconds)) << test.name;
  }
}

}  // namespace
}  // namespace batchtime
