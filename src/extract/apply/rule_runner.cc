#include "extract/apply/rule_runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <span>
#include <utility>

#include "batchtime/error.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

constexpr std::size_t kRunInScope = 1;  // Its position in kScopeKeys.

[[noreturn]] void RefuseBatchNumber(const Place& place) {
  throw Error(
      fmt::format("{}: a batch number must be whole and at most {}", place.str(), kLargestCount));
}

[[noreturn]] void RefuseUnit(const Place& place, const RuleLabels& labels) {
  throw Error(fmt::format("{}: {} is not a unit that the value can have", place.str(),
                          Excerpt(labels.all.Get(key::kUnit).str())));
}

/// The variables of a rule with `per`, for the record's values of those keys.
Variable* VariablesPer(const Action& action, LogStream& stream, const Environment& names) {
  Symbol key = Evaluator::LabelOf(action.per[0], names);
  for (const Operand& further : std::span(action.per).subspan(1))
    key = Symbol(key.str() + '\n' + Evaluator::LabelOf(further, names).str());
  std::vector<Variable>& variables = stream.VariablesPer(key);
  for (const std::size_t index : action.shared) variables[index] = stream.variables[index];
  return variables.data();
}

}  // namespace

RuleRunner::RuleRunner(const Destination& destination, SeriesPool& pool)
    : destination_(destination),
      pool_(pool),
      outlet_{&own_samples_, destination.diagnostics, {destination.source}},
      evaluator_(destination.source, destination.diagnostics),
      streams_(destination.labels, outlet_) {}

void RuleRunner::Mark(Symbol rank, std::optional<std::int64_t> batch) {
  Marks& marks = marks_[rank];
  marks.batch = batch && std::abs(*batch) <= kLargestCount ? *batch : marks.count;
  ++marks.count;
}

inline std::optional<std::int64_t> RuleRunner::BatchOf(const Record& record) const {
  const Decimal* number =
      record.action->batch ? record.numbers[*record.action->batch].get() : nullptr;
  if (number == nullptr) return std::nullopt;
  const std::int64_t batch = number->IntegerOr(kLargestCount + 1);
  if (batch > kLargestCount || batch < -kLargestCount) RefuseBatchNumber(outlet_.place);
  return batch;
}

bool RuleRunner::IsRepeat(const Record& record, LogStream& stream) {
  const Rule& rule = *record.action->rule;
  if (rule.once && !rule.table) {
    auto& [digest, line] = stream.last_once[record.action->rule_index];
    if (digest == record.digest && line != record.line) return true;
    digest = record.digest;
    line = record.line;
  }
  if (!rule.mean) return false;
  const std::optional<std::int64_t> own = BatchOf(record);
  const std::optional<std::int64_t> batch = own ? own : stream.scopes.context().batch;
  // Outside a batch nothing tells a repeat from the next line, so each gets a subject of its own.
  const std::uint64_t subject =
      record.binding->labels().identity +
      static_cast<std::uint64_t>(batch.value_or(~record.line)) * 0x9E37'79B9'7F4A'7C15;
  const auto verdict =
      stream.repeated_means.Judge(subject, record.digest, record.line, stream.scopes.changes());
  if (verdict == RepeatedLines::Verdict::kOtherValues) {
    outlet_.Warn(kRepeatedBatch,
                 fmt::format("batch {} is printed again with other values; only the first counts",
                             batch.value_or(0)));
  }
  return verdict != RepeatedLines::Verdict::kNew;
}

inline void RuleRunner::FollowMarks(LogStream& stream) {
  const auto marks = marks_.find(stream.rank);
  if (marks != marks_.end() &&
      std::exchange(stream.marks_followed, marks->second.count) != marks->second.count)
    stream.scopes.EnterBatch(marks->second.batch, true);
}

