#include <fmt/format.h>

#include <algorithm>

#include "authoring/draft.h"
#include "base/spelling.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/parser_tests.h"
#include "parser/catalogue.h"
#include "parser/embedded_files.h"
#include "render/escape.h"
#include "render/render.h"

namespace batchtime {
namespace {

Status Deliver(const Arguments& arguments, std::string_view text) {
  Output output(arguments.output);
  output.Write(text);
  output.Commit();
  return Status::kDone;
}

std::vector<std::shared_ptr<const KnownParser>> ByName(Catalogue catalogue) {
  std::ranges::sort(catalogue.parsers, {},
                    [](const auto& known) { return known->signature().name; });
  return std::move(catalogue.parsers);
}

}  // namespace

Status ListParsers(const Arguments& arguments) {
  const bool in_full =
      arguments.style.format != Format::kTable;  // The metrics do not fit a screen.
  Grid grid;
  grid.name = "parsers";
  grid.has_unit = false;
  grid.label_columns = {{"name"}};
  grid.remark_columns = {"description"};
  if (in_full) grid.remark_columns.insert(grid.remark_columns.end(), {"metrics", "sections"});
  for (const auto& known : ByName(Catalogue::Everything())) {
    Grid::Line& line = grid.lines.emplace_back(
        Grid::Line{{known->signature().name}, {}, {}, {Symbol(known->signature().description)}});
    if (!in_full) continue;
    const Schema& schema = *known->parser().schema;
    std::vector<std::string> metrics;
    for (const Metric& metric : schema.metrics) {
      if (!metric.hidden && !schema.open) metrics.push_back(metric.name.str());
    }
    std::vector<std::string> sections;
    for (const View& section : schema.sections) sections.push_back(section.name);
    line.remarks.emplace_back(schema.open ? "(named by the input)" : ListNames(metrics));
    line.remarks.emplace_back(sections.empty() ? "" : ListNames(sections));
  }
  Document document;
  document.grids = {std::move(grid)};
  return Deliver(arguments, Render(document, arguments.style));
}

Status ShowParser(const Arguments& arguments) {
  const std::vector<std::string>& names = arguments.request.inputs;
  if (names.size() != 1) throw Error("parsers show takes one name");
  for (const EmbeddedFile& part : SharedParts()) {
    if (part.name == names[0]) return Deliver(arguments, part.text);
  }
  return Deliver(arguments, Catalogue::Chosen(names, {}).parsers.front()->text());
}

Status NewParser(const Arguments& arguments) {
  return Deliver(arguments, DraftParser(arguments.request));
}

Status TestParsers(const Arguments& arguments) {
  std::vector<std::shared_ptr<const KnownParser>> parsers;
  for (const std::string& name : arguments.request.inputs)
    parsers.push_back(Catalogue::Chosen({name}, {}).parsers.front());
  if (parsers.empty()) parsers = ByName(Catalogue::Everything());
  std::string text;
  TestCount count;
  for (const auto& known : parsers) {
    // Loaded anew, so that every pattern of a built-in is compiled too.
    for (const std::string& failure :
         RunParserTests(LoadParser(known->text(), known->file()), count)) {
      text += Printable(failure) + "\n";
    }
  }
  Deliver(arguments, text + fmt::format("{} passed, {} failed\n", count.passed, count.failed));
  return count.failed > 0 ? Status::kCheckFailed : Status::kDone;
}

}  // namespace batchtime
