#pragma once

#include <string>
#include <string_view>

#include "batchtime/batchtime.h"
#include "sample/symbol.h"

// Text from a log stays text, wherever it is shown.
namespace batchtime {

/// Quoted where it must be, and with an apostrophe before what a spreadsheet would evaluate.
void AppendCell(std::string& out, Symbol value, char separator);

std::string EscapeMarkdown(std::string_view text);
std::string EscapeHtml(std::string_view text);

}  // namespace batchtime
