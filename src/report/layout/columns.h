// The columns of a table, from its keys and statistics.
#pragma once

#include <string>
#include <vector>

#include "report/document.h"

namespace batchtime {

/// The label columns for these keys. People are spared a constant one that they did not ask for.
std::vector<Grid::LabelColumn> KeyColumns(const std::vector<Symbol>& keys, const View& view);

Grid::FigureColumn StatColumn(const Stat& stat, std::string name);

}  // namespace batchtime
