#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>
#include <thread>

#include "base/dictionary.h"
#include "batchtime/arguments.h"
#include "batchtime/batchtime.h"
#include "batchtime/parsers.h"

namespace batchtime {
namespace {

constexpr std::string_view kTwoStages =
    "step 0 load took 1.5 ms\nstep 0 run took 2 s\n"
    "step 1 load took 2.5 ms\nstep 1 run took 4 s\n"
    "step 2 load took 3 fortnights\n";

Request StagesRequest(const std::string& options = "") {
  Request request = ParseArguments(options).request;
  request.for_charts = Request().for_charts;
  request.for_saving = Request().for_saving;
  request.text = kTwoStages;
  request.patterns = {R"(step %{int:batch} (?P<stage>\w+) took %{duration:t})"};
  return request;
}

Status StatusOf(const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    return error.status();
  }
  return Status::kDone;
}

TEST(Library, GivesTablesThatOutliveTheReport) {
  Style style;
  style.units = {"ms"};
  const std::vector<result::Table> tables = Summarize(StagesRequest("--by stage")).Tables(style);
  ASSERT_EQ(tables.size(), 1);
  EXPECT_EQ(tables[0].figure_columns, (std::vector<std::string>{"sum", "count", "mean"}));
  ASSERT_EQ(tables[0].rows.size(), 2);
  const result::Row& load = tables[0].rows[0];
  EXPECT_EQ(load.labels.at("stage"), "load");
  EXPECT_FALSE(load.labels.contains("rank"));
  EXPECT_EQ(load.figures.at("sum").text, "4");
  EXPECT_EQ(load.figures.at("sum").unit, "ms");
  EXPECT_EQ(load.figures.at("count").unit, "count");
  EXPECT_EQ(tables[0].rows[1].figures.at("mean").ToDouble(), 3000);
}

TEST(Library, GivesANumberWithItsUnitAndBasis) {
  const result::Number exact = Summarize(StagesRequest()).Number();
  EXPECT_EQ(std::tie(exact.text, exact.unit, exact.estimated), std::tuple("6.004", "s", false));
  Request means = ParseArguments("-m step_time --where phase=train").request;
  means.inputs = {BATCHTIME_ROOT "/sample_logs/imagenet.log"};
  EXPECT_TRUE(Summarize(means).Number().estimated);
  EXPECT_EQ(result::Number{"-1" + std::string(400, '0')}.ToDouble(), -HUGE_VAL);
  EXPECT_EQ(result::Number{"0." + std::string(400, '0') + "1"}.ToDouble(), 0);
}

TEST(Library, GivesDiagnosticsAsData) {
  const std::vector<result::Diagnostic> all = Summarize(StagesRequest()).Diagnostics();
  ASSERT_EQ(all.size(), 1);
  EXPECT_EQ(std::tie(all[0].kind, all[0].file, all[0].line, all[0].count),
            std::tuple("damaged_line", "text", 5, 1));
}

TEST(Library, GivesTheSelectedSamplesInOrder) {
  std::vector<std::string> seen;
  ForEachSample(StagesRequest("--where stage=run"), [&](const result::Sample& sample) {
    // A callback may call the library itself.
    EXPECT_EQ(Summarize(StagesRequest()).Value(), "6.004");
    seen.push_back(fmt::format("{} {} {} {} {}", sample.line.value_or(0), sample.batch.value_or(-1),
                               sample.labels.at("stage"), sample.metric, sample.value.text));
  });
  EXPECT_EQ(seen, (std::vector<std::string>{"2 0 run t 2", "4 1 run t 4"}));
}

TEST(Library, NeedNotBeToldWhichCallsWillFollow) {
  Request plain;
  plain.inputs = {BATCHTIME_ROOT "/tests/data/gxm/03_two_epochs.log"};
  const Report report = Summarize(plain);
  for (const char* format : {"table", "html"}) {
    Arguments told = ParseArguments(fmt::format("-f {}", format));
    told.request.inputs = plain.inputs;
    EXPECT_EQ(report.Render(told.style), Summarize(told.request).Render(told.style)) << format;
  }
  Request saved;
  saved.text = report.Save();
  EXPECT_EQ(Summarize(saved).Render(), report.Render());
}

TEST(Library, SaysWhyThereIsNoAnswer) {
  EXPECT_EQ(StatusOf([] { Summarize({}); }), Status::kBadInput);
  EXPECT_EQ(StatusOf([] { Summarize(StagesRequest("-m absent")); }), Status::kBadInput);
  EXPECT_EQ(StatusOf([] { Summarize(StagesRequest("-b 9")).Tables(); }), Status::kNothingFound);
  EXPECT_EQ(StatusOf([] { Summarize(StagesRequest("--by stage")).Number(); }),
            Status::kNothingFound);
}

TEST(Library, ExplainsCorrelatesExtractsAndFollows) {
  const result::Row rule = Explain(StagesRequest()).Tables().at(1).rows.at(0);
  EXPECT_EQ(rule.figures.at("matches").text, "4");

  Request pairs = StagesRequest("--by batch");
  pairs.patterns = {"%{int:batch} %{s:a} %{s:b}"};
  pairs.text = "0 1 9\n1 2 7\n2 3 4\n3 5 1\n";
  EXPECT_EQ(Correlate(pairs, "a").Tables().at(0).rows.at(0).figures.at("spearman").text, "-1");

  const Style csv{Format::kCsv};
  std::string text;
  const auto append = [&](std::string_view piece) { text += piece; };
  Extract(StagesRequest("--where stage=run -b 1"), csv, append);
  EXPECT_NE(text.find(",run,,t,4,s,"), std::string::npos) << text;
  text.clear();
  const Request by_batch = StagesRequest("--by batch");
  Follow(by_batch, csv, append);
  EXPECT_EQ(text, Summarize(by_batch).Render(csv));
}

TEST(Library, ListsShowsDraftsAndTestsParsers) {
  const std::vector<result::Row> rows = ListParsers(false).Tables().at(0).rows;
  EXPECT_TRUE(std::ranges::any_of(
      rows, [](const result::Row& row) { return row.labels.at("name") == "hyperfine"; }));
  EXPECT_NE(ShowParser("hyperfine").find("name = \"hyperfine\""), std::string::npos);
  Request log;
  log.text = "step 1 time: 2 ms\nstep 2 time: 3 ms\nstep 3 time: 4 ms\n";
  EXPECT_NE(NewParser(log).find("[[rule]]"), std::string::npos);
  const ParserTestResults results = TestParsers({"hyperfine"});
  EXPECT_GT(results.passed, 0);
  EXPECT_EQ(results.failures, std::vector<std::string>{});
}

TEST(Library, KeepsNoLabelOnceItsReportIsGone) {
  const auto ask = [](const std::string& label) {
    Request request = StagesRequest("--by stage");
    request.text = "step 0 " + label + " took 1 s\n";
    const Report report = Summarize(request);
    EXPECT_NE(report.Render().find(label), std::string::npos);
    EXPECT_NE(report.Save().find(label), std::string::npos);
    ForEachSample(request, [](const result::Sample& /*sample*/) {});
  };
  const std::size_t constants = Dictionary::Constants().size();
  {
    const std::jthread other(ask, "label_of_another_thread");
    ask("label_of_this_thread");
  }
  EXPECT_EQ(Dictionary::Constants().size(), constants);
}

}  // namespace
}  // namespace batchtime
