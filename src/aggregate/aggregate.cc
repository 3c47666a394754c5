#include "aggregate/aggregate.h"

#include <algorithm>
#include <cmath>

namespace batchtime {
namespace {

void Widen(Aggregate::Details& details, const Decimal& value) {
  if (!details.min || value < *details.min) details.min = value;
  if (!details.max || value > *details.max) details.max = value;
}

}  // namespace

void Retention::Include(const View& view) {
  std::vector<Stat> stats = view.stats;
  batches |= view.ComparesBatches();
  if (view.sort) stats.push_back(*view.sort);
  for (const Stat& stat : stats) {
    spread |= stat.kind == Stat::Kind::kMin || stat.kind == Stat::Kind::kMax ||
              stat.kind == Stat::Kind::kStddev;
    squares |= stat.kind == Stat::Kind::kStddev;
    values |= stat.kind == Stat::Kind::kQuantile;
    batches |= stat.kind == Stat::Kind::kPerBatch;
  }
}

Aggregate::Details& Aggregate::MakeDetails() {
  if (!details) details = std::make_unique<Details>();
  return *details;
}

void Aggregate::AddValue(const Decimal& total, std::int64_t events, const Retention& keep) {
  Details& kept = MakeDetails();
  const Decimal value = events == 1 ? total : total.DividedBy(Decimal(events));
  if (keep.values) kept.values.Add(value, events);
  if (keep.spread) {
    Widen(kept, value);
    if (keep.squares) kept.squares += value * total;
  }
}

void Aggregate::AddRate(const Decimal& total, std::int64_t events) {
  if (total <= Decimal()) return;
  Details& kept = MakeDetails();
  kept.reciprocals += (Decimal(events) * Decimal(events)).DividedBy(total);
  kept.reciprocal_count += events;
}

void Aggregate::SetAside(const Decimal& total, std::int64_t events) {
  MakeDetails().unbatched_sum += total;
  details->unbatched_count += events;
}

void Aggregate::Merge(const Aggregate& other) {
  sum += other.sum;
  count += other.count;
  estimated |= other.estimated;
  averaged |= other.averaged;
  if (!other.details) return;
  Details& kept = MakeDetails();
  const Details& more = *other.details;
  kept.unbatched_sum += more.unbatched_sum;
  kept.unbatched_count += more.unbatched_count;
  if (more.min) Widen(kept, *more.min);
  if (more.max) Widen(kept, *more.max);
  kept.squares += more.squares;
  kept.reciprocals += more.reciprocals;
  kept.reciprocal_count += more.reciprocal_count;
  kept.values.Merge(more.values);
  if (more.track && kept.track) {
    kept.track->Merge(*more.track);
  } else if (more.track) {
    kept.track = more.track;
  }
}

std::optional<Decimal> Aggregate::OverallRate() const {
  const bool of_work = count > 1 && details && details->reciprocal_count == count;
  return of_work ? Quotient(Decimal(count), details->reciprocals) : Quotient(sum, Decimal(count));
}

std::optional<Decimal> Aggregate::StandardDeviation() const {
  if (count < 2 || !details || !details->min) return std::nullopt;
  if (*details->min == *details->max) return Decimal();
  // The subtraction is exact, so nothing cancels. Only the root is taken in floating point.
  const Decimal variance = (details->squares * Decimal(count) - sum * sum)
                               .DividedBy(Decimal(count) * Decimal(count - 1))
                               .WithSignificantDigits(18);
  const int half = variance.exponent() / 2;
  const double scaled = (variance * Decimal(1, -2 * half)).ToDouble();
  return Decimal::Approximate(std::sqrt(std::max(0.0, scaled))) * Decimal(1, half);
}

std::optional<Decimal> Aggregate::SumInBatches() const {
  if (!details) return sum;
  return details->unbatched_count == count ? std::nullopt
                                           : std::optional(sum - details->unbatched_sum);
}

}  // namespace batchtime
