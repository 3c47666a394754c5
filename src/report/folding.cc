#include "report/folding.h"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <numeric>

#include "sample/vocabulary.h"

namespace batchtime {
namespace {

void EraseKey(RowSet& set, std::size_t column) {
  const auto offset = static_cast<std::ptrdiff_t>(column);
  set.keys.erase(set.keys.begin() + offset);
  for (Row& row : set.rows) row.key.erase(row.key.begin() + offset);
}

Row MeanOf(RowSet& set, const std::vector<Row*>& members) {
  std::vector<Figure> means(set.stats.size());
  for (std::size_t stat = 0; stat < means.size(); ++stat) {
    Decimal sum;
    std::int64_t count = 0;
    for (const Row* member : members) {
      if (const Figure figure = set.FigureOf(*member, stat)) {
        sum += *figure;
        ++count;
      }
    }
    means[stat] = count == 1 ? Figure(sum) : Quotient(sum, Decimal(count));
  }
  Row row = *members.front();
  for (std::size_t i = 1; i < members.size(); ++i) set.Merge(row, *members[i]);
  row.fixed = std::move(means);
  return row;
}

/// A tie goes to the member that sorts first, whatever order the files were read in.
const Row& Pick(const RowSet& set, const std::vector<Row*>& members, Fold::Kind kind) {
  const Row* best = nullptr;
  Figure best_figure;
  for (const Row* member : members) {
    const Figure figure = set.FigureOf(*member, 0);
    if (best == nullptr ||
        (figure && (!best_figure || (kind == Fold::Kind::kMax ? *figure > *best_figure
                                                              : *figure < *best_figure)))) {
      best = member;
      best_figure = figure;
    }
  }
  return *best;
}

/// Rows are too large to swap about, so their indexes are sorted and they move once.
template <typename Less>
void SortRowsByIndex(RowSet& set, const Less& less) {
  std::vector<std::uint32_t> order(set.rows.size());
  std::iota(order.begin(), order.end(), 0);
  boost::sort::pdqsort(order.begin(), order.end(), less);
  std::vector<Row> sorted;
  sorted.reserve(order.size());
  for (const std::uint32_t index : order) sorted.push_back(std::move(set.rows[index]));
  set.rows = std::move(sorted);
}

/// The place of each row's label among those of a column, which is far quicker to compare.
std::vector<std::uint32_t> PlacesIn(const RowSet& set, std::size_t column) {
  HashMap<Symbol, std::uint32_t> place_of;
  std::vector<Symbol> labels;
  for (const Row& row : set.rows) {
    if (place_of.try_emplace(row.key[column]).second) labels.push_back(row.key[column]);
  }
  boost::sort::pdqsort(labels.begin(), labels.end());
  for (std::uint32_t place = 0; place < labels.size(); ++place) place_of[labels[place]] = place;
  std::vector<std::uint32_t> places;
  places.reserve(set.rows.size());
  for (const Row& row : set.rows) places.push_back(place_of[row.key[column]]);
  return places;
}

void SortByKey(RowSet& set) {
  std::vector<std::vector<std::uint32_t>> columns;
  for (std::size_t column = 0; column < set.keys.size(); ++column) {
    const auto differs = [&](const Row& row) { return row.key[column] != set.rows[0].key[column]; };
    if (std::ranges::any_of(set.rows, differs)) columns.push_back(PlacesIn(set, column));
  }
  SortRowsByIndex(set, [&](std::uint32_t a, std::uint32_t b) {
    for (const std::vector<std::uint32_t>& places : columns) {
      if (places[a] != places[b]) return places[a] < places[b];
    }
    return set.rows[a].metric < set.rows[b].metric;
  });
}

/// The rows that stand side by side under a pivot are ranked together, as one line.
class Ranking {
 public:
  Ranking(RowSet& set, const View& view)
      : set_(set), view_(view), ranked_(RankedColumns(set, view)) {
    const std::vector<std::string> stats = Spellings(set.stats);
    if (view.sort) stat_ = std::ranges::find(stats, view.sort->spelling) - stats.begin();
  }

  void Apply() {
    HashMap<RowKey, std::size_t> line_ids;
    for (Row& row : set_.rows) {
      RowKey key = LineKey(row);
      const auto [entry, added] = line_ids.try_emplace(key, lines_.size());
      if (added) {
        for (const std::size_t column : ranked_) key[column] = {};
        lines_.push_back({std::move(key), {}, {}});
      }
      Line& line = lines_[entry->second];
      line.rows.push_back(&row);
      const Figure figure =
          set_.metrics[row.metric].formula ? set_.FigureOf(row, 0) : set_.FigureOf(row, stat_);
      if (figure && row.metric == line.rows.front()->metric)
        line.score = line.score.value_or(Decimal()) + *figure;
    }
    std::ranges::stable_sort(lines_, [](const Line& a, const Line& b) {
      return a.family != b.family ? a.family < b.family : a.score > b.score;
    });
    std::uint32_t place = 0;
    for (std::size_t i = 0; i < lines_.size(); ++i) {
      place = i > 0 && lines_[i].family == lines_[i - 1].family ? place + 1 : 0;
      for (Row* row : lines_[i].rows) Place(*row, place);
    }
    if (view_.top > 0) set_.MergeTwins();
  }

