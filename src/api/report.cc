#include "report/report.h"

#include <fmt/format.h>

#include <algorithm>

#include "aggregate/summary_file.h"
#include "api/contents.h"
#include "parser/schema_file.h"
#include "read/reading.h"
#include "render/render.h"

namespace batchtime {

std::string_view Version() { return BATCHTIME_VERSION; }

void Report::Write(const Style& style, const Writer& write) const {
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

std::string Report::Value(const Style& style) const {
  if (!contents_->document) throw Error("this report has no value");
  const FigureWriter figures(style);
  const auto [value, dimension] =
      SingleFigure(contents_->document(Audience::kPrograms), contents_->value_column);
  // A bare number does not show that its unit was not applied.
  const bool has_unit = dimension.text() != "count" && dimension.text() != "fraction";
  if (figures.has_units() && has_unit && figures.ChosenUnit(dimension) == nullptr) {
    throw Error(fmt::format("--unit {} does not fit this value, which is {}", style.units.front(),
                            dimension ? "in " + dimension.str() : "a plain number"));
  }
  return figures.Exact(value, dimension);
}

std::string Report::Save() const {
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
    Document document = MakeReport(shared->summary, shared->query, audience);
    try {
      if (std::ranges::all_of(document.grids, [](const Grid& grid) { return grid.size() == 0; })) {
        FailForNothingSelected(shared->summary, shared->query);
      }
    } catch (const Error& error) {
      RethrowWithWarnings(error, shared->summary.diagnostics);
    }
    return document;
  };
  if (saves)
    contents->save = [shared] {
      return WriteSummary(shared->summary, WriteQuery(shared->saved_query),
                          shared->how_read);
    };
  return Report(contents);
}

Report Summarize(const Request& request) {
  return ReportOf(ScanInputs(CheckedRequest(request)), request.for_saving);
}

}  // namespace batchtime
