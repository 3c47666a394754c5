#include <set>

#include "render/svg_colours.h"
#include "unit/run_files.h"

namespace batchtime::runs_test {
namespace {

TEST(Svg, IsTheChartOfTheQuery) {
  const std::string log = "0 1 conv 4\n0 1 <b> 2\n1 2 conv 3\n1 2 <b> 1\n";
  const std::vector<std::pair<std::string, Lines>> cases = {
      {"--by batch", {">t by batch<", "batch 1\n4.000 ms"}},
      {"--by batch --pivot kind",
       {">t by batch and kind<", "batch 0\nconv: 4.000 ms\n&lt;b&gt;: 2.000 ms"}},
      {"--by kind", {">t by kind<", ">7.000 ms<", ">&lt;b&gt;<"}},
      {"--by kind --top 1", {"(the largest 1 of 2)"}},
      {"--by threads --stats speedup", {"threads 2\n1.5\nideal: 2"}},
  };
  Style style;
  style.format = Format::kSvg;
  for (const auto& [options, pieces] : cases) {
    Request request =
        RequestOf(R"(-e '%{int:batch} (?P<threads>\d) (?P<kind>\S+) %{ms:t}' )" + options);
    request.text = log;
    const std::string svg = Summarize(request).Render(style);
    EXPECT_TRUE(svg.starts_with("<svg xmlns="));
    EXPECT_EQ(svg.find("<b>"), std::string::npos);
    for (const std::string& piece : pieces)
      EXPECT_NE(svg.find(piece), std::string::npos) << options << ": " << piece;
  }
}

TEST(Svg, GivesAKindOneColourAndNoTwoSeriesTheSame) {
  const auto colours = [](const Lines& names) {
    Chart chart{};
    for (const std::string& name : names) chart.series.push_back({name, {}});
    return ColoursOf(chart);
  };
  const Lines some = colours({"fc", "conv"});
  const Lines more = colours({"mine", "conv", "fwd", "fc"});
  EXPECT_EQ(some, (Lines{more[3], more[1]}));
  EXPECT_EQ(std::set(more.begin(), more.end()).size(), more.size());
}

}  // namespace
}  // namespace batchtime::runs_test
