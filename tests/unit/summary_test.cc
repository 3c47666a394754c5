#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "batchtime/arguments.h"
#include "batchtime/batchtime.h"
#include "parser/catalogue.h"
#include "parser/lean_text.h"
#include "parser/parser_file.h"
#include "read/scan_alike.h"

namespace batchtime {
namespace {

/// Runs in a folder of its own, so that options can name files.
class SavedSummaries : public testing::Test {
 protected:
  void SetUp() override {
    std::string folder = testing::TempDir() + "summaries-XXXXXX";
    std::filesystem::current_path(mkdtemp(folder.data()));
    std::ofstream("a.log") << "n1> begin 0\nn1> t=1,500 s\nn1> begin 1\nn1> t=0,250 s\n";
    std::filesystem::copy("a.log", "b.log");
  }
  void TearDown() override {
    const std::filesystem::path folder = std::filesystem::current_path();
    std::filesystem::current_path(before_);
    std::filesystem::remove_all(folder);
  }

  static Request Ask(const std::string& options) { return ParseArguments(options).request; }
  static void Save(const std::string& options, const std::string& file) {
    std::ofstream(file) << Summarize(Ask(options + " --save " + file)).Save();
  }
  template <typename Call>
  static std::string RefusalOf(const Call& call, const std::string& options) {
    try {
      call(Ask(options));
    } catch (const Error& error) {
      return error.what();
    }
    return "";
  }

  static std::vector<Scan> ScanEach(const Request& request) {
    std::vector<RunInput> runs;
    runs.reserve(request.inputs.size());
    for (const std::string& input : request.inputs) runs.push_back({input, {input}});
    std::vector<Scan> scans(runs.size());
    ScanAlike(request, runs, {}, [&](std::size_t run, Scan scan) { scans[run] = std::move(scan); });
    return scans;
  }

  static constexpr const char* kPattern = " -e '^t=%{duration:t}' --skip 1";
  static constexpr const char* kReading =
      R"( --prefix '(?P<rank>\w+)> ' --batch-marker 'begin (\d+)' --decimal-mark ,)";

 private:
  std::filesystem::path before_ = std::filesystem::current_path();
};

TEST_F(SavedSummaries, ALogIsReadAsTheSummaryThatItIsHeldAgainst) {
  Save(std::string("a.log") + kPattern + kReading, "saved");
  for (const char* inputs : {"saved b.log", "b.log saved"}) {
    for (const Scan& scan : ScanEach(Ask(inputs))) {
      ASSERT_EQ(scan.summary.groups.size(), 1) << inputs;
      EXPECT_EQ(scan.summary.groups[0].aggregate.sum.ToString(), "0.25") << inputs;
    }
  }
}

TEST_F(SavedSummaries, AnotherWayOfReadingIsRefusedByName) {
  const std::string as_saved = std::string(kPattern) + kReading;
  Save("a.log" + as_saved, "saved");
  const std::string other_marker =
      kPattern +
      std::string(R"( --prefix '(?P<rank>\w+)> ' --batch-marker begin --decimal-mark ,)");
  Save("b.log" + other_marker, "other");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {RefusalOf(ScanEach, "saved b.log --batch-marker begin"), "--batch-marker"},
      {RefusalOf(ScanEach, "saved b.log --decimal-mark ."), "--decimal-mark"},
      {RefusalOf(ScanEach, "saved other"), "--batch-marker"},
      {RefusalOf(Summarize, "saved other"), "--batch-marker"},
      {RefusalOf(Summarize, "saved --prefix none"), "--prefix"},
      {RefusalOf(Summarize, "saved b.log" + other_marker), "--batch-marker"},
  };
  for (const auto& [refusal, option] : cases)
    EXPECT_NE(refusal.find("was read with " + option), std::string::npos) << refusal;
  EXPECT_EQ(RefusalOf(Summarize, "saved b.log" + as_saved), "");
}

TEST_F(SavedSummaries, Format1CombinesAndComparesWithTodays) {
  std::filesystem::copy(BATCHTIME_ROOT "/tests/data/summaries/version-1-report", "old");
  std::filesystem::copy(BATCHTIME_ROOT "/sample_logs/gxm-resnet50.log", "new.log");
  Save("new.log", "new");
  Save("old", "saved-again");
  for (const std::string old : {"old", "saved-again"}) {
    const Report both =
        Summarize(Ask(old + " new -m layer_time --where kind=conv --across source=sum"));
    EXPECT_EQ(both.Value(), "4.647012");
    EXPECT_EQ(both.Warnings().size(), 1);
    EXPECT_EQ(Diff(Ask(old + " new.log -m layer_time --by kind"), "0%").Regressions().size(), 0);
  }
}

TEST(Fingerprint, GoesByWhatAParserSays) {
  const auto of = [](const std::string& text) {
    return LoadParser("name = 'p'\n" + text, "p.toml")->parser().fingerprint;
  };
  const std::string rule = "[[rule]]\nmatch = '(?P<layer>.+) %{ms:layer_time}'\n";
  const std::string test = "[[test]]\nname = 'a'\ninput = 'a 1'\nwant = [['', '0.001']]\n";
  EXPECT_EQ(of(rule), of("# A comment.\ndescription = 'Ours'\n\n" + rule + test));
  EXPECT_EQ(of(rule), of("[[rule]]\nmatch=\"(?P<layer>.+) %{ms:layer_time}\"  # So.\n"));
  EXPECT_NE(of(rule), of(rule + "once = true\n"));
  EXPECT_NE(of(rule), of("include = 'layer-kinds'\n" + rule));
}

TEST(Fingerprint, ShowsThatLeanTextLosesNothing) {
  for (const auto& known : Catalogue::Everything().parsers) {
    const Parser whole = ReadParser(known->text(), known->file(), Checking::kCompileWhenUsed);
    EXPECT_EQ(known->parser().fingerprint, whole.fingerprint) << known->file();
    EXPECT_TRUE(known->parser().tests.empty()) << known->file();
  }
  EXPECT_EQ(LeanText("# a\nb = '''\n# c\n'''\n[[test]]\ni = '''\n[d]\n'''\n[e]\n"),
            "\nb = '''\n# c\n'''\n\n\n\n\n[e]\n");
}

}  // namespace
}  // namespace batchtime
