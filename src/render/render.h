#pragma once

#include <string>

#include "batchtime/style.h"
#include "render/figures.h"
#include "report/document.h"

namespace batchtime {

Audience AudienceOf(Format format);

/// `document` was made for AudienceOf(style.format).
std::string Render(const Document& document, const Style& style);

// One for each format.
std::string RenderTable(const Document& document, const FigureWriter& figures, bool colour);
std::string RenderCsv(const Document& document, const FigureWriter& figures, char separator);
std::string RenderJson(const Document& document, const FigureWriter& figures);
std::string RenderMarkdown(const Document& document, const FigureWriter& figures);
std::string RenderHtml(const Document& document, const FigureWriter& figures);

/// The members `"partial"` and `"diagnostics"` of a JSON report.
std::string DiagnosticsJson(const Diagnostics& diagnostics);
/// An integer as a number, text as a string, and null if absent.
void AppendJsonLabel(std::string& out, Symbol value);

}  // namespace batchtime
