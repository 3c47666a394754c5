// Writes the parser file for the tables of an input.
#pragma once

#include <string>
#include <vector>

#include "infer/table/table_plan.h"

namespace batchtime::infer::table {

/// All of an input's tables with one header.
struct TableGroup {
  TablePlan plan;                                 ///< Of the longest.
  std::vector<std::string_view> next_lines = {};  ///< The line after each.
  std::vector<std::size_t> repeated = {};  ///< Those that only repeat another, counting from 1.
  bool are_runs = false;
};

/// Everything after the line with the parser's name.
std::string WriteParser(const std::vector<TableGroup>& groups);

}  // namespace batchtime::infer::table
