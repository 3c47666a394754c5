#include "report/model/table_rows.h"

#include "number/numeral.h"
#include "sample/vocabulary.h"

namespace batchtime {

TableRows::TableRows(const Query& query) : query_(query), selector_(query.selection) {
  points_.over = "rows";
  points_.strata.emplace_back();
}

void TableRows::Commit(const SampleBlock& block) {
  const auto is_row = [](const SampleBlock::Segment& segment) { return !segment.context.ordered; };
  if (std::ranges::any_of(block.segments(), is_row)) Add(selector_.Clip(block));
}

void TableRows::FinishSource() {
  Add(selector_.Release());
  line_.reset();
}

void TableRows::Add(const SampleBlock& block) {
  for (const SampleBlock::Segment& segment : block.segments()) {
    const Context& context = segment.context;
    if (context.labels->Get(key::kPhase).text() == "total") continue;
    const Selector::Filters passed = selector_.Judge(context).passed;
    for (const Sample& sample : block.SamplesOf(segment)) {
      if (sample.total == nullptr) continue;
      const Route& route = RouteOf(sample);
      if (!route.undecided || (*route.undecided & ~passed) != 0) continue;
      if (std::exchange(line_, sample.line) != sample.line) {
        points_.stratum_of_point.push_back(0);
        for (const auto& [column, value] : route.labels) Put(column, value);
        for (const auto& [column, value] : NumbersIn(context.LabelsWithEpoch())) Put(column, value);
      }
      Put(route.column, sample.total->ToDouble());
      ++samples_;
    }
  }
}

const TableRows::Route& TableRows::RouteOf(const Sample& sample) {
  const auto [entry, added] = routes_.try_emplace(sample.digest());
  if (!added) return entry->second;
  const Series series = sample.MakeSeries();
  if (query_.view.metrics.empty() || Contains(query_.view.metrics, series.metric)) {
    entry->second = {selector_.Judge(series), ColumnOf(series.metric, series.dimension, false),
                     NumbersIn(series.labels)};
  }
  return entry->second;
}

std::uint32_t TableRows::ColumnOf(Symbol metric, Symbol dimension, bool is_label) {
  const auto [entry, added] =
      columns_.try_emplace({metric, dimension}, static_cast<std::uint32_t>(columns_.size()));
  if (added) points_.columns.push_back({metric, dimension, {}, is_label});
  return entry->second;
}

TableRows::Numbers TableRows::NumbersIn(const Labels& labels) {
  Numbers numbers;
  for (const auto& [name, value] : labels) {
    if (Contains(query_.kept_keys, name) && value.is_number())
      numbers.emplace_back(ColumnOf(name, {}, true), ParseDecimal(value.str())->ToDouble());
  }
  return numbers;
}

/// Of two columns with one heading, the first counts.
void TableRows::Put(std::uint32_t column, double value) {
  Points::Column& into = points_.columns[column];
  const auto point = static_cast<std::uint32_t>(points_.size() - 1);
  if (!into.points.empty() && into.points.back() == point) return;
  into.points.push_back(point);
  into.values.push_back(value);
}

std::optional<Points> TableRows::Take(Symbol target) {
  const Points::Column* column = points_.Find(target);
  const bool is_wide =
      samples_ > points_.size() || std::ranges::any_of(points_.columns, &Points::Column::is_label);
  if (column == nullptr || column->points.empty() || !is_wide) return std::nullopt;
  return std::move(points_);
}

}  // namespace batchtime
