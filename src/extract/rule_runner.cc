#include "extract/rule_runner.h"

#include <fmt/format.h>

#include <algorithm>

#include "batchtime/error.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

constexpr Problem kNegative{"negative_duration", ""};
constexpr Problem kNotFinite{"not_finite", ""};
constexpr Problem kNoNumber{"unreadable_number", ""};
constexpr Problem kRepeatedBatch{
    "repeated_batch", "If ranks share this log, label their lines (srun --label) or use --prefix."};

// Far above any real count, and small enough that sums of them fit 64 bits.
constexpr std::int64_t kLargestCount = 1'000'000'000'000;

std::optional<std::int64_t> AsCount(const Decimal& number) {
  const std::optional<std::int64_t> whole = number.ToInteger();
  return whole && *whole <= kLargestCount && *whole >= -kLargestCount ? whole : std::nullopt;
}

}  // namespace

struct RuleRunner::Stream {
  const PlannedParser* owner;
  Symbol rank;
  Scopes scopes;
  std::vector<Value> variables;
  std::map<Symbol, std::vector<Value>> variables_per = {};
  std::map<std::pair<std::size_t, Symbol>, PrintedMeans> means = {};  // By rule and phase.
  PrintedMeans* last_means = nullptr;
  HashMap<std::size_t, std::pair<std::uint64_t, std::int64_t>> last_digests = {};  // By rule.
  std::vector<bool> met = {};
  std::optional<std::int64_t> closes_after = {};
  std::int64_t marks = 0;
  bool used = false;
};

RuleRunner::RuleRunner(const Destination& destination)
    : destination_(destination), place_{destination.source} {}
RuleRunner::~RuleRunner() = default;

RuleRunner::Stream& RuleRunner::StreamOf(const Record& record) {
  const PlannedParser* owner = record.action->owner;
  const Symbol rank = record.binding->rank ? record.binding->rank : record.rank;
  if (last_stream_ != nullptr && last_stream_->owner == owner && last_stream_->rank == rank) {
    return *last_stream_;
  }
  Stream*& stream = by_rank_[{owner, rank}];
  if (stream == nullptr) {
    CheckGroupLimit(streams_.size() * 20);  // A stream weighs about as much as twenty groups.
    const Parser& parser = *owner->parser;
    Labels labels = destination_.labels;
    labels.Set(key::kParser, parser.signature.name);
    if (rank && !labels.Get(key::kRank)) labels.Set(key::kRank, rank);
    const bool numbers_epochs =
        owner->follows_marker && !Contains(parser.schema->keys, key::kEpoch);
    stream = streams_
                 .emplace_back(new Stream{
                     owner, rank,
                     Scopes(std::move(labels), static_cast<std::uint32_t>(streams_.size()),
                            numbers_epochs ? Restart::kEpoch : parser.restart, destination_.sink,
                            destination_.diagnostics, place_),
                     std::vector<Value>(parser.variables.size())})
                 .get();
    stream->met.resize(parser.expectations.size());
  }
  return *(last_stream_ = stream);
}

Value RuleRunner::Evaluate(const BoundExpression& bound, const Record& record,
                           const Stream& stream) const {
  return bound.expression->Evaluate([&](std::size_t name) {
    const Operand& operand = bound.operands[name];
    const Context& context = stream.scopes.context();
    switch (operand.from) {
      case Operand::From::kNumber: {
        const Numeral& numeral = record.numbers[operand.index];
        return numeral.ok() ? Value{numeral.value, {}} : Value();
      }
      case Operand::From::kLabel: return Value::Of(record.binding->labels.Get(operand.name));
      case Operand::From::kVariable: return (*variables_)[operand.index];
      case Operand::From::kScope:
        if (operand.name != key::kBatch) return Value::Of(context.labels->Get(operand.name));
        return context.batch ? Value{Decimal(*context.batch), {}} : Value();
      default: return Value();
    }
  });
}

std::optional<std::int64_t> RuleRunner::Count(const std::optional<BoundExpression>& bound,
                                              const Record& record, const Stream& stream) const {
  const std::optional<Decimal> number =
      bound ? Evaluate(*bound, record, stream).number : std::nullopt;
  return number && !number->is_negative() ? AsCount(*number) : std::nullopt;
}