[[gnu::always_inline]] inline void RuleRunner::EnterScopes(const Record& record,
                                                           LogStream& stream) {
  const Action& action = *record.action;
  const RuleLabels& labels = record.binding->labels();
  Scopes& scopes = stream.scopes;
  if (action.scope == ScopeAction::kOpenRun) {
    if (scopes.OpenRun()) stream.ClearVariables();
  } else if (action.scope == ScopeAction::kOpenEpoch) {
    scopes.EnterEpoch(labels.all.Get(key::kEpoch), true);
  }
  if (labels.has_scope || action.resets != 0) scopes.Enter(labels.scope, action.resets);

  if (action.owner->follows_marker) {
    FollowMarks(stream);
  } else if (const std::optional<std::int64_t> batch = BatchOf(record)) {
    scopes.EnterBatch(*batch, action.scope == ScopeAction::kOpenBatch);
  } else if (action.resets_batch) {
    scopes.LeaveBatch();
  } else if (action.scope == ScopeAction::kOpenBatch) {
    scopes.EnterNextBatch();
  } else if (action.scope == ScopeAction::kContinueBatch) {
    scopes.ContinueBatch();
  }
}

void RuleRunner::NoteStep(const Record& record, const LogStream& stream) {
  const Context& context = stream.scopes.context();
  if (!context.batch || !context.ordered) return;
  // With `restart = "epoch"` the scope's epoch may have been made up from a batch that went back.
  const bool made_up = record.action->owner->parser->restart == Restart::kEpoch;
  const Labels& labels = made_up ? record.binding->labels().all : *context.labels;
  steps_->push_back({record.line, *context.batch, labels.Get(key::kEpoch).integer(), context.stream,
                     IsEvaluation(stream.scopes.phase())});
}

/// A mean may wait for a later chunk, so its series cannot be left to the record's binding.
const ReadySeries* RuleRunner::SeriesOf(const Record& record, std::uint32_t output) {
  if (!record.binding->labels().wanted || !record.action->outputs[output].wanted) return nullptr;
  const Digest key{record.binding->labels().series_identity * 0x9E37'79B9'7F4A'7C15 + output,
                   record.action->seed.low};
  const ReadySeries*& series = series_of_means_[key];
  if (series == nullptr) series = &pool_.Add(record.binding->Make(output));
  return series;
}

std::optional<Evidence> RuleRunner::EvidenceOf(const Action& action, const Environment& names) {
  if (!action.check) return std::nullopt;
  const auto number = [&](const BoundExpression& bound) {
    const Decimal* value = evaluator_.Evaluate(bound, names).number;
    return value != nullptr ? value->ToDouble() : std::numeric_limits<double>::quiet_NaN();
  };
  const BoundCheck& check = *action.check;
  const Evidence evidence{number(check.seconds), check.within ? number(*check.within) : 0,
                          evaluator_.Count(check.batches, 0, names)};
  const auto usable = [](double seconds) { return seconds >= 0 && seconds <= kLargestCount; };
  if (!usable(evidence.seconds) || !usable(evidence.within)) return std::nullopt;
  return check.batches && evidence.batches == 0 ? std::nullopt : std::optional(evidence);
}

/// A sample of many batches may reach back before the first number that its stretch has printed.
void RuleRunner::CoverBatches(const Action& action, Scopes& scopes, const Environment& captured) {
  for (const Emission& output : action.outputs) {
    const std::int64_t span = evaluator_.Count(output.batches, 1, captured);
    if (span > 1) scopes.numbering()->Cover(*scopes.context().batch, span);
  }
  scopes.Renumber();
}

void RuleRunner::EmitMeans(const Record& record, LogStream& stream, const Environment& names,
                           const Environment& captured) {
  const Action& action = *record.action;
  const MeanSpec& spec = *action.rule->mean;
  const auto copy = [](const Decimal* value) {
    return value != nullptr ? std::optional(*value) : std::nullopt;
  };
  MeanLine line{{},
                record.line,
                evaluator_.Count(action.window, spec.window, names),
                EvidenceOf(action, names)};
  for (std::uint32_t i = 0; i < action.outputs.size(); ++i) {
    const Emission& output = action.outputs[i];
    if (!output.is_mean) continue;
    line.means.push_back({SeriesOf(record, i),
                          copy(evaluator_.ValueOf(output, captured, record.line)),
                          copy(output.last ? record.numbers[*output.last].get() : nullptr)});
  }

  // A mean of an interval without a batch number of its own shares that of the last line with one.
  const LogStream::MeansKey key(record.binding->labels().series_identity, stream.scopes.phase());
  const bool leads = action.batch || stream.last_means == nullptr;
  auto* means = stream.last_means;
  if ((leads || spec.over != MeanSpec::Over::kInterval) &&
      (means == nullptr || means->first != key))
    means = &*stream.means.try_emplace(key, stream.scopes, outlet_).first;
  if (leads) stream.last_means = means;
  means->second.Add(spec, evaluator_.Count(action.first_batch, 1, names), line);
}

