// The wall-clock account as people get it: in sentences, as a timeline, and in tidier tables.
#pragma once

#include <vector>

#include "aggregate/summary.h"
#include "query/query.h"
#include "report/document.h"
#include "report/insight/finding.h"

namespace batchtime {

/// About the file that loses the most time. None if the summary has no account.
std::vector<Finding> ClockFindings(const Summary& summary);

/// One for each of the first few files.
std::vector<Chart> ClockTimelines(const Summary& summary);

/// For people, leaves out what says nothing: activities that took no time, and a sum of silences.
/// The timeline gets fewer lines, unless the query has chosen its figures or rows.
void TidyClockTable(Grid& grid, const Query& query);

}  // namespace batchtime
