#pragma once

#include <string>
#include <vector>

#include "report/document.h"
#include "report/trend/history.h"

// A trend as sentences, tables and charts.
namespace batchtime {

Document MakeTrend(const Histories& histories, Audience audience);

/// Only the table of the newest run, whose change is the trend's single value.
Grid NewestRunGrid(const Histories& histories, Audience audience);

/// A sentence for each row whose newest run is worse than the steady stretch before it by more
/// than `percent` and than noise, and for all that the newest run lacks.
std::vector<std::string> Regressions(const Histories& histories, const Decimal& percent);

}  // namespace batchtime
