#pragma once

#include <string_view>

#include "extract/record.h"
#include "sample/sample_sink.h"

namespace batchtime {

/// Warns of the numbers that could not be read; throws Error where going on would be a guess.
/// `text` is the record's line, if it has one.
void ReportFaults(const Record& record, std::string_view text, const Destination& destination);

}  // namespace batchtime
