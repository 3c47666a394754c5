#include "extract/apply/rule_runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>

#include "batchtime/error.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

constexpr Problem kRepeatedBatch{
    "repeated_batch", "If ranks share this log, label their lines (srun --label) or use --prefix."};

constexpr std::size_t kMaxStreams = 200'000;

[[noreturn]] void RefuseBatchNumber(const Place& place) {
  throw Error(
      fmt::format("{}: a batch number must be whole and at most {}", place.str(), kLargestCount));
}

}  // namespace

struct RuleRunner::Stream {
  const PlannedParser* owner;
  Symbol rank;
  Scopes scopes;
  std::vector<Variable> variables;
  HashMap<Symbol, std::vector<Variable>> variables_per = {};
  std::map<std::pair<std::size_t, Symbol>, PrintedMeans> means = {};  // By rule and phase.
  PrintedMeans* last_means = nullptr;
  std::pair<std::size_t, Symbol> last_means_key = {};
  HashMap<std::size_t, std::pair<std::uint64_t, std::int64_t>> last_digests = {};  // By rule.
  std::uint64_t met = 0;
  std::int64_t closes_after = 0;
  std::int64_t marks = 0;       // Of its own rank, that it has followed.
  std::int64_t marks_seen = 0;  // Of all ranks, when it last looked.
  bool used = false;

  std::vector<Variable>& VariablesPer(Symbol label) {
    return variables_per.try_emplace(label, variables.size()).first->second;
  }
};

RuleRunner::RuleRunner(const Destination& destination)
    : destination_(destination), place_{destination.source}, evaluator_(destination) {}
RuleRunner::~RuleRunner() = default;

RuleRunner::Stream& RuleRunner::SwitchStream(const PlannedParser* owner, Symbol rank) {
  Stream*& stream = by_rank_[{owner, rank}];
  if (stream == nullptr) {
    if (streams_.size() == kMaxStreams) {
      throw Error(
          fmt::format("{}: more than {} ranks in one file; if its lines start with a counter, use "
                      "--prefix none",
                      place_.str(), kMaxStreams));
    }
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
                     std::vector<Variable>(parser.variables.size())})
                 .get();
  }
  return *(last_stream_ = stream);
}

inline RuleRunner::Stream& RuleRunner::StreamOf(const PlannedParser* owner, Symbol rank) {
  const bool same =
      last_stream_ != nullptr && last_stream_->owner == owner && last_stream_->rank == rank;
  return same ? *last_stream_ : SwitchStream(owner, rank);
}

inline std::int64_t RuleRunner::BatchNumber(const Decimal& number) const {
  const std::int64_t batch = number.IntegerOr(kLargestCount + 1);
  if (batch > kLargestCount || batch < -kLargestCount) RefuseBatchNumber(place_);
  return batch;
}

void RuleRunner::Mark(Symbol rank, std::optional<std::int64_t> batch) {
  Marks& marks = marks_[rank];
  marks.batch = batch && std::abs(*batch) <= kLargestCount ? *batch : marks.count;
  ++marks.count;
  ++marks_seen_;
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
    std::ranges::fill(stream.variables, Variable());
    for (auto& [label, variables] : stream.variables_per) std::ranges::fill(variables, Variable());
  } else if (action.scope == ScopeAction::kOpenEpoch) {
    scopes.EnterEpoch(record.binding->LabelOf(key::kEpoch), true);
  }
  if (!scopes.IsAt(record.binding->scope)) scopes.Enter(*record.binding->scope);

  stream.marks_seen = marks_seen_;
  if (action.owner->follows_marker) {
    const auto marks = marks_.find(stream.rank);
    if (marks != marks_.end() &&
        std::exchange(stream.marks, marks->second.count) != marks->second.count) {
      scopes.EnterBatch(marks->second.batch, true);
    }
  } else if (action.batch && record.numbers[*action.batch].ok()) {
    scopes.EnterBatch(BatchNumber(record.numbers[*action.batch].value),
                      action.scope == ScopeAction::kOpenBatch);
  } else if (action.batch && action.rule->table) {
    scopes.LeaveBatch();
  } else if (action.scope == ScopeAction::kOpenBatch) {
    scopes.EnterNextBatch();
  } else if (action.scope == ScopeAction::kContinueBatch) {
    scopes.ContinueBatch();
  }
}

