#include "api/results.h"

#include <charconv>
#include <cmath>

namespace batchtime {

double result::Number::ToDouble() const {
  double value = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc())
    return value;
  const bool negative = text.starts_with('-');
  const bool tiny = text.find_first_of("123456789") > text.find('.') || text.empty();
  return std::copysign(tiny ? 0 : HUGE_VAL, negative ? -1 : 1);
}

result::Number ToResult(const Decimal& value, Symbol dimension, bool estimated,
                        const FigureWriter& figures) {
  return {figures.Exact(value, dimension), std::string(figures.UnitName(dimension)), estimated};
}

result::Table ToResult(const Grid& grid, const FigureWriter& figures) {
  result::Table table{grid.name, grid.title, {}, {}, grid.remark_columns, {}};
  for (const Grid::LabelColumn& column : grid.label_columns)
    table.label_columns.push_back(column.name);
  for (const Grid::FigureColumn& column : grid.figure_columns)
    table.figure_columns.push_back(column.name);
  const auto texts = [](const std::vector<std::string>& names, const auto& values) {
    result::Texts present;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (values[i]) present.emplace(names[i], values[i].str());
    }
    return present;
  };
  Grid::Line room;
  for (std::size_t index = 0; index < grid.size(); ++index) {
    const Grid::Line& line = grid.LineAt(index, room);
    result::Row& row = table.rows.emplace_back(result::Row{
        texts(table.label_columns, line.labels), {}, texts(table.remark_columns, line.remarks)});
    for (std::size_t i = 0; i < line.figures.size(); ++i) {
      if (!line.figures[i]) continue;
      const Symbol dimension = grid.figure_columns[i].dimension.value_or(line.dimension);
      row.figures.emplace(
          table.figure_columns[i],
          ToResult(*line.figures[i], dimension, Contains(line.remarks, kEstimatedBasis), figures));
    }
  }
  return table;
}

result::Sample ToResult(const Context& context, const Series& series, const Measure& measure,
                        const FigureWriter& figures) {
  result::Sample sample{series.metric.str(),
                        ToResult(measure.total, series.dimension, measure.estimated, figures),
                        {},
                        context.batch.get(),
                        measure.line > 0 ? std::optional(measure.line) : std::nullopt,
                        measure.count,
                        measure.span};
  Labels labels = context.LabelsWithEpoch();
  labels.SetAll(series.labels);
  for (const auto& [name, value] : labels) sample.labels[name.str()] = value.str();
  return sample;
}

result::Diagnostic ToResult(const Diagnostic& diagnostic) {
  const Place& first = diagnostic.first;
  return {diagnostic.kind,
          diagnostic.message,
          diagnostic.remedy,
          first.source.str(),
          first.line > 0 ? std::optional(first.line) : std::nullopt,
          diagnostic.count,
          diagnostic.partial};
}

}  // namespace batchtime
