#include <random>

#include "regression/least_squares.h"
#include "unit/run_files.h"

namespace batchtime::runs_test {
namespace {

// A fit is the best one if no slope that may move could lower the error.
TEST(LeastSquares, LeavesNoSlopeThatCouldDoBetter) {
  std::mt19937 random(3);
  const auto draw = [&] { return static_cast<double>(random() % 1000) / 500 - 1; };
  for (int trial = 0; trial < 20; ++trial) {
    std::vector<std::vector<double>> terms(4);
    std::vector<double> target;
    const std::array weights = {draw(), draw(), draw(), draw()};
    for (int row = 0; row < 23; ++row) {
      const double shared = draw();
      target.push_back(draw());
      for (std::size_t i = 0; i < terms.size(); ++i)
        target.back() += weights[i] * terms[i].emplace_back(5 + shared + draw() / 3);
    }
    const Fit fit = LeastSquares(terms, target).FitTo({0, 1, 2, 3}, LeastSquares::Folds().set());
    std::array<double, 5> gains{};  // The last is the intercept's.
    for (std::size_t row = 0; row < target.size(); ++row) {
      double residual = target[row] - fit.intercept;
      for (std::size_t i = 0; i < terms.size(); ++i) residual -= fit.slopes[i] * terms[i][row];
      for (std::size_t i = 0; i < gains.size(); ++i)
        gains[i] += residual * (i < terms.size() ? terms[i][row] : 1);
    }
    EXPECT_NEAR(gains.back(), 0, 1e-8);
    for (std::size_t i = 0; i < terms.size(); ++i) {
      EXPECT_GE(fit.slopes[i], 0);
      EXPECT_LT(fit.slopes[i] > 0 ? std::abs(gains[i]) : gains[i], 1e-7);
    }
  }
}

/// power = 5 + 2a + 3f^3, and time = 1 + 6/f. `twin` follows `a`, and `noise` follows nothing.
std::string CounterTable(int rows) {
  std::mt19937 random(7);
  std::string table = "app,frequency,a,twin,noise,falls,power,time_s\n";
  for (int row = 0; row < rows; ++row) {
    const int f = 1 + row % 3;
    const int a = row * 7 % 20;
    table += fmt::format("{},{},{},{},{},{},{},{}\n", row % 2 == 0 ? "x" : "y", f, a, a * a,
                         1 + random() % 100, 100 - a, 5 + 2 * a + 3 * f * f * f, 1 + 6 / f);
  }
  return table;
}

Report ModelOf(const std::string& text, const std::string& options) {
  const Arguments arguments = ParseArguments("model " + options);
  Request request = arguments.request;
  request.text = text;
  return Model(request, {arguments.target, arguments.terms, arguments.what_if});
}

TEST(Model, FindsTheLawBehindTheRows) {
  const std::string law = "--target power --using a,frequency*frequency*frequency";
  const std::vector<std::pair<std::string, Lines>> cases = {
      {law + " -m intercept,coefficient", {"- 5", "frequency*frequency*frequency 3", "a 2"}},
      {law + " -m r_squared,points", {"- 60", "- 1"}},
      {law + " -m points --where app=x", {"- 30"}},
      {law + " -m term_share --where term=a", {"a 0.345454545"}},
      {law + ",falls,'min(noise,50)' -m coefficient --where term=falls", {"falls 0"}},
      {law + " -m prediction --what-if a=-50% --what-if noise=+50%",
       {"a=-50% 50.5", "noise=+50% 60"}},
      {law + " -m prediction --what-if twin=-50%", {"twin=-50% 50.5"}},
      {"--target power -m coefficient", {"frequency*frequency*frequency 3", "a 2"}},
      {"--target time -m coefficient", {"1/frequency 6"}},
  };
  for (const auto& [options, rows] : cases)
    EXPECT_EQ(CellsOf(ModelOf(CounterTable(60), "-p csv " + options), "term value"), rows)
        << options;
}

TEST(Model, TakesBatchesAndNumericLabelsOfALog) {
  std::string log;
  for (int step = 0; step < 12; ++step)
    log += fmt::format("{} {} {}\n", step, step * 5 % 7, 3 + 4 * (step * 5 % 7));
  for (const std::string field : {"%{count:tokens}", R"((?P<tokens>\d+))"}) {
    const Report report =
        ModelOf(log, "-e '%{int:batch} " + field +
                         " %{s:t}' --by batch --target t --using tokens -m coefficient");
    EXPECT_EQ(CellsOf(report, "value"), Lines{"4"}) << field;
  }
}

TEST(Model, PredictsNothingThatTheRowsCannotSupport) {
  struct Case {
    int rows;
    std::string options;
    std::string refusal;
  };
  const std::vector<Case> cases = {
      {8, "--target power", "3 these 8 points cannot support"},
      {3, "--target power --using a", "3 these 3 points cannot support"},
      {60, "--target noise", "3 these 60 points cannot support"},
      {60, "--target power --using noise --what-if noise=-5%", "3 these 60 points cannot support"},
      {60, "--target power --using b", "2 unknown metric 'b'"},
      {60, "--target power --using 2*power", "2 --using 2*power: the target"},
      {60, "--target power --what-if a=5", "2 --what-if"},
  };
  for (const Case& c : cases) {
    const std::string refusal =
        RefusalOf([&] { return ModelOf(CounterTable(c.rows), "-p csv " + c.options); });
    EXPECT_TRUE(refusal.starts_with(c.refusal)) << c.options << ": " << refusal;
  }
  EXPECT_EQ(ModelOf(CounterTable(60), "-p csv --target power --using noise").Warnings().size(), 1U);
}

TEST(Correlate, RanksTheOtherMetrics) {
  struct Case {
    std::string text;
    std::string options;
    Lines rows;
  };
  const std::string table = "name,t,up,down,flat\na,1,10,4,7\na,2,20,3,7\nb,3,30,1,7\nb,4,90,2,7\n";
  const std::string pattern = "-e '%{int:batch} %{ms:t} %{ms:u}' --by batch";
  const std::vector<Case> cases = {
      {table, "-p csv", {"up 1 4", "down -0.8 4", "flat - 4"}},
      {table + "total,10,150,10,28\n", "-p csv -m down", {"down -0.8 4"}},
      {table + "c,5,0,0,0\n", "-p csv --where name!=c --top 1", {"up 1 4"}},
      {"0 1 9\n1 2 8\n2 3 7\n3 4 6\n", pattern, {"u -1 4"}},
      {"[0] 0 1 9\n[0] 1 2 8\n[0] 2 3 7\n[0] 3 4 6\n[1] 0 1 1\n", pattern, {"u -1 4", "u - 1"}},
  };
  for (const Case& c : cases) {
    Request request = RequestOf(c.options);
    request.text = c.text;
    EXPECT_EQ(CellsOf(Correlate(request, "t"), "metric spearman n"), c.rows) << c.options;
  }
  Request request = RequestOf("-p csv --by name");
  request.text = table;
  EXPECT_TRUE(RefusalOf([&] { return Correlate(request, "t"); }).starts_with("3 too few points"));
}

}  // namespace
}  // namespace batchtime::runs_test