 private:
  struct Line {
    RowKey family;
    Figure score;
    std::vector<Row*> rows;
  };

  RowKey LineKey(const Row& row) const {
    RowKey key = row.key;
    if (const auto pivot = set_.IndexOf(view_.pivot)) key[*pivot] = {};
    if (view_.pivot != key::kMetric) key.push_back(Symbol::Integer(row.metric));
    return key;
  }

  void Place(Row& row, std::uint32_t place) const {
    row.place = place;
    if (view_.top == 0 || place < view_.top) return;
    row.place = static_cast<std::uint32_t>(view_.top);
    bool labelled = false;
    for (const std::size_t column : ranked_) {
      // The rest is shown, but where it would be summed across a partition, without figures.
      if (row.key[column] && Contains(set_.metrics[row.metric].partition, set_.keys[column])) {
        row.fixed.assign(set_.stats.size(), std::nullopt);
      }
      row.key[column] = std::exchange(labelled, true) ? Symbol() : kRestLabel;
    }
  }

  RowSet& set_;
  const View& view_;
  std::vector<std::size_t> ranked_;
  std::size_t stat_ = 0;
  std::vector<Line> lines_;
};

}  // namespace

void FoldRows(RowSet& set, const std::vector<Symbol>& keys, Fold::Kind kind) {
  if (!set.IndexOf(keys.front())) return;
  const bool picks = kind == Fold::Kind::kMin || kind == Fold::Kind::kMax;
  if (picks) SortByKey(set);
  if (kind != Fold::Kind::kSum) {  // A share is of the member's own partition.
    set.SumPartitions();
    for (Row& row : set.rows) {
      if (set.totals.empty()) break;
      std::vector<Figure> figures;
      for (std::size_t stat = 0; stat < set.stats.size(); ++stat)
        figures.push_back(set.FigureOf(row, stat));
      row.fixed = std::move(figures);
    }
  }
  for (const Symbol name : keys) {
    if (const auto column = set.IndexOf(name)) EraseKey(set, *column);
  }
  if (kind == Fold::Kind::kSum) return set.MergeTwins();
  std::vector<Row> folded;
  for (const std::vector<Row*>& members : set.Twins()) {
    folded.push_back(picks ? Pick(set, members, kind) : MeanOf(set, members));
  }
  set.rows = std::move(folded);
}

void DropUnusedKeys(RowSet& set, const std::vector<Symbol>& optional) {
  for (const Symbol name : optional) {
    const std::optional<std::size_t> column = set.IndexOf(name);
    if (!column) continue;
    const auto has_value = [&](const Row& row) { return static_cast<bool>(row.key[*column]); };
    if (name == key::kParser || std::ranges::none_of(set.rows, has_value)) EraseKey(set, *column);
  }
}

std::vector<std::size_t> RankedColumns(const RowSet& set, const View& view) {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < set.keys.size(); ++column) {
    const Symbol name = set.keys[column];
    const bool standard = key::IsPartition(name) || Contains(set.path_keys, name) ||
                          (name == key::kEpoch && !set.IndexOf(key::kBatch));
    if (name != view.pivot && (!standard || Contains(view.by, name))) columns.push_back(column);
  }
  return columns;
}

void ArrangeRows(RowSet& set, const View& view) {
  SortByKey(set);
  if (!view.sort && view.top == 0) return;
  View ranking = view;
  if (RankedColumns(set, view).empty()) {  // Nothing else varies, so ranks or files are ranked.
    for (const Symbol name : set.keys) {
      if (name == key::kSource || name == key::kRank || name == key::kRun ||
          Contains(set.path_keys, name)) {
        ranking.by.push_back(name);
      }
    }
  }
  Ranking(set, ranking).Apply();
  const std::vector<std::size_t> ranked = RankedColumns(set, ranking);
  SortRowsByIndex(set, [&](std::uint32_t left, std::uint32_t right) {
    const Row& a = set.rows[left];
    const Row& b = set.rows[right];
    for (std::size_t column = 0; column < set.keys.size(); ++column) {
      if (a.key[column] != b.key[column] && !Contains(ranked, column) &&
          set.keys[column] != view.pivot) {
        return a.key[column] < b.key[column];
      }
    }
    if (view.pivot != key::kMetric && a.metric != b.metric) return a.metric < b.metric;
    return a.place != b.place ? a.place < b.place : left < right;
  });
}

}  // namespace batchtime
