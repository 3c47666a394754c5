#pragma once

#include <string>
#include <vector>

#include "parser/toml_table.h"
#include "query/query.h"
#include "query/schema.h"

namespace batchtime {

/// The `[metric.NAME]` tables of a parser file. A later one replaces an earlier one of its name.
void ReadMetrics(const TomlTable& file, std::vector<Metric>& metrics);

/// One `[[section]]`.
View ReadSection(const TomlTable& section);

/// A schema or query in the syntax of a parser file, and back. Saved summaries hold these.
std::string WriteQuery(const Query& query);
Query ReadQuery(const std::string& text, const std::string& file);
std::string WriteSchema(const Schema& schema);
Schema ReadSchema(const std::string& text, const std::string& file);

}  // namespace batchtime
