#include "extract/apply/spanning_samples.h"

#include <utility>

namespace batchtime {

/// A sample may wait for a later chunk, so its series cannot be left to the record's binding.
inline std::span<const ReadySeries* const> SpanningSamples::SeriesOf(const Record& record) {
  const RuleLabels& labels = record.binding->labels();
  const SeriesKey key(record.compiled, labels.series_identity);
  if (last_series_ == nullptr || last_series_->first != key) {
    const auto [entry, added] = series_.try_emplace(key);
    for (std::uint32_t i = 0; added && i < record.compiled->outputs.size(); ++i) {
      const bool wanted = labels.wanted && record.compiled->outputs[i].wanted;
      entry->second.push_back(wanted ? &outlet_.pool.Add(record.binding->Make(i)) : nullptr);
    }
    last_series_ = &*entry;
  }
  return last_series_->second;
}

/// In place, since copying it at once would stall the processor.
inline void SpanningSamples::ReadEvidence(const CompiledRule& compiled, const Environment& names,
                                          std::optional<Evidence>& evidence) {
  evidence.reset();
  if (!compiled.check) return;
  const auto seconds_of = [&](const BoundExpression& bound) __attribute__((always_inline)) {
    const Decimal* value = evaluator_.Evaluate(bound, names).number;
    const double seconds = value != nullptr ? value->ToDouble() : -1;
    return seconds <= kLargestCount ? seconds : -1;
  };
  const BoundCheck& check = *compiled.check;
  const double seconds = seconds_of(check.seconds);
  if (seconds < 0) return;
  const double within = check.within ? seconds_of(*check.within) : 0;
  const std::int64_t batches = evaluator_.Count(check.batches, 0, names);
  if (within >= 0 && (batches > 0 || !check.batches)) evidence.emplace(seconds, within, batches);
}

/// A sample of many batches may reach back before the first number that its stretch has printed.
void SpanningSamples::CoverBatches(const CompiledRule& compiled, Scopes& scopes,
                                   const Environment& captured) {
  for (const RuleOutput& output : compiled.outputs) {
    const std::int64_t span = evaluator_.Count(output.batches, 1, captured);
    if (span > 1) scopes.numbering()->Cover(*scopes.context().batch, span);
  }
  scopes.Renumber();
}

void SpanningSamples::AddMeans(const Record& record, LogStream& stream, const Environment& names,
                               const Environment& captured) {
  const CompiledRule& compiled = *record.compiled;
  const MeanSpec& spec = *compiled.rule->mean;
  line_.number = record.line;
  line_.window = evaluator_.Count(compiled.window, spec.window, names);
  line_.pauses = evaluator_.Count(compiled.pauses, 0, names);
  ReadEvidence(compiled, names, line_.evidence);
  if (line_.evidence) line_.evidence->relabellings = stream.scopes.relabellings();
  const std::span<const ReadySeries* const> series = SeriesOf(record);
  means_.Clear();
  for (std::size_t i = 0; i < series.size(); ++i) {
    const RuleOutput& output = compiled.outputs[i];
    if (!output.is_mean) continue;
    const Decimal* mean = evaluator_.ValueOf(output, captured, record.line);
    if (mean != nullptr && output.value) mean = outlet_.block().Keep(*mean);
    means_.Add({series[i], mean, output.last ? record.numbers[*output.last].get() : nullptr});
  }
  line_.means = means_.items();

  // A mean of an interval without a batch number of its own shares that of the last line with one.
  const LogStream::MeansKey key(record.binding->labels().series_identity, stream.scopes.phase());
  const bool leads = compiled.batch || stream.last_means == nullptr;
  auto* means = stream.last_means;
  if ((leads || spec.over != MeanSpec::Over::kInterval) &&
      (means == nullptr || means->first != key))
    means = &*stream.means.try_emplace(key, stream.scopes, outlet_).first;
  if (leads) stream.last_means = means;
  if (means->second.numbering() == nullptr)
    means->second.StartStretch(spec, evaluator_.Count(compiled.first_batch, 1, names));
  means->second.Add(spec, line_);
}

inline std::span<const SpanningSamples::Clock> SpanningSamples::ClocksOf(const Record& record,
                                                                         LogStream& stream) {
  const decltype(clocks_key_) key(&stream,
                                  {record.compiled, record.binding->labels().series_identity});
  if (key == clocks_key_) return clocks_;
  clocks_key_ = key;
  clocks_.clear();
  for (std::uint32_t i = 0; i < record.compiled->outputs.size(); ++i) {
    const RuleOutput& output = record.compiled->outputs[i];
    if (const ReadySeries* series = output.clock ? SeriesOf(record)[i] : nullptr)
      clocks_.push_back({&output, &stream.StopwatchOf(*output.clock->spec, *series, outlet_)});
  }
  return clocks_;
}

[[gnu::always_inline]] inline void SpanningSamples::ReadClocks(const Record& record,
                                                               LogStream& stream,
                                                               const Environment& captured) {
  for (const auto [output, stopwatch] : ClocksOf(record, stream)) {
    const BoundClock& clock = *output->clock;
    const std::int64_t count =
        clock.counter ? evaluator_.Count(clock.counter, -1, captured) : stopwatch->NextCount();
    const Decimal* value = evaluator_.ValueOf(*output, captured, record.line);
    if (value == nullptr || count < 0 ||
        stopwatch->PassOver(count, stream.scopes.context(), record.line))
      continue;
    Stopwatch::Reading& reading = stopwatch->next();
    reading.seconds = *value;
    reading.line = record.line;
    reading.count = count;
    reading.pauses = evaluator_.Count(clock.pauses, 0, captured);
    reading.total = evaluator_.Count(clock.total, 0, captured);
    if (clock.pace) {
      const Decimal* pace = evaluator_.Evaluate(*clock.pace, captured).number;
      reading.pace = pace != nullptr ? *pace : Decimal::kZero;
    }
    // The first state of a bar stands for all batches before it.
    if (BatchNumbering* numbering = stream.scopes.numbering();
        clock.spec->from_zero && numbering != nullptr && record.compiled->batch) {
      numbering->Cover(*stream.scopes.context().batch, reading.count);
      stream.scopes.Renumber();
    }
    reading.context.CopyFrom(stream.scopes.context());
    stopwatch->Add();
  }
}

/// Outside a batch nothing tells how many events a mean stands for.
void SpanningSamples::AddMeansAsTheyAre(const Record& record, const LogStream& stream) {
  outlet_.block().Enter(stream.scopes.context());
  for (std::uint32_t i = 0; i < record.compiled->outputs.size(); ++i) {
    const RuleOutput& output = record.compiled->outputs[i];
    if (output.is_mean && output.wanted && record.binding->labels().wanted)
      outlet_.samples->Add(record, i, evaluator_);
  }
}

void SpanningSamples::Add(const Record& record, LogStream& stream, const Environment& names) {
  const CompiledRule& compiled = *record.compiled;
  const Environment captured{names.numbers, names.binding,
                             outlet_.samples->Capture(compiled, names.variables), names.context};
  const bool in_batch = stream.scopes.numbering() != nullptr;
  if (compiled.has_means) {
    in_batch ? AddMeans(record, stream, names, captured) : AddMeansAsTheyAre(record, stream);
  } else if (compiled.check && stream.last_means != nullptr) {
    std::optional<Evidence> total;
    ReadEvidence(compiled, names, total);
    if (total) stream.last_means->second.AddStated(*total);
  }
  if (compiled.covers_batches && in_batch) CoverBatches(compiled, stream.scopes, captured);
  if (compiled.has_clocks) ReadClocks(record, stream, captured);
}

}  // namespace batchtime
