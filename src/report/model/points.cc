#include "report/model/points.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "number/numeral.h"
#include "report/rows/grouping.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

/// The keys that vary from point to point.
std::vector<Symbol> PointKeys(const Query& query) {
  std::vector<Symbol> keys = query.view.by;
  if (Contains(keys, key::kBatch)) AddUnique(keys, key::kEpoch);
  if (keys.empty()) {
    keys = query.extra_keys;
    AddAllUnique(keys, std::array{key::kSource, key::kRun});
  }
  AddAllUnique(keys, query.kept_keys);
  return keys;
}

/// Visits the rows twice, and keeps only their values, since there may be millions of batches.
class PointGatherer {
 public:
  PointGatherer(const Grouping& grouping, const Query& query, Symbol target)
      : grouping_(grouping), view_(query.view), point_keys_(PointKeys(query)), target_(target) {
    if (!view_.across.empty() || std::ranges::any_of(view_.stats, &Stat::relates_rows))
      folded_ = grouping.ToRows();
  }

  Points Gather() {
    points_.over =
        view_.by.empty() ? "runs" : fmt::format("{}", fmt::join(ToStrings(view_.by), ", "));
    for (const Symbol name : set().keys) {
      joins_.push_back(Contains(point_keys_, name));
      if (!joins_.back()) points_.keys.push_back(name);
    }
    ForEachRow([&](const Row& row) {
      if (set().metrics[row.metric].name != target_) return;
      for (std::size_t i = 0; i < joins_.size(); ++i) joins_[i] = joins_[i] || row.key[i];
    });
    ForEachRow([&](const Row& row) { Add(row); });
    return std::move(points_);
  }

 private:
  const RowSet& set() const { return folded_ ? *folded_ : grouping_.frame(); }

  template <typename Visit>
  void ForEachRow(const Visit& visit) const {
    if (folded_) return void(std::ranges::for_each(folded_->rows, visit));
    for (std::size_t index = 0; index < grouping_.size(); ++index) visit(grouping_.RowAt(index));
  }

  /// The totals of printed means would correlate through the number of batches that they cover.
  Figure ValueOf(const Row& row) const {
    const bool averaged =
        view_.stats.empty() && !set().metrics[row.metric].formula && row.inputs[0]->averaged;
    return set().FigureOf(row, averaged ? *set().IndexOf(Stat::Kind::kMean) : 0);
  }

  void Add(const Row& row) {
    const Figure value = ValueOf(row);
    if (!value) return;
    RowKey at = row.key;
    Labels own;
    for (std::size_t i = 0; i < joins_.size(); ++i) {
      if (!joins_[i]) own.Set(set().keys[i], std::exchange(at[i], {}));
    }
    const Metric& metric = set().metrics[row.metric];
    Put(ColumnOf({metric.name, metric.dimension, std::move(own)}), PointAt(at), *value);
  }

  std::size_t ColumnOf(Points::Column column) {
    const auto [entry, added] = columns_.try_emplace(
        {column.metric, column.dimension, column.labels}, points_.columns.size());
    if (added) points_.columns.push_back(std::move(column));
    return entry->second;
  }

  void Put(std::size_t column, std::uint32_t point, const Decimal& value) {
    points_.columns[column].points.push_back(point);
    points_.columns[column].values.push_back(value.ToDouble());
  }

  /// A hash stands for the key, in a tenth of its memory.
  std::uint32_t PointAt(const RowKey& at) {
    const auto [entry, added] =
        known_points_.try_emplace(XXH3_64bits(at.data(), at.size() * sizeof(Symbol)),
                                  static_cast<std::uint32_t>(points_.size()));
    if (!added) return entry->second;
    Labels stratum;
    for (std::size_t i = 0; i < at.size(); ++i) {
      const Symbol name = set().keys[i];
      if (!Contains(point_keys_, name)) {
        stratum.Set(name, at[i]);
      } else if (at[i].is_number() && !key::IsPartition(name) && name != key::kBatch &&
                 name != key::kEpoch) {
        Put(ColumnOf({name, {}, {}, true}), entry->second, *ParseDecimal(at[i].str()));
      }
    }
    const auto known = strata_.try_emplace(stratum, static_cast<std::uint32_t>(strata_.size()));
    if (known.second) points_.strata.push_back(std::move(stratum));
    points_.stratum_of_point.push_back(known.first->second);
    return entry->second;
  }

  const Grouping& grouping_;
  const View& view_;
  std::vector<Symbol> point_keys_;
  Symbol target_;
  std::optional<RowSet> folded_;
  std::vector<bool> joins_;  // For each key, whether a value pairs only with targets that share it.
  HashMap<std::uint64_t, std::uint32_t> known_points_;
  HashMap<Labels, std::uint32_t> strata_;
  HashMap<std::tuple<Symbol, Symbol, Labels>, std::size_t> columns_;
  Points points_;
};

}  // namespace

const Points::Column* Points::Find(Symbol metric) const {
  const Column* found = nullptr;
  for (const Column& column : columns) {
    if (column.metric == metric &&
        (found == nullptr || (column.labels.empty() && !found->labels.empty())))
      found = &column;
  }
  return found;
}

std::vector<double> Points::Spread(const Column& column) const {
  std::vector<double> values(size(), NAN);
  for (std::size_t i = 0; i < column.points.size(); ++i)
    values[column.points[i]] = column.values[i];
  return values;
}

Points PointsOfGroups(const Summary& summary, const Query& query, Symbol target) {
  Question question = QuestionsFor(summary, query).front();
  question.averages_repeats = false;
  AddAllUnique(question.view.by, query.kept_keys);
  return PointGatherer(Grouping(summary, query, question), query, target).Gather();
}

}  // namespace batchtime
