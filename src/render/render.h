// A Document as text, in each output format.
#pragma once

#include <string>

#include "batchtime/style.h"
#include "render/figures.h"
#include "render/line_writer.h"
#include "report/document.h"

namespace batchtime {

Audience AudienceOf(Format format);

/// `document` was made for AudienceOf(style.format).
void Render(const Document& document, const Style& style, const Outlet& outlet);
std::string Render(const Document& document, const Style& style);

// One for each format.
std::string RenderTable(const Document& document, const FigureWriter& figures, bool colour);
void WriteCsv(const Document& document, const FigureWriter& figures, char separator,
              const Outlet& outlet);
void WriteJson(const Document& document, const FigureWriter& figures, const Outlet& outlet);
/// Weights are whole nanoseconds, unless a unit was chosen.
void WriteFolded(const Document& document, const FigureWriter& figures, const Outlet& outlet);
std::string RenderMarkdown(const Document& document, const FigureWriter& figures);
std::string RenderHtml(const Document& document, const FigureWriter& figures);

/// The members `"partial"` and `"diagnostics"` of a JSON report.
std::string DiagnosticsJson(const Diagnostics& diagnostics);
/// An integer as a number, text as a string, and null if absent.
void AppendJsonLabel(std::string& out, Symbol value);

}  // namespace batchtime
