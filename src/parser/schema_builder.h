#pragma once

#include <vector>

#include "parser/parser.h"

namespace batchtime {

/// Completes a schema with the keys and metrics that a parser's rules yield, and checks the
/// names that its expressions use. `declared` holds the `[metric.NAME]` tables in force; those
/// that the parser cannot yield are left out. Throws Error.
void DescribeRules(Parser& parser, const std::vector<Metric>& declared, Schema& schema);

/// Throws Error if the view names a metric or key that the schema lacks.
void CheckNames(const View& view, const std::vector<const Schema*>& schemas);

}  // namespace batchtime
