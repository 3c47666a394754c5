#include "report/rows/ranking.h"

#include <algorithm>

#include "sample/vocabulary.h"

namespace batchtime {
namespace {

/// Ranks the lines of a table: a line is one row or, under a pivot, the rows that stand side by
/// side. The lines of one partition and metric are a family, and are ranked among themselves.
class Ranking {
 public:
  Ranking(RowSet& set, const View& view)
      : set_(set), view_(view), ranked_(RankedColumns(set, view)) {
    const std::vector<std::string> stats = Spellings(set.stats);
    if (view.sort) stat_ = std::ranges::find(stats, view.sort->spelling) - stats.begin();
  }

  void Apply() {
    Ordering by_family(set_.rows.size());
    for (std::size_t column = 0; column < set_.keys.size(); ++column) {
      if (!Contains(ranked_, column) && set_.keys[column] != view_.pivot)
        by_family.ThenBy(set_.SortCodesIn(column));
    }
    if (view_.pivot != key::kMetric) set_.OrderByMetric(by_family);
    Ordering by_line = by_family;
    for (const std::size_t column : ranked_) by_line.ThenBy(set_.SortCodesIn(column));

    const SortCodes families = by_family.ToSortCodes();
    const Ties ties(by_line.ToSortCodes());
    std::vector<Line> lines;
    for (std::size_t tie = 0; tie < ties.size(); ++tie) {
      if (tie > 0 && families.of_item[ties[tie][0]] != families.of_item[ties[tie - 1][0]]) {
        AddFamily(lines);
        lines.clear();
      }
      lines.push_back({ties[tie], ScoreOf(ties[tie])});
    }
    AddFamily(lines);
    set_.rows = std::move(result_);
  }

 private:
  struct Line {
    Ties::Tie rows;
    Figure score;
  };

  Figure ScoreOf(Ties::Tie rows) const {
    Figure score;
    const std::uint32_t metric = set_.rows[rows.front()].metric;
    for (const std::uint32_t index : rows) {
      const Row& row = set_.rows[index];
      const Figure figure = set_.FigureOf(row, set_.metrics[row.metric].formula ? 0 : stat_);
      if (figure && row.metric == metric) score = score ? *score + *figure : *figure;
    }
    return score;
  }

  void AddFamily(std::span<Line> lines) {
    const auto before = [](const Line& a, const Line& b) {
      const auto order = a.score <=> b.score;
      return std::is_neq(order) ? std::is_gt(order) : a.rows.data() < b.rows.data();
    };
    const std::size_t shown = view_.top == 0 ? lines.size() : std::min(view_.top, lines.size());
    std::ranges::nth_element(lines, lines.begin() + static_cast<std::ptrdiff_t>(shown), before);
    std::ranges::sort(lines.first(shown), before);
    for (const Line& line : lines.first(shown)) {
      for (const std::uint32_t index : line.rows) result_.push_back(std::move(set_.rows[index]));
    }

    // The rest has one row for each value of the pivot.
    const auto first_rest = std::ssize(result_);
    HashMap<std::pair<Symbol, std::uint32_t>, std::size_t> rests;
    for (const Line& line : lines.subspan(shown)) {
      for (const std::uint32_t index : line.rows) {
        Row& row = set_.rows[index];
        RelabelAsRest(row);
        const auto [rest, added] =
            rests.try_emplace({set_.LabelOf(row, view_.pivot), row.metric}, result_.size());
        added ? result_.push_back(std::move(row)) : set_.Merge(result_[rest->second], row);
      }
    }
    std::sort(result_.begin() + first_rest, result_.end(), [](const Row& a, const Row& b) {
      return a.key != b.key ? a.key < b.key : a.metric < b.metric;
    });
  }

  void RelabelAsRest(Row& row) const {
    for (const std::size_t column : ranked_) {
      // The rest is shown, but where it would be summed across a partition, without figures.
      if (row.key[column] && Contains(set_.metrics[row.metric].partition, set_.keys[column]))
        row.fixed.assign(set_.stats.size(), std::nullopt);
      row.key[column] = column == ranked_.front() ? kRestLabel : Symbol();
    }
  }

  RowSet& set_;
  const View& view_;
  std::vector<std::size_t> ranked_;
  std::size_t stat_ = 0;
  std::vector<Row> result_;
};

}  // namespace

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

void RankRows(RowSet& set, const View& view) {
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
}

}  // namespace batchtime
