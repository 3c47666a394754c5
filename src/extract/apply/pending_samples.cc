#include "extract/apply/pending_samples.h"

#include <algorithm>

namespace batchtime {

void PendingSamples::Evaluate(Evaluator& evaluator) {
  for (const Pending& pending : pending_) {
    Sample& sample = block.samples()[pending.sample];
    const Emission& output = *pending.output;
    const Environment names{pending.numbers, static_cast<const Binding*>(sample.source),
                            variables_.data() + pending.first_variable,
                            &block.segments()[pending.segment].context};
    const Decimal* value = evaluator.ValueOf(output, names, sample.line);
    if (value == nullptr) continue;
    sample.total = block.Keep(*value);
    if (!output.batches && !output.count && !output.estimated) continue;
    sample.span = std::max<std::int64_t>(1, evaluator.Count(output.batches, 1, names));
    sample.count = evaluator.Count(output.count, sample.span, names);
    sample.estimated = output.estimated && evaluator.Holds(*output.estimated, names);
  }
}

void PendingSamples::Clear() {
  block.Clear();
  pending_.clear();
  variables_.clear();
}

}  // namespace batchtime
