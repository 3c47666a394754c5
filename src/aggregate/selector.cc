#include "aggregate/selector.h"

#include <algorithm>
#include <limits>

#include "batchtime/error.h"
#include "sample/vocabulary.h"

namespace batchtime {

void Offered::Note(Symbol key, Symbol value) {
  constexpr std::size_t kMostValues = 100;
  std::set<Symbol>& known = values[key];
  if (!value || (known.size() == kMostValues && value > *known.rbegin())) return;
  known.insert(value);
  if (known.size() > kMostValues) known.erase(std::prev(known.end()));
}

void Offered::NoteBatches(std::int64_t first, std::int64_t last) {
  batches = batches ? BatchRange{std::min(first, batches->first), std::max(last, batches->last)}
                    : BatchRange{first, last};
}

void Offered::Merge(const Offered& other) {
  for (const auto& [key, known] : other.values) {
    for (const Symbol value : known) Note(key, value);
  }
  metrics.insert(other.metrics.begin(), other.metrics.end());
  keys.insert(other.keys.begin(), other.keys.end());
  if (other.batches) NoteBatches(other.batches->first, other.batches->last);
}

Selector::Selector(Selection selection) : selection_(std::move(selection)) {
  if (selection_.where.size() > std::numeric_limits<Filters>::digits) {
    throw Error("more than 64 --where options; join them with KEY~REGEX");
  }
  filters_batch_ = std::ranges::count(selection_.where, key::kBatch, &Filter::key) > 0;
}

std::optional<Selector::Filters> Selector::Judge(const Series& series) {
  Filters undecided = 0;
  bool accepted = true;
  for (std::size_t i = 0; i < selection_.where.size(); ++i) {
    const Filter& filter = selection_.where[i];
    const Symbol value = series.labels.Get(filter.key);
    offered_.Note(filter.key, value);
    undecided |= value ? 0 : Filters{1} << i;
    accepted &= !value || filter.Accepts(value);
  }
  return accepted ? std::optional(undecided) : std::nullopt;
}

Selector::Verdict Selector::Judge(const Context& context) {
  Verdict verdict;
  for (std::size_t i = 0; i < selection_.where.size(); ++i) {
    const Filter& filter = selection_.where[i];
    const Symbol value = filter.key == key::kBatch && context.batch
                             ? Symbol::Integer(*context.batch)
                             : context.labels->Get(filter.key);
    offered_.Note(filter.key, value);
    const bool accepted = filter.Accepts(value);
    verdict.passed |= accepted ? Filters{1} << i : 0;
    verdict.contradicts |= value && !accepted;
  }
  return verdict;
}

std::optional<Selector::Clipped> Selector::Clip(const Context& context, const Measure& measure) {
  if (!context.batch)
    return selection_.batches ? std::nullopt : std::optional(Clipped{measure, {}});
  const std::int64_t batch = *context.batch;
  offered_.NoteBatches(batch - measure.span + 1, batch);
  // Counted back from the sample's own batch, which is 0.
  std::int64_t nearest = 0;
  std::int64_t farthest = measure.span - 1;
  if (selection_.skip > 0) farthest = std::min(farthest, context.ordinal - selection_.skip);
  if (farthest < 0) return std::nullopt;
  if (const auto& range = selection_.batches) {
    if (range->first > batch || range->last < batch - farthest) return std::nullopt;
    if (range->last < batch) nearest = batch - range->last;
    if (range->first > batch - farthest) farthest = batch - range->first;
  }
  const std::int64_t kept = farthest - nearest + 1;
  if (kept == measure.span) return Clipped{measure, {}};
  return Clipped{
      {(measure.total * Decimal(kept)).DividedBy(Decimal(measure.span)),
       std::max<std::int64_t>(1, measure.count / measure.span) * kept, kept, measure.line, true},
      Context{context.labels, context.stream, batch - nearest, context.ordinal - nearest}};
}

}  // namespace batchtime
