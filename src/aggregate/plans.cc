#include "aggregate/plans.h"

#include <algorithm>

#include "query/rates.h"
#include "sample/vocabulary.h"

namespace batchtime {

bool AggregationPlan::IsPartition(Symbol name) const {
  return key::IsPartition(name) || Contains(further_partitions, name);
}

const AggregationPlan& AggregationPlans::Of(Symbol parser) {
  const std::lock_guard lock(mutex_);
  if (const auto found = plans_.find(parser); found != plans_.end()) return found->second;
  const Summary::UsedParser used = parser_named_(parser);
  const Schema& schema = *used.schema;
  AggregationPlan plan{used, query_.NeedsOf(schema), least_};
  for (const View& view : query_.ViewsFor(schema)) plan.keep.Include(view);
  // The default report has findings.
  plan.keep.timelines |= query_.uses_sections() && query_.sections.empty();
  plan.keep.batches |= plan.keep.timelines || plan.keep.tracks;
  plan.by_batch = plan.needs.Groups({}, key::kBatch);
  plan.may_have_rates =
      schema.open || std::ranges::any_of(schema.metrics, [](const Metric& metric) {
        return !metric.formula && IsRate(metric.name, metric.dimension);
      });
  plan.by_epoch = plan.needs.Groups({}, key::kEpoch);
  plan.further_partitions = schema.partition;
  AddAllUnique(plan.further_partitions, query_.extra_keys);
  return plans_.emplace(parser, std::move(plan)).first->second;
}

}  // namespace batchtime
