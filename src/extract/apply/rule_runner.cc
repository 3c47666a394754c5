#include "extract/apply/rule_runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "batchtime/error.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

[[noreturn]] void RefuseBatchNumber(const Place& place) {
  throw Error(
      fmt::format("{}: a batch number must be whole and at most {}", place.str(), kLargestCount));
}

[[noreturn]] void RefuseUnit(const Place& place, const RuleLabels& labels) {
  throw Error(fmt::format("{}: {} is not a unit that the value can have", place.str(),
                          Excerpt(labels.all.Get(key::kUnit).str())));
}

/// The variables of a rule with `per`, for the record's values of those keys.
Variable* VariablesPer(const CompiledRule& compiled, LogStream& stream, const Environment& names) {
  Symbol key = Evaluator::LabelOf(compiled.per[0], names);
  for (const Operand& further : std::span(compiled.per).subspan(1))
    key = Symbol(key.str() + '\n' + Evaluator::LabelOf(further, names).str());
  std::vector<Variable>& variables = stream.VariablesPer(key);
  for (const std::size_t index : compiled.shared) variables[index] = stream.variables[index];
  return variables.data();
}

}  // namespace

RuleRunner::RuleRunner(const Destination& destination, SeriesPool& pool)
    : destination_(destination),
      outlet_{&own_samples_, pool, destination.diagnostics, {destination.source}},
      evaluator_(destination.source, destination.diagnostics),
      streams_(destination.labels, outlet_),
      spanning_(outlet_, evaluator_) {}

void RuleRunner::Mark(Symbol rank, std::optional<std::int64_t> batch) {
  block().ChangeSerial();
  Marks& marks = marks_[rank];
  marks.batch = batch && std::abs(*batch) <= kLargestCount ? *batch : marks.count;
  ++marks.count;
}

inline BatchNumber RuleRunner::BatchOf(const Record& record) const {
  const Decimal* number =
      record.compiled->batch ? record.numbers[*record.compiled->batch].get() : nullptr;
  if (number == nullptr) return {};
  const std::int64_t batch = number->IntegerOr(kLargestCount + 1);
  if (batch > kLargestCount || batch < -kLargestCount) RefuseBatchNumber(outlet_.place);
  return batch;
}

