#include "extract/apply/pending_samples.h"

#include <algorithm>

namespace batchtime {

void PendingSamples::AddColumn(const AlikeRecords& records, std::uint32_t index) {
  StreakList& streaks = block.streaks();
  streaks.ColumnOf(*records.head.binding, index);
  columns_.Add({&records.head.compiled->outputs[index], records.head, records.line_stride,
                records.width, streaks.items().size() - 1, streaks.items().back().columns - 1,
                first_variable_});
}

[[gnu::always_inline]] inline void PendingSamples::Evaluate(const RuleOutput& output,
                                                            const Environment& names,
                                                            Evaluator& evaluator, Sample& sample) {
  sample.total = evaluator.ValueOf(output, names, sample.line);
  if (sample.total == nullptr || !output.is_computed) return;
  sample.total = block.Keep(*sample.total);
  if (!output.batches && !output.count && !output.estimated) return;
  sample.span = std::max<std::int64_t>(1, evaluator.Count(output.batches, 1, names));
  sample.count = evaluator.Count(output.count, sample.span, names);
  sample.estimated = output.estimated && evaluator.Holds(*output.estimated, names);
}

void PendingSamples::Evaluate(const PendingColumn& pending, Evaluator& evaluator) {
  const StreakList::Item& streak = block.streaks().items()[pending.streak];
  SampleColumn& column = block.streaks().ColumnsOf(streak)[pending.column];
  const auto [length, stride] = streak.batches;
  const AlikeRecords records{pending.head, length, pending.line_stride, pending.width};
  Environment names{nullptr, pending.head.binding, variables_.data() + pending.first_variable,
                    &streak.before};
  std::int64_t ordinal = streak.before.ordinal;
  std::uint32_t done = 0;
  // Most are plain fields, which serve as they are.
  for (const NumeralColumn own = records.ColumnOf(pending.output->number);
       !pending.output->is_computed && done < length && own[done].ok() &&
       !own[done].value.is_negative();
       ++done)
    column.entries.Add({&own[done].value, ordinal += stride, 1, 1});
  for (std::uint32_t i = done + 1; i <= length; ++i) {
    names.numbers = records.NumbersAt(i);
    ordinal += stride;
    Sample sample{column.source, nullptr, records.LineAt(i)};
    Evaluate(*pending.output, names, evaluator, sample);
    if (sample.total != nullptr) SampleBlock::AddTo(column, ordinal, sample);
  }
}

void PendingSamples::Evaluate(Evaluator& evaluator) {
  for (const Buffer<Pending>& list : pending_) {
    for (const Pending& pending : list.items()) {
      Sample& sample = block.samples()[pending.sample];
      const Environment names{pending.numbers, static_cast<const Binding*>(sample.source),
                              variables_.data() + pending.first_variable,
                              &block.segments()[pending.segment].context};
      Evaluate(*pending.output, names, evaluator, sample);
    }
  }
  for (const PendingColumn& pending : columns_.items()) Evaluate(pending, evaluator);
}

void PendingSamples::Clear() {
  block.Clear();
  for (Buffer<Pending>& list : pending_) list.Clear();
  columns_.Clear();
  variables_used_ = 0;
}

}  // namespace batchtime
