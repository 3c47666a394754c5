#include "report/layout/pivot.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>

#include "batchtime/error.h"
#include "report/layout/columns.h"

namespace batchtime {
namespace {

constexpr std::size_t kMostPivotColumns = 10'000;
constexpr std::size_t kMostEmptyCells = 100'000;  // In a table for people, which is held whole.

/// Only the cells that have a row, so that memory follows the rows and not rows times columns.
struct SparseLine {
  Grid::Line head;
  std::vector<std::pair<std::size_t, Figure>> cells = {};
};

/// Passes go in the order of training, not of the alphabet.
bool PassBefore(Symbol left, Symbol right) {
  constexpr std::array<std::string_view, 4> kOrder = {"fwd", "bwd", "upd", "opt"};
  return std::ranges::find(kOrder, left.text()) < std::ranges::find(kOrder, right.text());
}

class PivotLayout {
 public:
  PivotLayout(const RowSet& set, const View& view, Audience audience, Grid& grid)
      : set_(set),
        view_(view),
        grid_(grid),
        column_(set.IndexOf(view.pivot)),
        for_people_(audience != Audience::kPrograms),
        with_overall_(
            for_people_ && column_ &&
            std::ranges::none_of(
                set.metrics, [&](const Metric& m) { return Contains(m.partition, view.pivot); })),
        stats_(view.stats.empty() || (with_overall_ && !view.wide) ? 1 : set.shown_stats) {
    FindValues();
  }

  bool Fill() {
    HashMap<std::pair<RowKey, std::uint32_t>, std::size_t> line_ids;
    const auto lines = std::make_shared<std::vector<SparseLine>>();
    std::vector<Row> overall;
    for (const Row& row : set_.rows) {
      const auto [entry, added] =
          line_ids.try_emplace({LabelsOf(row), column_ ? row.metric : 0}, lines->size());
      if (added) {
        lines->push_back({{entry->first.first,
                           set_.metrics[row.metric].dimension,
                           {},
                           {kExactBasis},
                           row.is_total}});
      }
      SparseLine& line = (*lines)[entry->second];
      const std::size_t first =
          positions_.at(column_ ? row.key[*column_] : Symbol::Integer(row.metric)) * stats_;
      for (std::size_t stat = 0; stat < stats_; ++stat)
        line.cells.emplace_back(first + stat, set_.FigureOf(row, stat));
      if (set_.IsEstimate(row)) line.head.remarks[0] = kEstimatedBasis;
      if (with_overall_)
        added ? void(overall.push_back(row)) : set_.Merge(overall[entry->second], row);
    }
    if (for_people_ && lines->size() * values_.size() > kMostEmptyCells + 4 * set_.rows.size()) {
      grid_.notes.push_back(fmt::format(
          "Not pivoted, since nearly all of {} columns would be empty; CSV and JSON are.",
          values_.size()));
      return false;
    }
    for (std::size_t i = 0; i < overall.size(); ++i) {
      for (std::size_t stat = 0; stat < OverallStats(); ++stat)
        (*lines)[i].cells.emplace_back(values_.size() * stats_ + stat,
                                       set_.FigureOf(overall[i], stat));
    }
    AddColumns();
    const auto make = [lines, width = grid_.figure_columns.size()](std::size_t index,
                                                                   Grid::Line& line) {
      line = (*lines)[index].head;
      line.figures.resize(width);
      for (const auto& [column, figure] : (*lines)[index].cells) line.figures[column] = figure;
    };
    if (!for_people_) grid_.lazy_lines = {lines->size(), make};
    for (std::size_t i = 0; for_people_ && i < lines->size(); ++i)
      make(i, grid_.lines.emplace_back());
    return true;
  }

 private:
  std::size_t OverallStats() const { return view_.stats.empty() ? 1 : set_.shown_stats; }

  void FindValues() {
    HashSet<Symbol> values;
    for (const Row& row : set_.rows)
      values.insert(column_ ? row.key[*column_] : Symbol::Integer(row.metric));
    if (values.size() > kMostPivotColumns) {
      throw Error(fmt::format("--pivot {} would make {} columns, and the limit is {}",
                              view_.pivot.str(), values.size(), kMostPivotColumns));
    }
    values_.assign(values.begin(), values.end());
    std::ranges::sort(values_);
    if (for_people_) std::ranges::stable_sort(values_, PassBefore);
    for (const Symbol value : values_) positions_.emplace(value, positions_.size());
  }

  RowKey LabelsOf(const Row& row) const {
    RowKey labels = row.key;
    if (!column_) return labels;
    labels.erase(labels.begin() + static_cast<std::ptrdiff_t>(*column_));
    labels.push_back(set_.metrics[row.metric].name);
    return labels;
  }

  std::string NameOf(Symbol value) const {
    if (!value) return "(none)";
    return for_people_ && value.is_number() ? view_.pivot.str() + " " + value.str() : value.str();
  }

  void AddColumns() {
    std::vector<Symbol> keys = set_.keys;
    std::erase(keys, view_.pivot);
    grid_.label_columns = KeyColumns(keys, view_);
    if (column_) grid_.label_columns.push_back({"metric", true});
    grid_.has_unit = column_.has_value();
    for (const Symbol value : values_) {
      const Metric* metric = column_ ? nullptr : &set_.metrics[*value.integer()];
      const std::string name = metric != nullptr ? metric->name.str() : NameOf(value);
      for (std::size_t stat = 0; stat < stats_; ++stat) {
        const Stat& shown = set_.stats[stat];
        Grid::FigureColumn column =
            StatColumn(shown, stats_ > 1 ? name + "_" + shown.spelling : name);
        if (metric != nullptr) {
          column.dimension = column.dimension.value_or(metric->dimension);
          column.scale_group = column.name;
          column.names_unit = !DimensionOf(shown) && metric->dimension;
        }
        grid_.figure_columns.push_back(std::move(column));
      }
    }
    for (std::size_t stat = 0; with_overall_ && stat < OverallStats(); ++stat) {
      const Stat& shown = set_.stats[stat];
      grid_.figure_columns.push_back(
          StatColumn(shown, shown.kind == Stat::Kind::kSum ? "total" : shown.spelling));
    }
  }

  const RowSet& set_;
  const View& view_;
  Grid& grid_;
  std::optional<std::size_t> column_;  // Nothing when the metrics are the columns.
  bool for_people_;
  bool with_overall_;
  std::size_t stats_;
  std::vector<Symbol> values_;
  HashMap<Symbol, std::size_t> positions_;
};

}  // namespace

bool LayOutPivot(const RowSet& set, const View& view, Audience audience, Grid& grid) {
  return PivotLayout(set, view, audience, grid).Fill();
}

}  // namespace batchtime
