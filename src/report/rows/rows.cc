#include "report/rows/rows.h"

#include <algorithm>

#include "sample/vocabulary.h"

namespace batchtime {
namespace {

bool NeedsSingleValues(const Stat& stat) {
  return !stat.adds_up() && !stat.relates_rows() && stat.kind != Stat::Kind::kMean;
}

/// What a share is taken from.
Figure AmountOf(const RowSet& set, const Row& row) {
  const Metric& metric = set.metrics[row.metric];
  const std::optional<std::size_t> sum = set.IndexOf(Stat::Kind::kSum);
  return sum && !metric.formula && !metric.is_rate ? set.FigureOf(row, *sum) : Figure();
}

}  // namespace

void SharedAggregate::Add(const SharedAggregate& more) {
  if (!*this || !more) {
    if (more) *this = more;
    return;
  }
  if (aggregate_.use_count() != 1) {
    auto copy = std::make_shared<Aggregate>();
    copy->Merge(*aggregate_);
    aggregate_ = std::move(copy);
  }
  std::const_pointer_cast<Aggregate>(aggregate_)->Merge(*more.aggregate_);
}

std::optional<Symbol> DimensionOf(const Stat& stat) {
  if (stat.kind == Stat::Kind::kCount) return dimension::kCount;
  if (stat.kind == Stat::Kind::kShare || stat.kind == Stat::Kind::kEfficiency)
    return dimension::kFraction;
  if (stat.kind == Stat::Kind::kSpeedup) return Symbol();
  return std::nullopt;
}

std::optional<std::size_t> RowSet::IndexOf(Symbol key) const {
  const auto found = std::ranges::find(keys, key);
  if (found == keys.end()) return std::nullopt;
  return found - keys.begin();
}

std::optional<std::size_t> RowSet::IndexOf(Stat::Kind kind) const {
  const auto found = std::ranges::find(stats, kind, &Stat::kind);
  if (found == stats.end()) return std::nullopt;
  return found - stats.begin();
}

std::size_t RowSet::FirstAmount() const {
  return std::ranges::find_if(stats, [](const Stat& stat) { return !DimensionOf(stat); }) -
         stats.begin();
}

Symbol RowSet::LabelOf(const Row& row, Symbol key) const {
  const std::optional<std::size_t> index = IndexOf(key);
  return index ? row.key[*index] : Symbol();
}

RowKey RowSet::PartitionOf(const Row& row) const {
  RowKey partition = row.key;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (!Contains(metrics[row.metric].partition, keys[i])) partition[i] = {};
  }
  return partition;
}

void RowSet::SumPartitions() {
  totals.clear();
  if (!IndexOf(Stat::Kind::kShare)) return;
  for (const Row& row : rows) AddToPartition(row);
}

void RowSet::AddToPartition(const Row& row) {
  if (const Figure amount = AmountOf(*this, row)) totals[{PartitionOf(row), row.metric}] += *amount;
}

std::int64_t RowSet::BatchesOf(const Row& row) const {
  std::int64_t count = 0;
  for (const std::uint32_t pool : row.pools) count += batches.Of(pool, metrics[row.metric].name);
  return count;
}

Figure RowSet::Compute(const Row& row, const Stat& stat) const {
  if (const auto& formula = metrics[row.metric].formula) {
    std::vector<const Decimal*> sums;
    for (const SharedAggregate& input : row.inputs) sums.push_back(input ? &input->sum : nullptr);
    return formula->Compute(sums);
  }
  const Aggregate& aggregate = *row.inputs[0].get();
  const bool takes_mean = metrics[row.metric].is_rate &&
                          (stat.kind == Stat::Kind::kSum || stat.kind == Stat::Kind::kPerBatch);
  if (takes_mean && aggregate.count == 1) return aggregate.sum;
  switch (takes_mean ? Stat::Kind::kMean : stat.kind) {
    case Stat::Kind::kSum: return aggregate.sum;
    case Stat::Kind::kCount: return Decimal(aggregate.count);
    case Stat::Kind::kMean:
      return metrics[row.metric].is_rate ? aggregate.OverallRate()
                                         : Quotient(aggregate.sum, Decimal(aggregate.count));
    case Stat::Kind::kMin: return aggregate.details ? aggregate.details->min : Figure();
    case Stat::Kind::kMax: return aggregate.details ? aggregate.details->max : Figure();
    case Stat::Kind::kStddev: return aggregate.StandardDeviation();
    case Stat::Kind::kQuantile:
      return aggregate.details ? aggregate.details->values.Quantile(stat.quantile) : Figure();
    case Stat::Kind::kShare: {
      const auto total = totals.find({PartitionOf(row), row.metric});
      const Figure amount = AmountOf(*this, row);
      return amount && total != totals.end() ? Quotient(*amount, total->second) : Figure();
    }
    case Stat::Kind::kSpeedup:
    case Stat::Kind::kEfficiency: return std::nullopt;  // AddScaling fixes them.
    case Stat::Kind::kPerBatch: break;
  }
  const Figure sum = aggregate.SumInBatches();
  return sum ? Quotient(*sum, Decimal(BatchesOf(row))) : Figure();
}

