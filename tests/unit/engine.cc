#include "unit/engine.h"

#include <algorithm>

#include "aggregate/summary_file.h"
#include "base/text.h"
#include "batchtime/arguments.h"
#include "read/scan.h"
#include "render/render.h"
#include "report/report.h"

namespace batchtime::engine_test {
namespace {

Lines CellsIn(std::string_view line) {
  Lines cells(1);
  for (const char c : line) c == '\t' ? void(cells.emplace_back()) : cells.back().push_back(c);
  return cells;
}

}  // namespace

Lines Answer::Cells(const std::string& columns) const {
  const std::vector<std::string_view> lines = SplitUntrimmed(table, "\n");
  const Lines header = CellsIn(lines.at(0));
  Lines rows;
  for (std::size_t i = 1; i < lines.size(); ++i) {
    const Lines cells = CellsIn(lines[i]);
    std::string row;
    for (const std::string_view name : Split(columns, " ")) {
      const std::string& cell = cells.at(std::ranges::find(header, name) - header.begin());
      row += (row.empty() ? "" : " ") + (cell.empty() ? "-" : cell);
    }
    rows.push_back(row);
  }
  return rows;
}

Answer Ask(const Question& question, const Engine& engine) {
  Arguments arguments = ParseArguments(question.options + " -f tsv");
  arguments.request.text = question.log;
  CheckedRequest checked(arguments.request);
  if (!question.parser.empty())
    checked.catalogue = {{LoadParser(question.parser, "test.toml")}, false};
  checked.extract.chunk_size = engine.chunk_size;
  checked.extract.short_cuts = !engine.plain;
  checked.extract.counts = engine.counts;
  checked.threads = engine.threads;
  const Scan scan = ScanInputs(checked);

  Answer answer{Render(MakeReport(scan.summary, scan.query, Audience::kPrograms), arguments.style),
                {},
                WriteSummary(scan.summary, "", std::nullopt)};
  for (const Diagnostic& diagnostic : scan.summary.diagnostics.entries())
    answer.warnings.push_back(diagnostic.kind);
  return answer;
}

void ExpectAll(const std::vector<Case>& cases) {
  for (const Case& one : cases) {
    for (const Engine& engine : {Engine{1 << 18, 1, false}, Engine{1, 3, false}}) {
      SCOPED_TRACE(one.name + (engine.threads > 1 ? ", line by line" : ""));
      const Answer answer = Ask(one.question, engine);
      EXPECT_EQ(answer.Cells(one.columns), one.rows);
      EXPECT_EQ(answer.warnings, one.warnings);
    }
  }
}

}  // namespace batchtime::engine_test
