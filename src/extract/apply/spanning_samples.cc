#include "extract/apply/spanning_samples.h"

#include <utility>

#include "extract/apply/column_values.h"
#include "extract/compile/streak_plan.h"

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
[[gnu::always_inline]] inline void SpanningSamples::ReadEvidence(const CompiledRule& compiled,
                                                                 const Environment& names,
                                                                 Evidence& evidence) {
  evidence.seconds = compiled.check ? evaluator_.Approximate(compiled.check->seconds, names) : -1;
  if (evidence.seconds < 0) return;
  const BoundCheck& check = *compiled.check;
  evidence.within = check.within ? evaluator_.Approximate(*check.within, names) : 0;
  evidence.batches = check.batches ? evaluator_.Approximate(*check.batches, names) : 1;
  evidence.is_clock = !check.batches;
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
  line_.window = evaluator_.Count(compiled.window, spec.window, names);
  line_.pauses = evaluator_.Count(compiled.pauses, 0, names);
  line_.relabellings = stream.scopes.relabellings();
  const std::span<const ReadySeries* const> series = SeriesOf(record);
  means_.Clear();
  for (std::size_t i = 0; i < series.size(); ++i) {
    const RuleOutput& output = compiled.outputs[i];
    if (!output.is_mean) continue;
    const Decimal* mean = evaluator_.ValueOf(output, captured, record.line);
    means_.Add({series[i], mean != nullptr && output.value ? outlet_.block().Keep(*mean) : mean,
                output.last ? names.numbers[*output.last].get() : nullptr});
  }
  line_.means = means_.items();
  line_.number = record.line;
  ReadEvidence(compiled, names, line_.evidence);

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

void SpanningSamples::ReadColumns(const AlikeRecords& records, Streak streak,
                                  const Environment& names, const Environment& captured) {
  const CompiledRule& compiled = *records.head.compiled;
  columns_.means.clear();
  if (computed_means_.size() < means_.size()) computed_means_.resize(means_.size());
  for (const RuleOutput& output : compiled.outputs) {
    if (!output.is_mean) continue;
    columns_.means.push_back(ValuesOf(output, records, streak.length, captured, evaluator_,
                                      computed_means_[columns_.means.size()]));
  }
  columns_.evidence = {};
  if (!compiled.check) return;
  evidence_.Clear();
  double* room = evidence_.Extend(3 * std::size_t{streak.length}).data();
  const auto read = [&](const BoundExpression* bound, double otherwise) {
    const std::span values(std::exchange(room, room + streak.length), streak.length);
    bound != nullptr ? ApproximateEach(*bound, records, names, evaluator_, values)
                     : void(std::ranges::fill(values, otherwise));
    return values.data();
  };
  const auto& [seconds, batches, within] = *compiled.check;
  columns_.evidence = {read(&seconds, 0), read(within ? &*within : nullptr, 0),
                       read(batches ? &*batches : nullptr, 1), !batches};
}

/// The head has left in `line_` all that the lines share.
void SpanningSamples::AddMeans(const AlikeRecords& records, Streak streak, LogStream& stream,
                               const Environment& names, const Environment& captured) {
  const CompiledRule& compiled = *records.head.compiled;
  const MeanSpec& spec = *compiled.rule->mean;
  PrintedMeans& means = stream.last_means->second;
  ReadColumns(records, streak, names, captured);
  line_.context = *names.context;
  for (std::size_t i = 0, end = 0; i < streak.length;) {
    constexpr std::size_t kMostAlike = 1024;  // Bounds the search where one mean comes and goes.
    if (i == end)
      end = columns_.EndOfAlike(i, std::min<std::size_t>(i + kMostAlike, streak.length));
    line_.context.MoveOn(streak.stride);
    line_.number = records.LineAt(i + 1);
    line_.evidence = columns_.evidence[i];
    PrintedMean* printed = means_.items().data();
    const NumeralColumn* column = columns_.means.data();
    for (const RuleOutput& output : compiled.outputs) {
      if (!output.is_mean) continue;
      printed->mean = (*column++)[i].get();
      printed++->last = output.last ? records.ColumnOf(*output.last)[i].get() : nullptr;
    }
    ++i;
    const std::size_t further = means.AddSteady(spec, line_, {columns_, i, end - i});
    line_.context.MoveOn(static_cast<std::int64_t>(further) * streak.stride);
    i += further;
  }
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
      clocks_.push_back({&output, &stream.stopwatches.Of(*output.clock->spec, *series, outlet_)});
  }
  return clocks_;
}

