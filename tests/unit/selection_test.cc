#include <fmt/format.h>

#include "unit/engine.h"

namespace batchtime::engine_test::selection {
namespace {

TEST(Selection, PicksSamplesByLabelAndBatch) {
  const auto ask = [](const char* options) {
    return Question{
        "step 1 v=1.1 t=1\nstep 2 v=1.10 t=2\nstep 3 v=2.0 t=4\nstep 4 v=x t=8\nstep 5 t=16\n",
        fmt::format(R"(-e 'step %{{int:batch}} (?:v=(?P<v>\S+) )?t=%{{s:t}}' {})", options)};
  };
  ExpectAll({
      {"a version is no number", ask("--where v=1.1"), "sum", {"1"}},
      {"a whole number in any spelling", ask("--where v=2"), "sum", {"4"}},
      {"an exponent", ask("--where v=11e-1"), "sum", {"3"}},
      {"a sample without the label is unequal", ask("--where v!=x"), "sum", {"23"}},
      {"and has no order", ask("--where v>=1.5"), "sum", {"4"}},
      {"a pattern", ask("--where v~^1"), "sum", {"3"}},
      {"several ranges", ask("-b 5,1..2,2"), "sum", {"19"}},
      {"filters on the batch", ask("--where batch>=2 --where batch!=3 -b 1..4"), "sum", {"10"}},
      {"a pattern for it", ask("--where batch~[15]"), "sum", {"17"}},
      {"skipping goes by position", ask("--skip 3"), "sum", {"24"}},
  });
}

TEST(Selection, CutsAPrintedMeanIntoEstimates) {
  const auto ask = [](const char* options) {
    return Question{"step 50 avg=1\nstep 100 avg=2\n", options, R"(
name = "means"
[[rule]]
match = 'step %{int:batch} avg=%{s:t}'
mean = { over = "interval" }
)"};
  };
  const std::string columns = "sum count basis";
  ExpectAll({
      {"whole intervals stay exact", ask("-b 51..100"), columns, {"100 50 exact"}},
      {"a range across two", ask("-b 46..55"), columns, {"15 10 estimated"}},
      {"one batch", ask("-b 100"), columns, {"2 1 estimated"}},
      {"the same with --where", ask("--where batch=100"), columns, {"2 1 estimated"}},
      {"all but one",
       ask("--where batch!=70 --stats sum,per_batch --precision 3"),
       "sum per_batch",
       {"148.000 1.495"}},
      {"the first batches", ask("--skip 60"), columns, {"80 40 estimated"}},
  });
}

}  // namespace
}  // namespace batchtime::engine_test::selection
