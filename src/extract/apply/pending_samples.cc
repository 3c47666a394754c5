#include "extract/apply/pending_samples.h"

#include <algorithm>

namespace batchtime {

[[gnu::always_inline]] inline void PendingSamples::Evaluate(const Pending& pending,
                                                            Evaluator& evaluator) {
  Sample& sample = block.samples()[pending.sample];
  const RuleOutput& output = *pending.output;
  const Environment names{pending.numbers, static_cast<const Binding*>(sample.source),
                          variables_.data() + pending.first_variable,
                          &block.segments()[pending.segment].context};
  const Decimal* value = evaluator.ValueOf(output, names, sample.line);
  if (value == nullptr) return;
  sample.total = block.Keep(*value);
  if (!output.batches && !output.count && !output.estimated) return;
  sample.span = std::max<std::int64_t>(1, evaluator.Count(output.batches, 1, names));
  sample.count = evaluator.Count(output.count, sample.span, names);
  sample.estimated = output.estimated && evaluator.Holds(*output.estimated, names);
}

void PendingSamples::Evaluate(Evaluator& evaluator) {
  for (const Buffer<Pending>& list : pending_) {
    for (const Pending& pending : list.items()) Evaluate(pending, evaluator);
  }
}

void PendingSamples::Clear() {
  block.Clear();
  for (Buffer<Pending>& list : pending_) list.Clear();
  variables_.clear();
}

}  // namespace batchtime
