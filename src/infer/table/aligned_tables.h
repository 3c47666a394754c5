// Works out the columns of a table whose cells are set apart by blanks.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "infer/table/found_table.h"

namespace batchtime::infer::table {

struct Extent {
  FoundTable table;
  std::size_t lines;  ///< How many of those under the header belong to it.
};

/// Fills in the columns and rows. `above` is the line before the header.
std::optional<Extent> FindAligned(std::string_view above, std::string_view header,
                                  std::span<const std::string_view> below);

/// A heading with the text that stands under it; a unit goes in parentheses.
std::string WithRemark(const std::string& heading, std::string_view remark);

}  // namespace batchtime::infer::table
