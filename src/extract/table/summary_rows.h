#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "extract/fields/field_reader.h"

// Tells the rows that sum a table up, such as `Total` or `Average`, from the rows that they cover.
namespace batchtime {

/// For the label of a row that is a total wherever it stands.
inline constexpr std::string_view kTotalLabel =
    R"((?i)^\W*(?:(?:grand|sub)[ _-]?)?(?:totals?|overall)(?:(?:[ _]\w+){0,2}[ _]?)"
    R"((?:time|latency|duration|elapsed|[mun]s))?(?: ?[(\[].*)?\W*$|^[\w ]+ total:?$)";

/// For the label of a row that is a statistic, unless it is an operator of that name.
inline constexpr std::string_view kStatisticLabel =
    R"((?i)^\W*(?:sum|all|average|avg|mean|geomean|median|min|minimum|max|maximum|std|stdev|)"
    R"(stddev)(?:[ _](?:time|latency|of all))?\W*$)";

/// Quick enough for every row of a large table.
bool IsTotalLabel(std::string_view cell);
bool IsStatisticLabel(std::string_view cell);

/// Whether the rows that are labelled like a statistic in `column` are ordinary ones: one of them
/// is not what its label says of the rows above, or there are no others.
bool StatisticsAreNames(std::span<const FieldTexts> rows, std::size_t column);

}  // namespace batchtime