void RuleRunner::ReportFaults(const Record& record, std::string_view text) {
  const Action& action = *record.action;
  const Place place{place_.source, record.line};
  for (std::size_t i = 0; i < action.numbers.size(); ++i) {
    const std::string name = action.fields[action.numbers[i]].name.str();
    const std::string what =
        fmt::format("{}{}{}", name.substr(name.starts_with('_') ? 1 : 0),
                    text.empty() ? "" : " in ", text.empty() ? "" : Excerpt(text));
    switch (record.numbers[i].fault) {
      case NumeralFault::kNotFinite:
        destination_.diagnostics.Add(kNotFinite, place,
                                     "left out a value that is not finite: " + what);
        break;
      case NumeralFault::kMalformed:
        destination_.diagnostics.Add(kNoNumber, place,
                                     "left out a value that is no number: " + what);
        break;
      case NumeralFault::kAmbiguous:
        throw Error(fmt::format(
            "{}: the comma of {} could be a decimal comma or a thousands separator; say which "
            "with --decimal-mark , or --decimal-mark .",
            place.str(), what));
      case NumeralFault::kTooLarge:
        throw Error(fmt::format("{}: {} is past the limit of {} digits and an exponent of {}",
                                place.str(), what, kMaxNumeralDigits, kMaxNumeralExponent));
      default: break;
    }
  }
}

void RuleRunner::Mark(Symbol rank, std::optional<std::int64_t> batch) {
  Marks& marks = marks_[rank];
  marks.batch = batch && std::abs(*batch) <= kLargestCount ? *batch : marks.count;
  ++marks.count;
}

bool RuleRunner::IsRepeat(const Record& record, Stream& stream) {
  if (!record.action->rule->once || record.action->rule->table) return false;
  auto& [digest, line] = stream.last_digests[record.action->rule_index];
  if (digest == record.digest && line != record.line) return true;
  digest = record.digest;
  line = record.line;
  return false;
}

void RuleRunner::EnterScopes(const Record& record, Stream& stream) {
  const Action& action = *record.action;
  Scopes& scopes = stream.scopes;
  if (action.scope == ScopeAction::kOpenRun && scopes.OpenRun()) {
    std::ranges::fill(stream.variables, Value());
    for (auto& [label, variables] : stream.variables_per) std::ranges::fill(variables, Value());
  } else if (action.scope == ScopeAction::kOpenEpoch) {
    scopes.EnterEpoch(record.binding->scope.Get(key::kEpoch), true);
  }
  for (const auto& [name, value] : record.binding->scope) scopes.Set(name, value);

  if (action.owner->follows_marker) {
    const auto marks = marks_.find(stream.rank);
    if (marks != marks_.end() &&
        std::exchange(stream.marks, marks->second.count) != marks->second.count) {
      scopes.EnterBatch(marks->second.batch, true);
    }
  } else if (action.batch && record.numbers[*action.batch].ok()) {
    const std::optional<std::int64_t> batch = AsCount(record.numbers[*action.batch].value);
    if (!batch) {
      throw Error(fmt::format("{}: a batch number must be whole and at most {}", place_.str(),
                              kLargestCount));
    }
    scopes.EnterBatch(batch, action.scope == ScopeAction::kOpenBatch);
  } else if (action.batch && action.rule->table) {
    scopes.LeaveBatch();
  } else if (action.scope == ScopeAction::kOpenBatch) {
    scopes.EnterBatch(std::nullopt, true);
  } else if (action.scope == ScopeAction::kContinueBatch) {
    scopes.ContinueBatch();
  }
}

std::optional<Decimal> RuleRunner::ValueOf(std::size_t output, const Record& record,
                                           const Stream& stream) {
  const Emission& spec = record.action->outputs[output];
  std::optional<Decimal> value;
  if (!spec.value) {
    if (record.numbers[spec.number].ok()) value = record.numbers[spec.number].value;
  } else if (!spec.when || Evaluate(*spec.when, record, stream).is_true()) {
    value = Evaluate(*spec.value, record, stream).number;
  }
  const Series* series = record.binding->series[output];
  if (value && value->is_negative() &&
      (series != nullptr ? series->dimension : spec.dimension) == dimension::kTime) {
    destination_.diagnostics.Add(
        kNegative, place_,
        fmt::format("left out a negative {} of {} s", spec.metric.str(), value->ToString()));
    return std::nullopt;
  }
  return value;
}

/// Null outside a batch. A rule without a batch number shares the interval of the last one with it.
PrintedMeans* RuleRunner::AdvanceMeans(const Record& record, Stream& stream) {
  const Action& action = *record.action;
  const Context& context = stream.scopes.context();
  if (!context.batch || !stream.scopes.pass()) return nullptr;
  if (action.batch || stream.last_means == nullptr) {
    const std::pair rule_and_phase(action.rule_index, context.labels->Get(key::kPhase));
    stream.last_means =
        &stream.means.try_emplace(rule_and_phase, stream.scopes, destination_.sink).first->second;
  }
  stream.last_means->Advance(Count(action.first_batch, record, stream).value_or(1));
  return stream.last_means;
}

