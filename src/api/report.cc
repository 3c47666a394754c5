#include "report/report.h"

#include <fmt/format.h>

#include <algorithm>

#include "aggregate/summary_file.h"
#include "api/contents.h"
#include "api/results.h"
#include "parser/schema_file.h"
#include "read/reading.h"
#include "render/render.h"

namespace batchtime {
namespace {

Document ReportOrFail(const Summary& summary, const Query& query, Audience audience) {
  Document document = MakeReport(summary, query, audience);
  try {
    if (std::ranges::all_of(document.grids, [](const Grid& grid) { return grid.size() == 0; }))
      FailForNothingSelected(summary, query);
  } catch (const Error& error) {
    RethrowWithWarnings(error, summary.diagnostics);
  }
  return document;
}

}  // namespace

std::string_view Version() { return BATCHTIME_VERSION; }

std::vector<result::Table> Report::Tables(const Style& style) const {
  const Dictionary::Use use(*contents_->dictionary);
  if (!contents_->document) return {};
  const FigureWriter figures(style);
  const Document document = contents_->document(Audience::kPrograms);
  std::vector<result::Table> tables;
  tables.reserve(document.grids.size());
  for (const Grid& grid : document.grids) tables.push_back(ToResult(grid, figures));
  return tables;
}

std::vector<std::string> Report::Findings() const {
  const Dictionary::Use use(*contents_->dictionary);
  if (!contents_->document) return {};
  return contents_->document(Audience::kPrograms).findings;
}

std::vector<result::Diagnostic> Report::Diagnostics() const {
  std::vector<result::Diagnostic> all;
  for (const Diagnostic& diagnostic : contents_->diagnostics.entries())
    all.push_back(ToResult(diagnostic));
  return all;
}

void Report::Write(const Style& style, const Writer& write) const {
  const Dictionary::Use use(*contents_->dictionary);
  if (!contents_->document) return;
  Document document = contents_->document(AudienceOf(style.format));
  document.diagnostics = contents_->diagnostics;
  batchtime::Render(document, style, {write, contents_->threads});
}

std::string Report::Render(const Style& style) const {
  std::string text;
  Write(style, [&](std::string_view piece) { text += piece; });
  return text;
}

std::string Report::Value(const Style& style) const { return Number(style).text; }

result::Number Report::Number(const Style& style) const {
  const Dictionary::Use use(*contents_->dictionary);
  if (!contents_->document) throw Error("this report has no value");
  const FigureWriter figures(style);
  const Document document = contents_->document_for_value
                                ? contents_->document_for_value()
                                : contents_->document(Audience::kPrograms);
  const auto [value, dimension] = SingleFigure(document, contents_->value_column);
  // A bare number does not show that its unit was not applied.
  const bool has_unit = dimension.text() != "count" && dimension.text() != "fraction";
  if (figures.has_units() && has_unit && figures.ChosenUnit(dimension) == nullptr) {
    throw Error(fmt::format("--unit {} does not fit this value, which is {}", style.units.front(),
                            dimension ? "in " + dimension.str() : "a plain number"));
  }
  Grid::Line room;
  const bool estimated = std::ranges::any_of(document.grids, [&](const Grid& grid) {
    return grid.size() > 0 && Contains(grid.LineAt(0, room).remarks, kEstimatedBasis);
  });
  return ToResult(value, dimension, estimated, figures);
}

std::string Report::Save() const {
  const Dictionary::Use use(*contents_->dictionary);
  if (!contents_->save) throw Error("this report was not made for saving");
  return contents_->save();
}

std::vector<std::string> Report::Warnings() const {
  std::vector<std::string> lines;
  for (const Diagnostic& diagnostic : contents_->diagnostics.entries())
    lines.push_back(diagnostic.str());
  return lines;
}

const std::vector<std::string>& Report::Regressions() const { return contents_->regressions; }

bool Report::WasMadeFrom(const std::string& path) const {
  const std::optional<FileIdentity> identity = IdentifyFile(path);
  return identity && Contains(contents_->files, *identity);
}

Report ReportOf(Scan scan, bool saves) {
  const auto shared = std::make_shared<const Scan>(std::move(scan));
  auto contents = std::make_shared<Report::Contents>();
  contents->diagnostics = shared->summary.diagnostics;
  contents->files = shared->files;
  contents->threads = shared->threads;
  contents->document = [shared](Audience audience) {
    return ReportOrFail(shared->summary, shared->query, audience);
  };
  contents->document_for_value = [shared] {
    Query query = shared->query;
    query.single_value = true;
    return ReportOrFail(shared->summary, query, Audience::kPrograms);
  };
  if (saves)
    contents->save = [shared] {
      return WriteSummary(shared->summary, WriteQuery(shared->saved_query), shared->reading);
    };
  return Report(contents);
}

Report Summarize(const Request& request) {
  const OwnDictionary dictionary;
  return ReportOf(ScanInputs(CheckedRequest(request)), request.for_saving);
}

}  // namespace batchtime