void RuleRunner::ReadClocks(const Record& record, LogStream& stream, const Environment& captured) {
  const Action& action = *record.action;
  for (std::uint32_t i = 0; i < action.outputs.size(); ++i) {
    const Emission& output = action.outputs[i];
    if (!output.clock) continue;
    const BoundClock& clock = *output.clock;
    const ReadySeries* series = SeriesOf(record, i);
    const Decimal* value =
        series != nullptr ? evaluator_.ValueOf(output, captured, record.line) : nullptr;
    if (value == nullptr) continue;
    Stopwatch::Reading reading{*value, record.line};
    Stopwatch& stopwatch = stream.StopwatchOf(*clock.spec, *series, outlet_);
    reading.count =
        clock.counter ? evaluator_.Count(clock.counter, -1, captured) : stopwatch.NextCount();
    reading.total = evaluator_.Count(clock.total, 0, captured);
    if (const Decimal* pace =
            clock.pace ? evaluator_.Evaluate(*clock.pace, captured).number : nullptr)
      reading.pace = *pace;
    if (reading.count < 0) continue;
    // The first state of a bar stands for all batches before it.
    if (BatchNumbering* numbering = stream.scopes.numbering();
        numbering != nullptr && action.batch && clock.spec->from_zero) {
      numbering->Cover(*stream.scopes.context().batch, reading.count);
      stream.scopes.Renumber();
    }
    reading.context = stream.scopes.context();
    stopwatch.Add(std::move(reading));
  }
}

[[gnu::always_inline]] inline void RuleRunner::Emit(const Record& record, LogStream& stream,
                                                    const Environment& names) {
  const Action& action = *record.action;
  PendingSamples& samples = *outlet_.samples;
  const Variable* captured =
      action.captured.empty() ? nullptr : samples.Capture(action, names.variables);
  const bool weighs_means = action.has_means && stream.scopes.numbering() != nullptr;
  if (weighs_means)
    EmitMeans(record, stream, names, {names.numbers, names.binding, captured, names.context});
  if (action.covers_batches && stream.scopes.numbering() != nullptr)
    CoverBatches(action, stream.scopes, {names.numbers, names.binding, captured, names.context});
  if (action.has_clocks)
    ReadClocks(record, stream, {names.numbers, names.binding, captured, names.context});
  if (!record.binding->labels().wanted) return;
  if (action.meets_totals)
    totals_.Add(record, {names.numbers, names.binding, captured, names.context});

  bool entered = false;
  std::uint32_t index = 0;
  for (const Emission& output : action.outputs) {
    const std::uint32_t own = index++;
    if (!output.wanted || output.clock || (weighs_means && output.is_mean)) continue;
    if (!std::exchange(entered, true)) samples.block.Enter(stream.scopes.context());
    if (output.is_computed) {
      samples.Add(record, output, own);
    } else if (const Decimal* value = evaluator_.Checked(record.numbers[output.number].get(),
                                                         output, *record.binding, record.line)) {
      samples.block.Add({record.binding, value, record.line, 1, 1, own});
    }
  }
}

void RuleRunner::Check(const Record& record, const Environment& names) {
  const Action& action = *record.action;
  for (std::size_t i = 0; i < action.warnings.size(); ++i) {
    if (!evaluator_.Holds(action.warnings[i], names)) continue;
    const std::string kind = fmt::format(
        "{}_check_{}_{}", action.owner->parser->signature.name.str(), action.rule_index + 1, i + 1);
    outlet_.Warn({kind, ""}, action.rule->warnings[i].second);
  }
}

