#include "report/layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "batchtime/error.h"
#include "report/crowd.h"
#include "report/ranking.h"
#include "sample/spelling.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

constexpr std::size_t kMostPivotColumns = 10'000;
const Symbol kTotalLabel("total");

Symbol BasisOf(bool estimated) { return estimated ? kEstimatedBasis : kExactBasis; }

Grid::FigureColumn StatColumn(const Stat& stat, std::string name) {
  return {std::move(name), DimensionOf(stat),
          stat.kind == Stat::Kind::kShare ? Grid::FigureColumn::Style::kBar
                                          : Grid::FigureColumn::Style::kPlain,
          stat.spelling};
}

/// Passes go in the order of training, not of the alphabet.
bool PassBefore(Symbol left, Symbol right) {
  constexpr std::array<std::string_view, 4> kOrder = {"fwd", "bwd", "upd", "opt"};
  return std::ranges::find(kOrder, left.text()) < std::ranges::find(kOrder, right.text());
}

/// After the rows of each partition, adds their total where summing them is sound.
void AddTotals(RowSet& set, const View& view) {
  const std::vector<std::size_t> ranked = RankedColumns(set, view);
  const bool sound = std::ranges::none_of(set.metrics, [&](const Metric& metric) {
    return std::ranges::any_of(
        ranked, [&](std::size_t column) { return Contains(metric.partition, set.keys[column]); });
  });
  const bool amounts =
      set.stats[0].kind == Stat::Kind::kSum || set.stats[0].kind == Stat::Kind::kPerBatch;
  if (ranked.empty() || !sound || !amounts ||
      (set.metrics.size() > 1 && view.pivot != key::kMetric))
    return;

  const auto blanked = [&](Row row) {
    for (const std::size_t column : ranked)
      row.key[column] = column == ranked.front() ? kTotalLabel : Symbol();
    return row;
  };
  const auto family = [&](const Row& row) {
    RowKey key = blanked(row).key;
    if (const auto pivot = set.IndexOf(view.pivot)) key[*pivot] = {};
    return key;
  };
  std::vector<Row> all = std::move(set.rows);
  std::vector<Row> result;
  for (auto first = all.begin(); first != all.end();) {
    const RowKey current = family(*first);
    const auto last =
        std::find_if(first, all.end(), [&](const Row& row) { return family(row) != current; });
    set.rows.clear();
    std::transform(first, last, std::back_inserter(set.rows), blanked);
    set.MergeTwins();
    result.insert(result.end(), first, last);
    for (Row& total : set.rows) total.is_total = true;
    const bool several = std::ranges::any_of(
        ranked, [&](std::size_t column) { return first->key[column] != last[-1].key[column]; });
    if (several) result.insert(result.end(), set.rows.begin(), set.rows.end());
    first = last;
  }
  set.rows = std::move(result);
}

void NameZeroMetrics(RowSet& set, Grid& grid) {
  std::vector<bool> zero(set.metrics.size(), true);
  for (const Row& row : set.rows) {
    for (std::size_t stat = 0; stat < set.shown_stats; ++stat) {
      if (!DimensionOf(set.stats[stat]) && !set.FigureOf(row, stat).value_or(Decimal()).is_zero())
        zero[row.metric] = false;
    }
  }
  std::vector<std::string> names;
  for (std::size_t i = 0; i < zero.size(); ++i) {
    if (zero[i]) names.push_back(set.metrics[i].name.str());
  }
  std::erase_if(set.rows, [&](const Row& row) { return zero[row.metric]; });
  if (!names.empty())
    grid.notes.push_back("Zero throughout, so perhaps not measured: " + ListNames(names) + ".");
}

void AddLongColumns(const RowSet& set, const View& view, Audience audience, Grid& grid) {
  grid.label_columns = KeyColumns(set.keys, view);
  grid.label_columns.push_back({"metric", set.rows.size() > 1});
  const bool all_derived = audience != Audience::kPrograms && !set.metrics.empty() &&
                           std::ranges::all_of(set.metrics, [](const Metric& metric) {
                             return metric.formula.has_value();
                           });
  for (std::size_t stat = 0; stat < (all_derived ? 1 : set.shown_stats); ++stat) {
    grid.figure_columns.push_back(
        StatColumn(set.stats[stat], all_derived ? "value" : set.stats[stat].spelling));
  }
}

