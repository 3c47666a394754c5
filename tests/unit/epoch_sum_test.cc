#include <fmt/format.h>

#include "unit/engine.h"

namespace batchtime::engine_test::epoch_sum {
namespace {

Question Sum(const std::string& log, std::string_view keys = "") {
  return {log, "-m epoch_time",
          fmt::format(R"(
name = "sums"
include = ["training-report"]
[[rule]]
match = '(?P<phase>train|val) %{{int:epoch}} %{{int:batch}}/%{{int:_all}} %{{s:_step}}'
samples = [{{ metric = "epoch_time", each = "_step", total = "_all"{} }}]
)",
                      keys)};
}

TEST(EpochSum, ScalesTheStepsOfEpochsThatEnd) {
  const std::string columns = "sum count";
  const std::string epoch = "train 1 10/25 1\ntrain 1 20/25 3\n";
  ExpectAll({
      {"steps after the last line", Sum(epoch), columns, {"50 1"}},
      {"a mean so far", Sum(epoch, ", so_far = true"), columns, {"75 1"}},
      {"a short last interval", Sum(epoch + "train 1 25/25 4\n"), columns, {"60 1"}},
      {"a line that comes twice", Sum(epoch + "train 1 20/25 3\n"), columns, {"50 1"}},
      {"an epoch that breaks off", Sum(epoch + "train 2 10/25 1\n"), columns, {"50 1"}},
      {"a run that begins again", Sum(epoch + epoch), "run sum", {"1 50", "2 50"}},
      {"validation in between",
       Sum("train 1 10/25 1\nval 1 5/5 9\ntrain 1 20/25 3\n"),
       columns,
       {"50 1"}},
      {"a step zero", Sum("train 1 0/3 4\ntrain 1 1/3 1\ntrain 1 2/3 1\n"), columns, {"6 1"}},
      {"steps from zero that begin later",
       Sum("train 1 4/10 1\ntrain 1 9/10 3\n", R"(, first = "0")"),
       columns,
       {"20 1"}},
  });
}

}  // namespace
}  // namespace batchtime::engine_test::epoch_sum
