#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "unit/table_cases.h"

namespace batchtime {
namespace {

/// Runs the cases with a parser that has these rules.
void ExpectWithRules(const std::string& rules, const std::vector<TableCase>& cases) {
  const std::string path = testing::TempDir() + "table-rule-" + std::to_string(getpid()) + ".toml";
  std::ofstream(path) << "name = 'mine'\n" << rules;
  ExpectTableCases("-p " + path, cases);
  std::filesystem::remove(path);
}

TEST(AlignedTables, ReadRowsAsPeoplePrintThem) {
  const std::string header = "Name        Ranks   Time   Share\n";
  ExpectWithRules(
      R"([[rule]]
         header = '^Name'
         end = '^Total'
         resembles = '\d'
         columns = [{ heading = 'Name', read = "text:name", cell = '\S.*?' },
                    { heading = 'Time', read = "s:t" }])",
      {{"names with blanks and numbers", header + "step 2 of 3     4    1.5    10.0\n", "", "1.5"},
       {"single blanks", header + "a b 4 1.5 10.0\n", "", "1.5"},
       {"a blank cell", header + "Rest                 2.5    20.0\n", "", "2.5"},
       {"two blank cells", header + "Rest                 2.5\n", "", "2.5"},
       {"box drawing", "Name ┃ Time\n━━━━━╇━━━━\na b  │ 3\n", "", "3"},
       {"the end is no row", header + "a   4   1.5   10.0\nTotal   4   1.5   10.0\n", "", "1.5"},
       {"cells under no heading", header + "a 4 1 9\nRest  2.5  20.0\n", "", "1",
        "text:3: left out a row that does not fit its header, since it has no cell for 'Share'"},
       {"a word for a number", header + "a 4 1 9\nb   4   slow   9\n", "", "1",
        "'slow' does not fit under 'Time'"}});
}

TEST(AlignedTables, CountRowsWithTheSameKeyOnce) {
  ExpectWithRules(R"([[rule]]
                     header = '^Node'
                     once = ["layer"]
                     columns = [{ heading = 'Node', read = "text:layer" }, { heading = 'Time', read = "s:t" }])",
                  {{"in one table", "Node Time Shape\na 1 2x2\na 1 3x3\nb 1 2x2\n", "", "2"},
                   {"not across tables", "Node Time\na 1\nNode Time\na 2\n", "", "3"}});
}

TEST(StatedTotals, AreHeldAgainstTheRows) {
  ExpectWithRules(
      R"([[rule]]
         match = '^run'
         scope = "open-run"
         [[rule]]
         match = '^op (?P<name>\w+) %{s:kernel_time}$'
         [[rule]]
         match = '^mean (?P<name>\w+) %{s:_mean} x%{int:_calls}$'
         samples = [{ metric = "kernel_time", value = "_mean * _calls", count = "_calls" }]
         [[rule]]
         match = '^total %{s:_total}$'
         totals = [{ metric = "kernel_time", value = "_total" }])",
      {{"a shortfall", "op a 1.0\ntotal 3.0\n", "--where 'name=(not listed)'", "2"},
       {"before the rows", "total 3.0\nop a 1.0\n", "", "3"},
       {"only rounding", "op a 1.0\nop b 1.0\ntotal 2.1\n", "", "2"},
       {"the rounding of a mean", "mean a 0.1 x100\ntotal 13.0\n", "", "10"},
       {"each run apart", "op a 1.0\ntotal 1.0\nrun\nop a 1.0\ntotal 5.0\n", "--where run=1", "1"},
       {"no event is invented", "op a 1.0\ntotal 3.0\n", "--stats count", "1"},
       {"an excess", "op a 2.0\nop b 2.0\ntotal 3.0\n", "", "4",
        "text:3: the rows of kernel_time add up to 4 s, more than the stated total of 3 s"}});
}

TEST(JsonPaths, StartAtTheRecord) {
  const std::string input = R"({"t": 100, "runs": [{"t": 1, "a.b": 2, "in": {"u": 3}}]})";
  ExpectWithRules(R"(reads = "json"
                     [[rule]]
                     each = "runs[]"
                     json = { ".t" = "s:own", "t" = "s:root", 'a\.b' = "s:dotted", "in.u" = "s:inner" })",
                  {{"with a dot", input, "-m own", "1"},
                   {"the root first", input, "-m root", "100"},
                   {"a dot in a key", input, "-m dotted", "2"},
                   {"where the root lacks the key", input, "-m inner", "3"}});
}

}  // namespace
}  // namespace batchtime