/// Null outside a batch. A rule without a batch number shares the interval of the last one with it.
PrintedMeans* RuleRunner::AdvanceMeans(const Record& record, Stream& stream) {
  const Action& action = *record.action;
  const Context& context = stream.scopes.context();
  if (!context.batch || !stream.scopes.pass()) return nullptr;
  if (action.batch || stream.last_means == nullptr) {
    const std::pair rule_and_phase(action.rule_index, stream.scopes.phase());
    if (stream.last_means == nullptr || rule_and_phase != stream.last_means_key) {
      stream.last_means_key = rule_and_phase;
      stream.last_means =
          &stream.means.try_emplace(rule_and_phase, stream.scopes, destination_.sink).first->second;
    }
  }
  stream.last_means->Advance(evaluator_.Count(action.first_batch, 1, record));
  return stream.last_means;
}

inline const Decimal* RuleRunner::Kept(const Decimal* value, const Emission& output,
                                       std::size_t room) {
  return value != nullptr && output.value ? &(computed_[room] = *value) : value;
}

void RuleRunner::Emit(const Record& record, Stream& stream) {
  const Action& action = *record.action;
  PrintedMeans* means = action.rule->mean ? AdvanceMeans(record, stream) : nullptr;
  if (means != nullptr) {
    if (const auto* earlier =
            means->FindRepeat(record.binding->details->identity, record.digest, record.line)) {
      if (*earlier == record.digest) return;
      return destination_.diagnostics.Add(
          kRepeatedBatch, place_,
          fmt::format("batch {} is printed again with other values; only the first counts",
                      *stream.scopes.context().batch));
    }
    means_.clear();
    if (computed_.size() < action.outputs.size()) computed_.resize(action.outputs.size());
  }
  if (action.measures) stream.scopes.CountRecord();
  for (std::size_t i = 0; i < action.outputs.size(); ++i) {
    const Emission& output = action.outputs[i];
    const Series* series = record.binding->SeriesOf(i);
    if (means != nullptr && output.is_mean) {
      means_.push_back({series, Kept(evaluator_.ValueOf(i, record), output, i),
                        output.last ? record.numbers[*output.last].get() : nullptr});
      continue;
    }
    const Decimal* value = series != nullptr ? evaluator_.ValueOf(i, record) : nullptr;
    if (value == nullptr) continue;
    Measure measure{*value, 1, 1, record.line, false};
    if (output.batches || output.count || output.estimated) {
      measure.span = std::max<std::int64_t>(1, evaluator_.Count(output.batches, 1, record));
      measure.count =
          std::max<std::int64_t>(1, evaluator_.Count(output.count, measure.span, record));
      measure.estimated = output.estimated && evaluator_.Holds(*output.estimated, record);
    }
    destination_.sink.Add(stream.scopes.context(), *series, measure);
  }
  if (means != nullptr) means->Add(*action.rule->mean, means_, record.line);
}

inline void RuleRunner::Assign(const Record& record, Stream& stream) {
  for (const Assignment& assignment : record.action->assignments) {
    const Value value =
        assignment.constant ? *assignment.constant : evaluator_.Evaluate(assignment.value, record);
    if (assignment.label) {
      stream.scopes.Set(assignment.label, value.ToLabel());
    } else {
      evaluator_.Set(assignment.variable, value);
    }
  }
}

void RuleRunner::Conclude(const Record& record, Stream& stream) {
  const Action& action = *record.action;
  const Parser& parser = *action.owner->parser;
  for (std::size_t i = 0; i < action.warnings.size(); ++i) {
    if (!evaluator_.Holds(action.warnings[i], record)) continue;
    const std::string kind =
        fmt::format("{}_check_{}_{}", parser.signature.name.str(), action.rule_index + 1, i + 1);
    destination_.diagnostics.Add({kind, ""}, place_, action.rule->warnings[i].second);
  }
  for (std::uint64_t unmet = action.meets & ~stream.met; unmet != 0; unmet &= unmet - 1) {
    const Symbol phase = parser.expectations[std::countr_zero(unmet)].phase;
    if (!phase || phase == stream.scopes.phase()) stream.met |= unmet & -unmet;
  }
  Assign(record, stream);
  if (action.closes_after) {
    if (stream.scopes.steps() == 0)
      stream.closes_after = evaluator_.Count(action.closes_after, 0, record);
    stream.scopes.CountStep(stream.closes_after);
  }
  if (action.scope == ScopeAction::kCloseBatch) stream.scopes.CloseBatch();
  if (action.scope == ScopeAction::kLeaveBatch) stream.scopes.LeaveBatch();
}

