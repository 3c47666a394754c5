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
      streams_(destination.labels, outlet_),
      spanning_(pool, outlet_, evaluator_) {}

void RuleRunner::Mark(Symbol rank, std::optional<std::int64_t> batch) {
  block().ChangeSerial();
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
  const Action& action = *record.action;
  const RuleLabels& labels = record.binding->labels();
  Scopes& scopes = stream.scopes;
  if (action.scope == ScopeAction::kOpenRun) {
    if (scopes.OpenRun()) stream.ClearVariables();
  } else if (action.scope == ScopeAction::kOpenEpoch) {
    scopes.EnterEpoch(labels.all.Get(key::kEpoch), true);
  }
  scopes.Enter(labels, action.resets);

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

void RuleRunner::Check(const Record& record, const Environment& names) {
  const Action& action = *record.action;
  for (std::size_t i = 0; i < action.warnings.size(); ++i) {
    if (!evaluator_.Holds(action.warnings[i], names)) continue;
    const std::string kind = fmt::format(
        "{}_check_{}_{}", action.owner->parser->signature.name.str(), action.rule_index + 1, i + 1);
    outlet_.Warn({kind, ""}, action.rule->warnings[i].second);
  }
}

RuleRunner::Verdict RuleRunner::Admit(const Record& record) {
  const Action& action = *record.action;
  const RuleLabels& labels = record.binding->labels();
  outlet_.place.line = record.line;
  stream_ = &StreamOf(record);
  if (labels.run && labels.run != stream_->run && stream_->scopes.context().ordered)
    stream_ = &streams_.EnterRun(*stream_, labels.run, action.scope != ScopeAction::kOpenRun);
  LogStream& stream = *stream_;
  rank_ = record.rank;
  variables_ = stream.variables.data();

  if (action.is_judged_singly) block().ChangeSerial();
  if (!action.per.empty()) variables_ = VariablesPer(action, stream, NamesOf(record));
  if (action.when && !evaluator_.Holds(*action.when, NamesOf(record))) return Verdict::kNotTaken;
  if (labels.wrong_unit) RefuseUnit(outlet_.place, labels);
  stream.used = true;
  if (action.digests && IsRepeat(record, stream)) return Verdict::kRepeat;

  EnterScopes(record, stream);
  for (std::uint64_t unmet = action.meets & ~stream.expectations_met; unmet != 0;
       unmet &= unmet - 1) {
    const Symbol phase = action.owner->parser->expectations[std::countr_zero(unmet)].phase;
    if (!phase || phase == stream.scopes.phase()) stream.expectations_met |= unmet & -unmet;
  }
  if (action.is_judged_singly) Examine(record, stream);
  block().Enter(stream.scopes.context());
  if (!action.is_judged_singly) labels.admitted_in = block().segment_serial();
  return Verdict::kCounts;
}

/// All else that a record may need in file order.
inline void RuleRunner::Examine(const Record& record, LogStream& stream) {
  const Action& action = *record.action;
  const Environment names = NamesOf(record);
  if (steps_ != nullptr && (action.batch || action.scope == ScopeAction::kOpenBatch))
    NoteStep(record, stream);
  if (action.has_means) stream.repeated_means.Entered(stream.scopes.changes());
  if (action.has_means || action.has_clocks || action.covers_batches || action.check)
    spanning_.Add(record, stream, names);
  if (action.meets_totals && record.binding->labels().wanted)
    totals_.Add(record, {names.numbers, names.binding, outlet_.samples->Capture(action, variables_),
                         names.context});
  if (!action.warnings.empty()) Check(record, names);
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
