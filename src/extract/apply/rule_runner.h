#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "extract/apply/record_streak.h"
#include "extract/apply/spanning_samples.h"
#include "extract/apply/stated_totals.h"
#include "extract/apply/streams.h"
#include "extract/step_line.h"
#include "sample/sample_sink.h"
#include "sample/series_pool.h"

// The one way in which a record is applied. It does only what depends on the lines before: scopes,
// conditions, variables and printed means. The rest of a sample is left pending.

namespace batchtime {

/// Applies the records of one source in file order.
class RuleRunner {
 public:
  RuleRunner(const Destination& destination, SeriesPool& pool);
  RuleRunner(const RuleRunner&) = delete;
  RuleRunner& operator=(const RuleRunner&) = delete;

  /// Samples go to `samples` from now on, and whoever owns it evaluates and commits them. Until
  /// this is called, the runner does that itself in Flush and Finish.
  void WriteTo(PendingSamples& samples) { outlet_.samples = &samples; }
  /// The lines that give a batch are appended to `steps` from now on, unless it is null.
  void NoteStepsIn(std::vector<StepLine>* steps) { steps_ = steps; }
  /// Where samples go at present.
  SampleBlock& block() const { return outlet_.block(); }

  /// False if the rule's `when` does not hold. What the record points to must last as long as the
  /// block(); see SampleBlock::Keep.
  [[gnu::always_inline]] bool Apply(const Record& record) {
    if (record.binding->labels().admitted_in != block().segment_serial() || record.rank != rank_) {
      if (const Verdict verdict = Admit(record); verdict != Verdict::kCounts)
        return verdict == Verdict::kRepeat;
    } else if (record.compiled->batch || record.compiled->needs_order) {
      MoveOn(record);
    }
    AddSamples(record);
    if (record.compiled->has_consequences) Conclude(record);
    return true;
  }
  /// Right after the head has been applied: the same for as many of its followers as form a Streak,
  /// which may be none. Returns how many. The record after them must be applied next.
  std::uint32_t ApplyStreak(const AlikeRecords& records);
  /// Shorter ones are not worth setting up.
  static constexpr std::uint32_t kShortestStreak = 4;

  /// The one that the record's rank is in at present.
  [[gnu::always_inline]] LogStream& StreamOf(const Record& record) {
    const Symbol named = record.binding->labels().rank;
    return streams_.Of(record.compiled->owner, named ? named : record.rank);
  }
  /// A line that `--batch-marker` matched.
  void Mark(Symbol rank, std::optional<std::int64_t> batch);

  /// Goes back to the runner's own block, and commits what that holds.
  void Flush();
  /// Returns the parsers that took a line.
  std::vector<const Parser*> Finish();

 private:
  struct Marks {
    std::int64_t count = 0;
    std::int64_t batch = 0;
  };

  enum class Verdict : std::uint8_t { kNotTaken, kRepeat, kCounts };

  /// Finds the record's stream and enters its scopes. Unless the rule `is_judged_singly`, that
  /// holds for all records with the same RuleLabels until the block's serial changes. So whatever
  /// changes a stream's scopes otherwise must change that serial.
  Verdict Admit(const Record& record);

  /// For a record whose labels are admitted, but which numbers its batch or `needs_order`.
  void MoveOn(const Record& record);

  [[gnu::always_inline]] Environment NamesOf(const Record& record) const {
    return {record.numbers, record.binding, variables_, &stream_->scopes.context()};
  }

  [[gnu::always_inline]] void AddSamples(const Record& record) {
    const CompiledRule& compiled = *record.compiled;
    if (compiled.measures) stream_->scopes.CountRecord();
    if (!record.binding->labels().wanted) return;
    if (!compiled.captured.empty()) outlet_.samples->Capture(compiled, variables_);
    for (const std::uint32_t output : compiled.direct_outputs)
      outlet_.samples->Add(record, output, evaluator_);
  }

  /// What a record does for the lines after it.
  [[gnu::always_inline]] void Conclude(const Record& record) {
    const CompiledRule& compiled = *record.compiled;
    for (const Assignment& assignment : compiled.assignments) {
      const Value value = evaluator_.Evaluate(assignment.value, NamesOf(record));
      if (assignment.label) {
        SetLabel(assignment.label, value.ToLabel(), record.line);
      } else {
        variables_[assignment.variable].Set(value);
      }
    }
    Scopes& scopes = stream_->scopes;
    bool closes = compiled.scope == ScopeAction::kCloseBatch;
    if (compiled.closes_after) {
      const std::int64_t steps = scopes.CountStep();
      if (steps == 1)
        stream_->closes_after = evaluator_.Count(compiled.closes_after, 0, NamesOf(record));
      closes |= steps == stream_->closes_after;
    }
    if (closes) {
      scopes.CloseBatch();
      block().ChangeSerial();
    }
    if (compiled.scope == ScopeAction::kLeaveBatch) scopes.LeaveBatch();
  }

  BatchNumber BatchOf(const Record& record) const;
  bool IsRepeat(const Record& record, LogStream& stream);
  static void EnterScopes(const Record& record, LogStream& stream);
  void EnterItsBatch(const Record& record, LogStream& stream);
  void Arrive(const Record& record, LogStream& stream);
  void NoteStep(const Record& record, const LogStream& stream);
  bool MayBeginStreak(const Record& head, std::int64_t stride);
  /// Those of the streak after the step that was noted last.
  void NoteSteps(Streak streak, std::int64_t line_stride);
  void FollowMarks(LogStream& stream);
  void Examine(const Record& record, LogStream& stream);
  void Check(const Record& record, const Environment& names);
  void SetLabel(Symbol name, Symbol value, std::int64_t line);
  void WarnOfMissing(const Parser& parser);

  const Destination& destination_;
  PendingSamples own_samples_;
  RuleOutlet outlet_;
  Evaluator evaluator_;
  LogStreams streams_;
  SpanningSamples spanning_;
  StatedTotals totals_;
  HashMap<Symbol, Marks> marks_;  // By rank.
  std::vector<StepLine>* steps_ = nullptr;

  // Of the record that was admitted last.
  LogStream* stream_ = nullptr;
  Variable* variables_ = nullptr;
  Symbol rank_;
};

}  // namespace batchtime
