#include "report/layout/columns.h"

namespace batchtime {

std::vector<Grid::LabelColumn> KeyColumns(const std::vector<Symbol>& keys, const View& view) {
  std::vector<Grid::LabelColumn> columns;
  columns.reserve(keys.size() + 1);
  for (const Symbol name : keys) columns.push_back({name.str(), !Contains(view.by, name)});
  return columns;
}

Grid::FigureColumn StatColumn(const Stat& stat, std::string name) {
  return {std::move(name), DimensionOf(stat),
          stat.kind == Stat::Kind::kShare ? Grid::FigureColumn::Style::kBar
                                          : Grid::FigureColumn::Style::kPlain,
          stat.spelling};
}

}  // namespace batchtime
