#include <gtest/gtest.h>

#include "batchtime/arguments.h"
#include "batchtime/batchtime.h"
#include "unit/support.h"

namespace batchtime {
namespace {

const std::string kJobLog =
    "Executing batch number 0\nNode conv1 (task 0) time = 2 ms\nFwd-Bwd time: 2 ms\n";
const std::string kPrettyResult =
    "{\n  \"results\": [\n    {\n      \"command\": \"a }\",\n      \"times\": [1, 2]\n    }\n  "
    "]\n}\n";
const std::string kCompactResult = R"({"results":[{"command":"a }","times":[1,2]}]})";

Report ReportOfText(const std::string& options, const std::string& text) {
  Request request = ParseArguments(options).request;
  request.text = text;
  return Summarize(request);
}

TEST(DocumentsInLogs, BothAreReadWhereverTheDocumentStands) {
  const std::string filler = std::string(70'000, '.') + "\n";
  const std::string other = "{\n  \"config\": {'lr': 1}\n}\n{\"seed\": 1}\nvoid f() {\n";
  const std::vector<std::string> texts = {
      kJobLog + kPrettyResult, kPrettyResult + kJobLog, kJobLog + filler + kPrettyResult + filler,
      other + kJobLog + "result: " + kCompactResult + " (done)\n",
      kCompactResult + "\n" + other + kJobLog};
  for (const std::string& text : texts) {
    EXPECT_EQ(ReportOfText("-m layer_time", text).Value(), "0.002") << text.substr(0, 200);
    const Report report = ReportOfText("-m wall_time", text);
    EXPECT_EQ(report.Value(), "3") << text.substr(0, 200);
    EXPECT_EQ(report.Warnings(), std::vector<std::string>{});
  }
}

TEST(DocumentsInLogs, ChunksHaveNoSay) {
  Request request;
  request.text = kJobLog + kPrettyResult + "[\n{\"a\": 1}]\n" + kCompactResult + "\n";
  const Extraction whole = ExtractWith(request, {1 << 20, 1, false});
  EXPECT_EQ(whole.error, "");
  for (const std::size_t size : {1, 20, 64})
    EXPECT_EQ(ExtractWith(request, {size, 2, false}), whole);
}

TEST(DocumentsInLogs, ADamagedDocumentIsCountedAndSparesTheLog) {
  const std::string cut = kPrettyResult.substr(0, kPrettyResult.find("\"times")) + "\n";
  const Report report = ReportOfText("-m wall_time", "start\n" + cut + kJobLog + kPrettyResult);
  EXPECT_EQ(report.Value(), "3");
  ASSERT_EQ(report.Diagnostics().size(), 1);
  EXPECT_EQ(report.Diagnostics()[0].kind, "damaged_document");
  EXPECT_EQ(report.Diagnostics()[0].line, 2);
}

TEST(BatchMarker, IsRefusedOrReportedWhereItDoesNothing) {
  const auto kinds = [](const std::string& marker, const std::string& text) {
    std::string all;
    for (const auto& diagnostic :
         ReportOfText("-m layer_time --batch-marker " + marker, text).Diagnostics())
      all += diagnostic.kind;
    return all;
  };
  EXPECT_EQ(kinds("Executing", kJobLog), "");
  EXPECT_EQ(kinds("absent", kJobLog), "unmatched_marker");
  EXPECT_EQ(kinds("Executing", kJobLog + kPrettyResult), "unused_marker");
  EXPECT_THROW(ReportOfText("--batch-marker a", kPrettyResult), Error);
}

}  // namespace
}  // namespace batchtime