void FillLongLine(const RowSet& set, const Row& row, std::size_t stats, Grid::Line& line) {
  const Metric& metric = set.metrics[row.metric];
  line.labels = row.key;
  line.labels.push_back(metric.name);
  line.dimension = metric.dimension;
  line.figures.resize(stats);
  for (std::size_t stat = 0; stat < stats; ++stat) line.figures[stat] = set.FigureOf(row, stat);
  line.remarks.resize(1);
  line.remarks[0] = BasisOf(set.IsEstimate(row));
  line.is_total = row.is_total;
}

void LayOutLong(const RowSet& set, const View& view, Audience audience, Grid& grid) {
  AddLongColumns(set, view, audience, grid);
  grid.lines.reserve(set.rows.size());
  for (const Row& row : set.rows)
    FillLongLine(set, row, grid.figure_columns.size(), grid.lines.emplace_back());
}

void LayOutUnmade(Grouping grouping, const View& view, Grid& grid) {
  const auto kept = std::make_shared<const Grouping>(std::move(grouping));
  AddLongColumns(kept->frame(), view, Audience::kPrograms, grid);
  grid.unmade = {kept->size(), [kept](std::size_t index, Grid::Line& line) {
                   FillLongLine(kept->frame(), kept->RowAt(index), kept->frame().shown_stats, line);
                 }};
}

/// One column for each value of the pivot key, or for each metric.
class WideLayout {
 public:
  WideLayout(RowSet& set, const View& view, Audience audience, Grid& grid)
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

  void Fill() {
    AddColumns();
    HashMap<std::pair<RowKey, std::uint32_t>, std::size_t> line_ids;
    std::vector<Row> overall;
    for (const Row& row : set_.rows) {
      const auto [entry, added] =
          line_ids.try_emplace({LabelsOf(row), column_ ? row.metric : 0}, grid_.lines.size());
      if (added) {
        grid_.lines.push_back({entry->first.first,
                               set_.metrics[row.metric].dimension,
                               std::vector<Figure>(grid_.figure_columns.size()),
                               {kExactBasis},
                               row.is_total});
      }
      Grid::Line& line = grid_.lines[entry->second];
      const std::size_t first =
          positions_.at(column_ ? row.key[*column_] : Symbol::Integer(row.metric)) * stats_;
      for (std::size_t stat = 0; stat < stats_; ++stat)
        line.figures[first + stat] = set_.FigureOf(row, stat);
      if (set_.IsEstimate(row)) line.remarks[0] = kEstimatedBasis;
      if (with_overall_)
        added ? void(overall.push_back(row)) : set_.Merge(overall[entry->second], row);
    }
    for (std::size_t i = 0; i < overall.size(); ++i) {
      for (std::size_t stat = 0; stat < OverallStats(); ++stat) {
        grid_.lines[i].figures[values_.size() * stats_ + stat] = set_.FigureOf(overall[i], stat);
      }
    }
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

  RowSet& set_;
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

std::vector<Grid::LabelColumn> KeyColumns(const std::vector<Symbol>& keys, const View& view) {
  std::vector<Grid::LabelColumn> columns;
  columns.reserve(keys.size() + 1);
  for (const Symbol name : keys) columns.push_back({name.str(), !Contains(view.by, name)});
  return columns;
}

std::size_t TopFor(const View& view, Audience audience) {
  return view.top == 0 && audience != Audience::kPrograms ? view.top_for_people : view.top;
}

Grid LayOut(Grouping grouping, View view, Audience audience) {
  view.top = TopFor(view, audience);
  Grid grid;
  grid.name = view.name;
  grid.title = view.title;
  const bool people = audience != Audience::kPrograms;
  grid.remark_columns = {"basis"};
  if (!people && grouping.RowsStandAlone()) {
    LayOutUnmade(std::move(grouping), view, grid);
    return grid;
  }
  RowSet set = Grouping(std::move(grouping)).ToRows();
  if (people && view.hide_zero) NameZeroMetrics(set, grid);
  if (set.rows.empty() && !view.if_empty.empty()) grid.notes.push_back(view.if_empty);
  if (people && LayOutCrowd(set, view, grid)) return grid;

  RankRows(set, view);
  if (people && std::ranges::any_of(set.rows, &Row::cut)) {
    grid.notes.emplace_back("A batch that was cut short is marked as estimated.");
  }
  if (people) AddTotals(set, view);
  const bool has_pivot = view.pivot == key::kMetric || set.IndexOf(view.pivot);
  if (has_pivot && (people || view.wide)) {
    WideLayout(set, view, audience, grid).Fill();
  } else {
    LayOutLong(set, view, audience, grid);
  }
  return grid;
}

}  // namespace batchtime