Figure RowSet::FigureOf(const Row& row, std::size_t stat) const {
  // A share is of the rows as they are now, so that it adds up to one after any fold.
  if (!row.fixed.empty() && stats[stat].kind != Stat::Kind::kShare) return row.fixed[stat];
  if (metrics[row.metric].formula && stat != FirstAmount()) return std::nullopt;
  return Compute(row, stats[stat]);
}

std::vector<Figure> RowSet::FiguresOf(const Row& row) const {
  std::vector<Figure> figures(stats.size());
  for (std::size_t stat = 0; stat < stats.size(); ++stat) figures[stat] = FigureOf(row, stat);
  return figures;
}

Figure RowSet::FigureInLine(const Row& row, std::size_t stat) const {
  Figure figure = FigureOf(row, stat);
  if (metrics[row.metric].is_rate && shows_mean && stats[stat].kind == Stat::Kind::kSum &&
      row.inputs[0]->count > 1 && figure == FigureOf(row, *IndexOf(Stat::Kind::kMean)))
    figure.reset();
  return figure;
}

bool RowSet::IsEstimate(const Row& row) const {
  const bool single_values =
      !metrics[row.metric].formula && std::ranges::any_of(stats, NeedsSingleValues);
  const auto shows_mean_rate = [](const Stat& stat) {
    return stat.kind == Stat::Kind::kMean || (stat.adds_up() && stat.kind != Stat::Kind::kCount);
  };
  // The input does not say that each rate was for the same work.
  const bool joins_rates = metrics[row.metric].is_rate && row.inputs[0]->count > 1 &&
                           std::ranges::any_of(stats, shows_mean_rate);
  return row.estimated || row.cut || joins_rates ||
         std::ranges::any_of(row.inputs, [&](const SharedAggregate& input) {
           return input && (input->estimated || (input->averaged && single_values));
         });
}

void RowSet::Merge(Row& row, const Row& more) const {
  const Metric& metric = metrics[row.metric];
  const bool adds_values = metric.formula && metric.additive;
  if (adds_values || !row.fixed.empty() || !more.fixed.empty()) {
    std::vector<Figure> sums(stats.size());
    for (std::size_t i = 0; i < stats.size(); ++i) {
      const Figure left = FigureOf(row, i);
      const Figure right = FigureOf(more, i);
      const bool adds = metric.is_rate ? stats[i].kind == Stat::Kind::kCount : stats[i].adds_up();
      if (left && right && (metric.formula ? adds_values && i == FirstAmount() : adds))
        sums[i] = *left + *right;
    }
    row.fixed = std::move(sums);
  }
  for (std::size_t i = 0; i < row.inputs.size(); ++i) row.inputs[i].Add(more.inputs[i]);
  for (const std::uint32_t pool : more.pools) {
    const auto place = std::ranges::lower_bound(row.pools, pool);
    if (place == row.pools.end() || *place != pool) row.pools.insert(place, pool);
  }
  row.estimated |= more.estimated;
  row.cut &= more.cut;
}

SortCodes RowSet::SortCodesIn(std::size_t column) const {
  return SortCodesOf(rows.size(), [&](std::size_t row) { return rows[row].key[column]; });
}

void RowSet::OrderByMetric(Ordering& ordering) const {
  ordering.ThenBy(static_cast<std::uint32_t>(metrics.size()),
                  [&](std::size_t row) { return rows[row].metric; });
}

void RowSet::FoldEqualKeys(const std::function<Row(std::span<Row* const>)>& fold) {
  Ordering ordering(rows.size());
  for (std::size_t column = 0; column < keys.size(); ++column) ordering.ThenBy(SortCodesIn(column));
  OrderByMetric(ordering);
  std::vector<Row> folded;
  std::vector<Row*> equals;
  const Ties ties(ordering.ToSortCodes());
  for (std::size_t tie = 0; tie < ties.size(); ++tie) {
    equals.clear();
    for (const std::uint32_t row : ties[tie]) equals.push_back(&rows[row]);
    folded.push_back(fold(equals));
  }
  rows = std::move(folded);
}

Row RowSet::SumOf(std::span<Row* const> equals) const {
  Row sum = std::move(*equals.front());
  for (const Row* more : equals.subspan(1)) Merge(sum, *more);
  return sum;
}

void RowSet::MergeEqualKeys() {
  FoldEqualKeys([&](std::span<Row* const> equals) { return SumOf(equals); });
}

}  // namespace batchtime
