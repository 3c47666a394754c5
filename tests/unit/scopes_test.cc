#include <fmt/format.h>

#include "sample/batch_numbering.h"
#include "unit/engine.h"

namespace batchtime::engine_test::scopes {
namespace {

constexpr const char* kSteps = R"(
name = "steps"
[[rule]]
match = '^(?:run (?P<run>\w+) )?(?:epoch %{int:epoch} )?(?:(?P<phase>train|val) )?step %{int:batch} t=%{s:t}'
[[rule]]
match = '^begin'
scope = "open-run"
[[rule]]
match = '^batch %{int:batch}'
scope = "open-batch"
[[rule]]
match = '^part t=%{s:t}'
)";

std::string Steps(const std::vector<int>& numbers) {
  return LogOf(numbers, [](int step) { return fmt::format("step {} t=1", step); });
}

TEST(BatchNumbering, CountsAllBatchesBeforeOneWhetherPrintedOrNot) {
  BatchNumbering numbering;
  EXPECT_EQ(numbering.Next(Symbol::Integer(0), 50, 50), 49);
  EXPECT_EQ(numbering.Next(Symbol::Integer(0), 100, 1), 99);
  EXPECT_EQ(numbering.Next(Symbol::Integer(1), 7, 1), 100);
  EXPECT_EQ(numbering.Next(Symbol::Integer(1), 9, 1), 102);
  EXPECT_EQ(numbering.Next(Symbol::Integer(2), 10, 10), 112);
}

TEST(Scopes, FollowRunsEpochsAndPhases) {
  ExpectAll({
      {"a number that goes back is a restart",
       {Steps({1, 2, 3, 1, 2}), "", kSteps},
       "run count",
       {"1 3", "2 2"}},
      {"so is an epoch that goes back",
       {"epoch 1 step 1 t=1\nepoch 2 step 1 t=2\nepoch 1 step 5 t=4\n", "", kSteps},
       "run sum",
       {"1 3", "2 4"}},
      {"with -e it is the next epoch",
       {Steps({1, 2, 1}), "-e 'step %{int:batch} t=%{s:t}' --by epoch"},
       "run epoch count",
       {"1 0 2", "1 1 1"}},
      {"a run that measured nothing goes on",
       {"begin\nbegin\n" + Steps({1}) + "begin\n" + Steps({5}), "", kSteps},
       "run",
       {"1", "2"}},
      {"validation starts afresh, and training goes on",
       {"train step 1 t=1\nval step 1 t=2\nval step 2 t=2\ntrain step 2 t=3\nval step 1 t=2\n",
        "--stats per_batch", kSteps},
       "run phase per_batch",
       {"1 train 2", "1 val 2"}},
      {"swapped lines are no restart",
       {Steps({10, 20, 40, 30, 50}), "--stats count,per_batch", kSteps},
       "run count per_batch",
       {"1 5 1"}},
      {"a return to a checkpoint between two lines is one",
       {Steps({10, 20, 30, 25, 35}), "", kSteps},
       "run count",
       {"1 3", "2 2"}},
      {"ranks that share a log are noticed",
       {Steps({1, 2, 1, 3, 2, 4, 3}), "--across run=sum", kSteps},
       "count",
       {"7"},
       {"repeated_batch"}},
      {"also where each opens the batch",
       {"batch 0\npart t=1\nbatch 1\nbatch 1\npart t=1\n", "", kSteps},
       "run count",
       {"1 2"},
       {"repeated_batch"}},
  });
}

TEST(Scopes, KeepStreamsApart) {
  const std::string runs =
      "run A step 0 t=1\nrun B step 0 t=2\nrun A step 1 t=3\nrun B step 1 t=4\npart t=10\n";
  ExpectAll({
      {"runs may interleave, and a line belongs to the last one named",
       {runs, "--stats per_batch", kSteps},
       "run per_batch",
       {"A 2", "B 8"}},
      {"each has its own first batch", {runs, "--skip 1", kSteps}, "run sum", {"A 3", "B 14"}},
      {"a named run can restart",
       {"run A step 5 t=1\nrun B step 5 t=2\nrun A step 1 t=4\n", "", kSteps},
       "run sum",
       {"A 1", "A/2 4", "B 2"}},
      {"ranks within a file that a path names are not added",
       {"[0] step 1 t=1\n[1] step 1 t=2\n", "--path-labels '(?P<rank>t)ext'", kSteps},
       "rank sum",
       {"t 1", "t/1 2"},
       {"ranks_in_rank"}},
  });
}

TEST(Scopes, SetABatchThatWasCutShortAside) {
  const std::string log =
      "batch 0\npart t=1\npart t=1\nbatch 1\npart t=2\npart t=2\nbatch 2\npart t=9\n";
  ExpectAll({
      {"it counts in the sum only",
       {log, "--stats sum,per_batch", kSteps},
       "sum per_batch",
       {"15 3"},
       {"cut_batch"}},
      {"its row is marked",
       {log, "--by batch", kSteps},
       "batch basis",
       {"0 exact", "1 exact", "2 estimated"},
       {"cut_batch"}},
      {"also before a restart",
       {log + log, "--stats per_batch", kSteps},
       "run per_batch",
       {"1 3", "2 3"},
       {"cut_batch"}},
  });
}

TEST(Scopes, LetRowsInheritNothing) {
  const std::string unordered = R"(
name = "rows"
ordered = false
[[rule]]
match = '^(?:(?P<phase>[a-z]+) )?(?:%{int:batch} )?t=%{s:t}'
)";
  ExpectAll({
      {"an empty cell",
       {"epoch,phase,t_s\n1,a,1\n,a,2\n1,,4\n", "-p csv -m t --by epoch"},
       "phase epoch sum",
       {"a - 2", "- 1 4", "a 1 1"}},
      {"a line of an unordered parser",
       {"val 3 t=1\nt=2\n", "--by batch", unordered},
       "phase batch sum",
       {"- - 2", "val 3 1"}},
      {"batches in any order",
       {"phase,batch,t_s\ntrain,0,1\ntrain,1,1\nval,1,1\nval,0,1\ntrain,0,2\n",
        "-p csv -m t --stats per_batch"},
       "phase per_batch",
       {"train 2", "val 1"}},
      {"the first batch is the lowest",
       {"batch,t_s\n2,1\n1,10\n0,100\n2,1\n", "-p csv -m t --skip 1"},
       "sum",
       {"12"}},
  });
}

TEST(Rules, KeepVariablesAndCounts) {
  const std::string pairs = R"(
name = "pairs"
[[rule]]
match = 'start %{int:_id} at %{s:_now}'
per = "_id"
set = { _start = "_now" }
[[rule]]
match = 'stop %{int:_id} at %{s:_now} calls %{int:_calls}'
per = "_id"
samples = [{ metric = "timer_time", value = "_now - _start", count = "_calls" }]
)";
  ExpectAll({
      {"for each value of an integer",
       {"start 1 at 0\nstart 2 at 10\nstop 1 at 11 calls 1\nstop 2 at 12 calls 1\n", "", pairs},
       "sum",
       {"13"}},
      {"a sample sees them as they were at its line",
       {"start 1 at 0\nstop 1 at 1 calls 1\nstart 1 at 5\nstop 1 at 7 calls 1\nstart 1 at 9\n", "",
        pairs},
       "sum",
       {"3"}},
      {"no call is no event",
       {"start 1 at 0\nstop 1 at 10 calls 1\nstop 1 at 0 calls 0\n", "", pairs},
       "count mean",
       {"1 10"}},
  });
}

}  // namespace
}  // namespace batchtime::engine_test::scopes
