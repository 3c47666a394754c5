#include <fmt/format.h>

#include "unit/engine.h"

namespace batchtime::engine_test::means {
namespace {

std::string MeansOver(std::string_view over) {
  return fmt::format(R"(
name = "means"
[[rule]]
match = '(?:epoch %{{int:epoch}} )?step %{{int:batch}} (?:(?P<name>[a-z]+) )?avg=%{{s:t}}'
mean = {{ over = "{}" }}
)",
                     over);
}

/// Each line says that a step takes one second.
std::string Printed(const std::vector<int>& steps, std::string_view epoch = "") {
  return LogOf(steps, [&](int step) { return fmt::format("{}step {} avg=1.000", epoch, step); });
}

TEST(PrintedMeans, OfAnIntervalCoverWhatTheLogVouchesFor) {
  const auto ask = [](const std::string& log, const char* options = "") {
    return Question{log, options, MeansOver("interval")};
  };
  const std::string columns = "sum count basis";
  ExpectAll({
      {"every interval", ask(Printed({50, 100, 150})), columns, {"150 150 exact"}},
      {"a first step that is printed too", ask(Printed({1, 10, 20, 21})), columns, {"21 21 exact"}},
      {"the first and the last step only", ask(Printed({1, 11, 12})), columns, {"12 12 exact"}},
      {"a resumed run", ask(Printed({5010, 5020})), columns, {"20 20 estimated"}},
      {"lost lines",
       ask(Printed({50, 100, 150, 900, 950})),
       columns,
       {"250 250 estimated"},
       {"lost_lines"}},
      {"lost lines before the last",
       ask(Printed({50, 100, 150, 900})),
       columns,
       {"200 200 estimated"},
       {"lost_lines"}},
      {"a longer interval from some step on",
       ask(Printed({10, 20, 30, 130, 230})),
       columns,
       {"230 230 exact"}},
      {"each of the first steps, and then few",
       ask(Printed({1, 2, 3, 100, 200})),
       columns,
       {"200 200 exact"}},
      {"swapped lines",
       ask(Printed({10, 20, 40, 30, 50}), "--stats sum,per_batch"),
       "run sum per_batch basis",
       {"1 50 1 exact"}},
      {"steps that count on through the epochs",
       ask(Printed({10, 20}, "epoch 1 ") + Printed({30, 40}, "epoch 2 ")),
       columns,
       {"40 40 exact"}},
      {"series that are printed in turn",
       ask("step 10 a avg=1\nstep 15 b avg=2\nstep 20 a avg=1\nstep 25 b avg=2\n", "--by name"),
       "name sum",
       {"a 20", "b 40"}},
  });
}

TEST(PrintedMeans, SinceTheStartAddUpToTheLastOne) {
  const auto ask = [](const std::string& log, const char* options = "") {
    return Question{log, options, MeansOver("start")};
  };
  ExpectAll({
      {"a slow start",
       ask("step 10 avg=2.000\nstep 20 avg=1.500\n", "--by batch"),
       "batch sum",
       {"10 20", "20 10"}},
      {"each series for itself",
       ask("step 10 load avg=1.000\nstep 10 fwd avg=5.000\nstep 20 load avg=1.000\nstep 20 fwd "
           "avg=5.000\n",
           "--by name"),
       "name sum",
       {"fwd 100", "load 20"}},
      {"lost lines lose nothing", ask(Printed({10, 20, 30, 90, 100})), "sum", {"100"}},
      {"swapped lines", ask(Printed({1, 11, 31, 21, 41})), "run sum", {"1 41"}},
      {"a log that begins late",
       ask(Printed({5001, 5011, 5021})),
       "sum count",
       {"30 30"},
       {"late_start"}},
      {"a later epoch whose first lines are lost",
       ask(Printed({10, 20}, "epoch 1 ") + Printed({1, 50}, "epoch 2 ")),
       "sum",
       {"70"}},
  });
}

TEST(PrintedMeans, CountOnceHoweverOftenTheyArePrinted) {
  const auto ask = [](const std::string& log) { return Question{log, "", MeansOver("interval")}; };
  ExpectAll({
      {"by two handlers", ask(Printed({10, 10, 20, 20})), "run sum", {"1 20"}},
      {"by ranks with other values",
       ask("step 10 avg=1\nstep 10 avg=2\n"),
       "run sum",
       {"1 10"},
       {"repeated_batch"}},
      {"by a rank that trails", ask(Printed({10, 10, 20, 30, 20, 30})), "run sum", {"1 30"}},
      {"a restart is no trailing rank, even after a repeat",
       ask(Printed({10, 20, 30, 30, 10, 20})),
       "run sum",
       {"1 30", "2 20"}},
      {"a job that fails after its first line starts again",
       ask("step 10 avg=2\n" + std::string(200, '\n') + Printed({10, 20})),
       "run sum",
       {"1 20", "2 20"}},
      {"a restart of all ranks is still one",
       ask(Printed({10, 10, 20, 20, 10, 10})),
       "run sum",
       {"1 20", "2 10"}},
  });
}

}  // namespace
}  // namespace batchtime::engine_test::means