[[gnu::always_inline]] inline void SpanningSamples::ReadClock(Clock followed,
                                                              const CompiledRule& compiled,
                                                              std::int64_t line, Scopes& scopes,
                                                              const Environment& captured) {
  const auto [output, stopwatch] = followed;
  const BoundClock& clock = *output->clock;
  const std::int64_t count =
      clock.counter ? evaluator_.Count(clock.counter, -1, captured) : stopwatch->NextCount();
  const Decimal* value = evaluator_.ValueOf(*output, captured, line);
  if (value == nullptr || count < 0 || stopwatch->PassOver(count, *value, *captured.context, line))
    return;
  Stopwatch::Reading& reading = stopwatch->next();
  reading.seconds = *value;
  reading.line = line;
  reading.count = count;
  reading.pauses = evaluator_.Count(clock.pauses, 0, captured);
  reading.total = evaluator_.Count(clock.total, 0, captured);
  if (clock.pace) {
    const Decimal* pace = evaluator_.Evaluate(*clock.pace, captured).number;
    reading.pace = pace != nullptr ? *pace : Decimal::kZero;
  }
  // The first state of a bar stands for all batches before it.
  if (clock.spec->from_zero && scopes.numbering() != nullptr && compiled.batch) {
    scopes.numbering()->Cover(*scopes.context().batch, reading.count);
    scopes.Renumber();
  }
  reading.context.CopyFrom(*captured.context);
  stopwatch->Add();
}

void SpanningSamples::ReadClocks(const AlikeRecords& records, Streak streak, LogStream& stream,
                                 Environment captured) {
  const Context& before = *captured.context;
  for (const Clock clock : ClocksOf(records.head, stream)) {
    // The others stand still, and for them only the record after the streak matters.
    if (!CountsBatches(*clock.output->clock, *records.head.compiled)) continue;
    Context context = before;
    captured.context = &context;
    for (std::uint32_t i = 1; i <= Stopwatch::kReadingsBeforeAlike; ++i) {
      context.MoveOn(streak.stride);
      captured.numbers = records.NumbersAt(i);
      ReadClock(clock, *records.head.compiled, records.LineAt(i), stream.scopes, captured);
    }
    clock.stopwatch->AddAlike(records, clock.output->number, streak);
  }
}

EpochSum* SpanningSamples::EnterEpochSum(const Record& record, std::size_t index, LogStream& stream,
                                         const Environment& captured) {
  const std::optional<BoundEpochSum>& bound = record.compiled->outputs[index].epoch_sum;
  const ReadySeries* series =
      bound && !stream.scopes.evaluates() ? SeriesOf(record)[index] : nullptr;
  if (series == nullptr) return nullptr;
  EpochSum& sum = stream.epoch_sums.Of(*bound->spec, *series, outlet_);
  sum.Enter(*captured.context, evaluator_.Count(bound->first, 1, captured),
            evaluator_.Count(bound->total, 0, captured));
  return &sum;
}

void SpanningSamples::AddToEpochs(const Record& record, LogStream& stream,
                                  const Environment& captured) {
  for (std::size_t i = 0; i < record.compiled->outputs.size(); ++i) {
    EpochSum* sum = EnterEpochSum(record, i, stream, captured);
    if (sum == nullptr) continue;
    if (const Decimal* each =
            evaluator_.ValueOf(record.compiled->outputs[i], captured, record.line))
      sum->Add(*each, *captured.context->batch, record.line);
  }
}

void SpanningSamples::AddToEpochs(const AlikeRecords& records, Streak streak, LogStream& stream,
                                  Environment captured) {
  for (std::size_t index = 0; index < records.head.compiled->outputs.size(); ++index) {
    EpochSum* sum = EnterEpochSum(records.head, index, stream, captured);
    if (sum == nullptr) continue;
    const RuleOutput& output = records.head.compiled->outputs[index];
    std::int64_t batch = *captured.context->batch;
    for (std::uint32_t i = 1; i <= streak.length; ++i) {
      captured.numbers = records.NumbersAt(i);
      batch += streak.stride;
      if (const Decimal* each = evaluator_.ValueOf(output, captured, records.LineAt(i)))
        sum->Add(*each, batch, records.LineAt(i));
    }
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
    Evidence total;
    ReadEvidence(compiled, names, total);
    if (total) stream.last_means->second.AddStated(total);
  }
  if (compiled.covers_batches && in_batch) CoverBatches(compiled, stream.scopes, captured);
  if (compiled.has_epoch_sums && in_batch) AddToEpochs(record, stream, captured);
  if (!compiled.has_clocks) return;
  for (const Clock clock : ClocksOf(record, stream))
    ReadClock(clock, compiled, record.line, stream.scopes, captured);
}

void SpanningSamples::Add(const AlikeRecords& records, Streak streak, LogStream& stream,
                          const Environment& names) {
  const CompiledRule& compiled = *records.head.compiled;
  const Environment captured{names.numbers, names.binding,
                             outlet_.samples->Capture(compiled, names.variables), names.context};
  if (compiled.has_means) AddMeans(records, streak, stream, names, captured);
  if (compiled.has_epoch_sums) AddToEpochs(records, streak, stream, captured);
  if (compiled.has_clocks) ReadClocks(records, streak, stream, captured);
}

}  // namespace batchtime