void RuleRunner::Emit(const Record& record, Stream& stream) {
  const Action& action = *record.action;
  PrintedMeans* means = action.rule->mean ? AdvanceMeans(record, stream) : nullptr;
  if (means != nullptr) {
    const std::size_t identity = hash_value(record.binding->labels) + action.rule_index;
    if (const auto earlier = means->FindRepeat(identity, record.digest, record.line)) {
      if (*earlier == record.digest) return;
      return destination_.diagnostics.Add(
          kRepeatedBatch, place_,
          fmt::format("batch {} is printed again with other values; only the first counts",
                      *stream.scopes.context().batch));
    }
    means_.clear();
  }
  if (action.measures) stream.scopes.CountRecord();
  for (std::size_t i = 0; i < action.outputs.size(); ++i) {
    const Emission& output = action.outputs[i];
    const Series* series = record.binding->series[i];
    if (means != nullptr && output.is_mean) {
      const bool has_last = output.last && record.numbers[*output.last].ok();
      means_.push_back(
          {series, ValueOf(i, record, stream),
           has_last ? std::optional(record.numbers[*output.last].value) : std::nullopt});
      continue;
    }
    std::optional<Decimal> value = series != nullptr ? ValueOf(i, record, stream) : std::nullopt;
    if (!value) continue;
    Measure measure{*std::move(value), 1, 1, record.line, false};
    if (output.value) {
      measure.span = std::max<std::int64_t>(1, Count(output.batches, record, stream).value_or(1));
      measure.count =
          std::max<std::int64_t>(1, Count(output.count, record, stream).value_or(measure.span));
      measure.estimated = output.estimated && Evaluate(*output.estimated, record, stream).is_true();
    }
    destination_.sink.Add(stream.scopes.context(), *series, measure);
  }
  if (means != nullptr) means->Add(*action.rule->mean, means_, record.line);
}

void RuleRunner::Conclude(const Record& record, Stream& stream) {
  const Action& action = *record.action;
  const Parser& parser = *action.owner->parser;
  for (std::size_t i = 0; i < action.warnings.size(); ++i) {
    if (!Evaluate(action.warnings[i], record, stream).is_true()) continue;
    const std::string kind =
        fmt::format("{}_check_{}_{}", parser.signature.name.str(), action.rule_index + 1, i + 1);
    destination_.diagnostics.Add({kind, ""}, place_, action.rule->warnings[i].second);
  }
  for (const std::size_t index : action.meets) {
    const Symbol phase = parser.expectations[index].phase;
    if (!phase || phase == stream.scopes.context().labels->Get(key::kPhase))
      stream.met[index] = true;
  }
  for (const Assignment& assignment : action.assignments) {
    Value value = Evaluate(assignment.value, record, stream);
    if (assignment.label) {
      stream.scopes.Set(assignment.label, value.ToLabel());
    } else {
      (*variables_)[assignment.variable] = std::move(value);
    }
  }
  if (action.closes_after) {
    const std::int64_t step = stream.scopes.CountStep();
    if (step == 1) stream.closes_after = Count(action.closes_after, record, stream);
    if (step == stream.closes_after) stream.scopes.CloseBatch();
  }
  if (action.scope == ScopeAction::kCloseBatch) stream.scopes.CloseBatch();
  if (action.scope == ScopeAction::kLeaveBatch) stream.scopes.LeaveBatch();
}

bool RuleRunner::Apply(const Record& record) {
  const Action& action = *record.action;
  Stream& stream = StreamOf(record);
  place_.line = record.line;
  variables_ = &stream.variables;
  if (action.rule->per) {
    variables_ = &stream.variables_per[record.binding->labels.Get(action.rule->per)];
    variables_->resize(stream.variables.size());
  }
  if (action.when && !Evaluate(*action.when, record, stream).is_true()) return false;
  if (!record.binding->fault.empty()) throw Error(place_.str() + ": " + record.binding->fault);
  stream.used = true;
  if (action.digests && IsRepeat(record, stream)) return true;
  EnterScopes(record, stream);
  Emit(record, stream);
  Conclude(record, stream);
  return true;
}

std::vector<const Parser*> RuleRunner::Finish() {
  std::vector<const Parser*> parsers;
  for (const auto& stream : streams_) {
    for (auto& [rule_and_phase, means] : stream->means) means.Flush();
    stream->scopes.Finish();
    if (stream->used) AddUnique(parsers, stream->owner->parser);
  }
  for (const Parser* parser : parsers) {
    for (std::size_t i = 0; i < parser->expectations.size(); ++i) {
      const auto meets = [&](const auto& stream) {
        return stream->owner->parser == parser && stream->met[i];
      };
      if (std::ranges::any_of(streams_, meets)) continue;
      const Expectation& expected = parser->expectations[i];
      const std::string where =
          expected.phase ? fmt::format(" in phase '{}'", expected.phase.str()) : "";
      destination_.diagnostics.Add({"missing_" + expected.metric.str(), expected.hint},
                                   {place_.source},
                                   fmt::format("{} is missing{}", expected.metric.str(), where));
    }
  }
  return parsers;
}

}  // namespace batchtime