bool RuleRunner::IsRepeat(const Record& record, LogStream& stream) {
  const Rule& rule = *record.compiled->rule;
  if (rule.once && !rule.table) {
    auto& [digest, line] = stream.last_once[record.compiled->rule_index];
    if (digest == record.digest && line != record.line) return true;
    digest = record.digest;
    line = record.line;
  }
  if (!rule.mean) return false;
  const BatchNumber own = BatchOf(record);
  const BatchNumber batch = own ? own : stream.scopes.context().batch;
  if (!batch) return false;
  const auto verdict =
      stream.repeated_means.Judge({*batch, record.binding->labels().identity}, record.digest,
                                  record.line, stream.scopes.changes());
  if (verdict == RepeatedLines::Verdict::kOtherValues) {
    outlet_.Warn(
        kRepeatedBatch,
        fmt::format("batch {} is printed again with other values; only the first counts", *batch));
  }
  if (verdict == RepeatedLines::Verdict::kMuchLater && own) {
    stream.scopes.EnterBatch(*own, true);
    return false;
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
  const CompiledRule& compiled = *record.compiled;
  const RuleLabels& labels = record.binding->labels();
  Scopes& scopes = stream.scopes;
  if (compiled.scope == ScopeAction::kOpenRun) {
    if (scopes.OpenRun()) stream.ClearVariables();
  } else if (compiled.scope == ScopeAction::kOpenEpoch) {
    scopes.EnterEpoch(labels.all.Get(key::kEpoch), true);
  }
  scopes.Enter(labels, compiled.resets);
}

[[gnu::always_inline]] inline void RuleRunner::EnterItsBatch(const Record& record,
                                                             LogStream& stream) {
  const CompiledRule& compiled = *record.compiled;
  Scopes& scopes = stream.scopes;
  if (compiled.owner->follows_marker) {
    FollowMarks(stream);
  } else if (const BatchNumber batch = BatchOf(record)) {
    scopes.EnterBatch(*batch, compiled.scope == ScopeAction::kOpenBatch);
  } else if (compiled.resets_batch) {
    scopes.LeaveBatch();
  } else if (compiled.scope == ScopeAction::kOpenBatch) {
    scopes.EnterNextBatch();
  } else if (compiled.scope == ScopeAction::kContinueBatch) {
    scopes.ContinueBatch();
  }
}

inline void RuleRunner::NoteStep(const Record& record, const LogStream& stream) {
  const Context& context = stream.scopes.context();
  if (!context.batch || !context.ordered) return;
  // With `restart = "epoch"` the scope's epoch may have been made up from a batch that went back.
  const bool made_up = record.compiled->owner->parser->restart == Restart::kEpoch;
  const Symbol epoch = made_up ? record.binding->labels().all.Get(key::kEpoch) : context.epoch;
  StepLine& step = steps_->emplace_back();
  step.line = record.line;
  step.batch = *context.batch;
  if (epoch.integer()) step.epoch = *epoch.integer();
  step.stream = context.stream;
  step.evaluates = stream.scopes.evaluates();
}

void RuleRunner::NoteSteps(Streak streak, std::int64_t line_stride) {
  if (line_stride <= 1) {
    steps_->back().redraws = line_stride == 0;
    steps_->back().followers = streak.length;
    steps_->back().stride = streak.stride;
    return;
  }
  for (std::uint32_t i = 0; i < streak.length; ++i) {
    StepLine& step = steps_->emplace_back(steps_->back());
    step.line += line_stride;
    step.batch += streak.stride;
  }
}

void RuleRunner::Check(const Record& record, const Environment& names) {
  const CompiledRule& compiled = *record.compiled;
  for (std::size_t i = 0; i < compiled.warnings.size(); ++i) {
    if (!evaluator_.Holds(compiled.warnings[i], names)) continue;
    const std::string kind =
        fmt::format("{}_check_{}_{}", compiled.owner->parser->signature.name.str(),
                    compiled.rule_index + 1, i + 1);
    outlet_.Warn({kind, ""}, compiled.rule->warnings[i].second);
  }
}

/// All else that a record may need in file order.
[[gnu::always_inline]] inline void RuleRunner::Examine(const Record& record, LogStream& stream) {
  const CompiledRule& compiled = *record.compiled;
  const Environment names = NamesOf(record);
  if (compiled.has_means) stream.repeated_means.Entered(stream.scopes.changes());
  if (compiled.spans_batches) spanning_.Add(record, stream, names);
  if (compiled.meets_totals && record.binding->labels().wanted)
    totals_.Add(record, {names.numbers, names.binding,
                         outlet_.samples->Capture(compiled, variables_), names.context});
  if (!compiled.warnings.empty()) Check(record, names);
}

/// The record has entered its scopes, and its samples come next.
[[gnu::always_inline]] inline void RuleRunner::Arrive(const Record& record, LogStream& stream) {
  const CompiledRule& compiled = *record.compiled;
  if (steps_ != nullptr && (compiled.batch || compiled.scope == ScopeAction::kOpenBatch))
    NoteStep(record, stream);
  if (compiled.needs_order) Examine(record, stream);
  block().Enter(stream.scopes.context());
  // A batch number that goes back may have changed the labels.
  if (const RuleLabels& labels = record.binding->labels();
      !compiled.is_judged_singly && stream.scopes.Holds(labels))
    labels.admitted_in = block().segment_serial();
}

RuleRunner::Verdict RuleRunner::Admit(const Record& record) {
  const CompiledRule& compiled = *record.compiled;
  const RuleLabels& labels = record.binding->labels();
  outlet_.place.line = record.line;
  stream_ = &StreamOf(record);
  if (labels.run && labels.run != stream_->run && stream_->scopes.context().ordered)
    stream_ = &streams_.EnterRun(*stream_, labels.run, compiled.scope != ScopeAction::kOpenRun);
  LogStream& stream = *stream_;
  rank_ = record.rank;
  variables_ = stream.variables.data();

  if (compiled.is_judged_singly) block().ChangeSerial();
  if (!compiled.per.empty()) variables_ = VariablesPer(compiled, stream, NamesOf(record));
  if (compiled.when && !evaluator_.Holds(*compiled.when, NamesOf(record)))
    return Verdict::kNotTaken;
  if (labels.wrong_unit) RefuseUnit(outlet_.place, labels);
  stream.used = true;
  if (compiled.digests && IsRepeat(record, stream)) return Verdict::kRepeat;

  EnterScopes(record, stream);
  EnterItsBatch(record, stream);
  for (std::uint64_t unmet = compiled.meets & ~stream.expectations_met; unmet != 0;
       unmet &= unmet - 1) {
    const Symbol phase = compiled.owner->parser->expectations[std::countr_zero(unmet)].phase;
    if (!phase || phase == stream.scopes.phase()) stream.expectations_met |= unmet & -unmet;
  }
  Arrive(record, stream);
  return Verdict::kCounts;
}

void RuleRunner::MoveOn(const Record& record) {
  outlet_.place.line = record.line;
  EnterItsBatch(record, *stream_);
  Arrive(record, *stream_);
}

bool RuleRunner::MayBeginStreak(const Record& head, std::int64_t stride) {
  LogStream& stream = *stream_;
  const CompiledRule& compiled = *head.compiled;
  if (!stream.has_streaks)
    stream.has_streaks = destination_.sink.TakesStreaks(compiled.owner->parser->schema->parser);
  const RuleLabels& labels = head.binding->labels();
  // A metric that the record names is that of all its outputs.
  if (!*stream.has_streaks || stride <= 0 || (labels.metric && compiled.outputs.size() > 1) ||
      !stream.scopes.Holds(labels) || !stream.scopes.IsFurthestAt(*BatchOf(head)))
    return false;
  return !compiled.has_means ||
         (!stream.repeated_means.has_repeats() && stream.last_means->second.IsSteadyAt(stride));
}

std::uint32_t RuleRunner::ApplyStreak(const AlikeRecords& records) {
  if (records.followers <= kShortestStreak) return 0;
  const Record& head = records.head;
  const CompiledRule& compiled = *head.compiled;
  const std::int64_t stride = StrideOf(records);
  if (!MayBeginStreak(head, stride) || !HasSettled(records, NamesOf(head), evaluator_)) return 0;
  const Streak streak = FindStreak(records, stride, NamesOf(head), evaluator_);
  if (streak.length < kShortestStreak) return 0;

  // The record after the streak sets the variables, and is the one that a repeat is held against.
  const Context before = stream_->scopes.context();
  if (steps_ != nullptr) NoteSteps(streak, records.line_stride);
  stream_->scopes.PassThrough(streak);
  block().OpenStreak(before, streak);
  const Environment names{head.numbers, head.binding, variables_, &before};
  if (compiled.spans_batches) spanning_.Add(records, streak, *stream_, names);
  if (head.binding->labels().wanted) {
    outlet_.samples->Capture(compiled, variables_);
    for (const std::uint32_t output : compiled.direct_outputs)
      outlet_.samples->AddColumn(records, output);
  }
  block().CloseStreak();
  return streak.length;
}

void RuleRunner::SetLabel(Symbol name, Symbol value, std::int64_t line) {
  outlet_.place.line = line;
  block().ChangeSerial();
  if (name == key::kRun && stream_->scopes.context().ordered) {
    if (value && value != stream_->run) streams_.EnterRun(*stream_, value, true);
  } else {
    stream_->scopes.Set(name, value);
  }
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
    stream->stopwatches.Flush();
    stream->epoch_sums.Flush();
    stream->scopes.Finish();
    if (stream->used) AddUnique(parsers, stream->owner->parser);
  }
  totals_.Settle(outlet_);
  Flush();
  for (const Parser* parser : parsers) WarnOfMissing(*parser);
  return parsers;
}

}  // namespace batchtime