bool RuleRunner::Apply(const Record& record) {
  const Action& action = *record.action;
  Stream& stream =
      StreamOf(action.owner, record.binding->rank ? record.binding->rank : record.rank);
  place_.line = record.line;
  std::vector<Variable>& variables =
      action.rule->per ? stream.VariablesPer(record.binding->LabelOf(action.rule->per))
                       : stream.variables;
  evaluator_.Use(*action.owner, stream.scopes.context(), variables);
  if (action.when && !evaluator_.Holds(*action.when, record)) return false;
  if (action.reads_labels && record.binding->details->wrong_unit) {
    throw Error(fmt::format("{}: {} is not a unit that the value can have", place_.str(),
                            Excerpt(record.binding->LabelOf(key::kUnit).str())));
  }
  stream.used = true;
  if (action.digests && IsRepeat(record, stream)) return true;
  EnterScopes(record, stream);
  Emit(record, stream);
  Conclude(record, stream);
  return true;
}

inline bool RuleRunner::TakeUp(const Hit& hit, Stream& stream, const Trigger* open_rows) {
  const Action& action = *hit.trigger->action;
  const bool closed_table =
      hit.trigger->kind == Trigger::Kind::kRow && (hit.trigger != open_rows || hit.rank);
  if (action.owner != stream.owner || closed_table) return false;
  stream.met |= action.meets;
  if (action.computes) return true;
  for (const Assignment& assignment : action.assignments)
    stream.variables[assignment.variable].Set(*assignment.constant);
  return true;
}

inline PlainSample* RuleRunner::Deliver(const Context& context, PlainSample* end) {
  if (end != plain_.data()) destination_.sink.AddPlain(context, {plain_.data(), end});
  return plain_.data();
}

[[gnu::always_inline]] inline PlainSample* RuleRunner::Collect(const Record& record,
                                                               const Context& context,
                                                               PlainSample* next) {
  const Emission* output = record.action->outputs.data();
  for (const Series& series : record.binding->series) {
    const Decimal* value = &record.numbers[output->number].value;
    if (output->value && series.metric) {
      value = evaluator_.ValueOf(output - record.action->outputs.data(), record);
      value = Kept(value, *output, next - plain_.data());
    }
    if (series.metric && value != nullptr) *next++ = {&series, value, record.line};
    if (next == plain_.end()) next = Deliver(context, next);
    ++output;
  }
  return next;
}

const Hit* RuleRunner::ApplyPlain(const Hit* hit, const Hit* end, const Numeral* all_numbers,
                                  std::int64_t first_line, const Trigger* open_rows) {
  const auto rank_of = [](const Hit& one) {
    return one.binding->rank ? one.binding->rank : one.rank;
  };
  const Symbol rank = rank_of(*hit);
  Stream& stream = StreamOf(hit->trigger->action->owner, rank);
  Scopes& scopes = stream.scopes;
  if (!stream.used || stream.marks_seen != marks_seen_) return hit;

  evaluator_.Use(*stream.owner, scopes.context(), stream.variables);
  if (computed_.size() < plain_.size()) computed_.resize(plain_.size());
  PlainSample* next = plain_.data();
  for (const Trigger* previous = nullptr; hit != end && hit->plain; previous = hit++->trigger) {
    constexpr std::ptrdiff_t kAhead = 16;
    if (end - hit > kAhead) Binding::Prefetch(hit[kAhead].binding);
    const Binding& binding = *hit->binding;
    const Action& action = *hit->trigger->action;
    if (rank_of(*hit) != rank || !scopes.IsAt(binding.scope) ||
        (scopes.may_continue() && action.scope == ScopeAction::kContinueBatch) ||
        (action.closes_after && scopes.steps() == 0))
      break;
    if (hit->trigger != previous && !TakeUp(*hit, stream, open_rows)) break;
    const Numeral* numbers = all_numbers + hit->first_number;
    const std::int64_t line = first_line + hit->lines_before;
    if (action.batch) {
      place_.line = line;
      const std::int64_t batch = BatchNumber(numbers[*action.batch].value);
      if (batch != scopes.context().batch) next = Deliver(scopes.context(), next);
      scopes.EnterBatch(batch, false);
    }
    scopes.CountRecord();
    if (action.closes_after) scopes.CountStep(stream.closes_after);
    const Record record{&action, &binding, numbers, rank, line, 0};
    next = Collect(record, scopes.context(), next);
    if (action.computes) Assign(record, stream);
  }
  Deliver(scopes.context(), next);
  return hit;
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
        return stream->owner->parser == parser && (stream->met >> i & 1U) != 0;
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
