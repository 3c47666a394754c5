#include "batchtime/parsers.h"

#include <algorithm>

#include "api/contents.h"
#include "authoring/draft.h"
#include "authoring/parser_tests.h"
#include "base/spelling.h"
#include "parser/catalogue.h"
#include "parser/embedded_files.h"

namespace batchtime {
namespace {

std::vector<std::shared_ptr<const KnownParser>> ByName(Catalogue catalogue) {
  std::ranges::sort(catalogue.parsers, {},
                    [](const auto& known) { return known->signature().name; });
  return std::move(catalogue.parsers);
}

}  // namespace

Report ListParsers(bool in_full, const std::vector<std::string>& folders) {
  const OwnDictionary dictionary;
  Grid grid;
  grid.name = "parsers";
  grid.has_unit = false;
  grid.label_columns = {{"name"}};
  grid.remark_columns = {"description"};
  if (in_full) grid.remark_columns.insert(grid.remark_columns.end(), {"metrics", "sections"});
  for (const auto& known : ByName(Catalogue::Everything(folders))) {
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
  auto contents = std::make_shared<Report::Contents>();
  contents->document = [document](Audience /*audience*/) { return document; };
  return Report(contents);
}

std::string ShowParser(const std::string& name, const std::vector<std::string>& folders) {
  const OwnDictionary dictionary;
  for (const EmbeddedFile& part : SharedParts()) {
    if (part.name == name) return std::string(part.text);
  }
  return Catalogue::Chosen({name}, {}, folders).parsers.front()->text();
}

std::string NewParser(const Request& request) {
  const OwnDictionary dictionary;
  return DraftParser(request);
}

ParserTestResults TestParsers(const std::vector<std::string>& names_or_files,
                              const std::vector<std::string>& folders) {
  const OwnDictionary dictionary;
  std::vector<std::shared_ptr<const KnownParser>> parsers;
  parsers.reserve(names_or_files.size());
  for (const std::string& name : names_or_files)
    parsers.push_back(Catalogue::Chosen({name}, {}, folders).parsers.front());
  if (parsers.empty()) parsers = ByName(Catalogue::Everything(folders));
  ParserTestResults results;
  // Loaded anew, so that every pattern of a built-in is compiled too.
  for (const auto& known : parsers)
    RunParserTests(LoadParser(known->text(), known->file()), results);
  return results;
}

}  // namespace batchtime