[[gnu::always_inline]] inline void RuleRunner::Conclude(const Record& record, LogStream& stream,
                                                        const Environment& names,
                                                        Variable* variables) {
  const Action& action = *record.action;
  Scopes& scopes = stream.scopes;
  if (!action.warnings.empty()) Check(record, names);
  if (action.check && !action.has_means && stream.last_means != nullptr) {
    if (const auto total = EvidenceOf(action, names)) stream.last_means->second.AddStated(*total);
  }
  for (std::uint64_t unmet = action.meets & ~stream.expectations_met; unmet != 0;
       unmet &= unmet - 1) {
    const Symbol phase = action.owner->parser->expectations[std::countr_zero(unmet)].phase;
    if (!phase || phase == scopes.phase()) stream.expectations_met |= unmet & -unmet;
  }
  Symbol run;
  for (const Assignment& assignment : action.assignments) {
    const Value value =
        assignment.constant ? *assignment.constant : evaluator_.Evaluate(assignment.value, names);
    if (!assignment.label) {
      variables[assignment.variable].Set(value);
    } else if (assignment.label == key::kRun && scopes.context().ordered) {
      run = value.ToLabel();
    } else {
      scopes.Set(assignment.label, value.ToLabel());
    }
  }
  if (action.closes_after) {
    if (scopes.steps() == 0) stream.closes_after = evaluator_.Count(action.closes_after, 0, names);
    scopes.CountStep(stream.closes_after);
  }
  if (action.scope == ScopeAction::kCloseBatch) scopes.CloseBatch();
  if (action.scope == ScopeAction::kLeaveBatch) scopes.LeaveBatch();
  if (run && run != stream.run) streams_.EnterRun(stream, run, true);
}

bool RuleRunner::Apply(const Record& record) {
  const Action& action = *record.action;
  const RuleLabels& labels = record.binding->labels();
  outlet_.place.line = record.line;
  LogStream* stream = &StreamOf(record);
  if (const Symbol run = labels.scope[kRunInScope];
      run && run != stream->run && stream->scopes.context().ordered)
    stream = &streams_.EnterRun(*stream, run, action.scope != ScopeAction::kOpenRun);

  Variable* variables = stream->variables.data();
  Environment names{record.numbers, record.binding, variables, &stream->scopes.context()};
  if (!action.per.empty()) names.variables = variables = VariablesPer(action, *stream, names);
  if (action.when && !evaluator_.Holds(*action.when, names)) return false;
  if (labels.wrong_unit) RefuseUnit(outlet_.place, labels);
  stream->used = true;
  if (action.digests && IsRepeat(record, *stream)) return true;

  EnterScopes(record, *stream);
  if (steps_ != nullptr && (action.batch || action.scope == ScopeAction::kOpenBatch))
    NoteStep(record, *stream);
  if (action.has_means) stream->repeated_means.Entered(stream->scopes.changes());
  if (action.measures) stream->scopes.CountRecord();
  Emit(record, *stream, names);
  Conclude(record, *stream, names, variables);
  return true;
}

void RuleRunner::Flush() {
  outlet_.samples = &own_samples_;
  own_samples_.Evaluate(evaluator_);
  destination_.sink.Commit(own_samples_.block);
  own_samples_.Clear();
}

void RuleRunner::WarnOfMissing(const Parser& parser) {
  std::uint64_t met = 0;
  for (const auto& stream : streams_.all())
    met |= stream->owner->parser == &parser ? stream->expectations_met : 0;
  for (std::size_t i = 0; i < parser.expectations.size(); ++i) {
    if ((met >> i & 1U) != 0) continue;
    const Expectation& expected = parser.expectations[i];
    const std::string where =
        expected.phase ? fmt::format(" in phase '{}'", expected.phase.str()) : "";
    destination_.diagnostics.Add({"missing_" + expected.metric.str(), expected.hint},
                                 {destination_.source},
                                 fmt::format("{} is missing{}", expected.metric.str(), where));
  }
}

std::vector<const Parser*> RuleRunner::Finish() {
  outlet_.samples = &own_samples_;
  std::vector<const Parser*> parsers;
  for (const auto& stream : streams_.all()) {
    for (auto& [spec, series, stopwatch] : stream->stopwatches) stopwatch->Flush();
    stream->scopes.Finish();
    if (stream->used) AddUnique(parsers, stream->owner->parser);
  }
  totals_.Settle(pool_, outlet_);
  Flush();
  for (const Parser* parser : parsers) WarnOfMissing(*parser);
  return parsers;
}

}  // namespace batchtime
