// Writes the lines of a large table on all threads, in order.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "report/document.h"

namespace batchtime {

/// Where a rendered text goes, piece by piece and in order.
struct Outlet {
  std::function<void(std::string_view)> write;
  std::size_t threads = 1;
};

using AppendLine = std::function<void(std::string& out, const Grid::Line& line, std::size_t index)>;

/// Calls `append` on several threads at once, and never holds the text of the whole grid.
void WriteLines(const Grid& grid, const Outlet& outlet, const AppendLine& append);

}  // namespace batchtime
