#pragma once

#include <cstdint>
#include <optional>
#include <vector>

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
  bool Apply(const Record& record);
  /// The one that the record's rank is in at present.
  LogStream& StreamOf(const Record& record) {
    const Symbol named = record.binding->labels().rank;
    return streams_.Of(record.action->owner, named ? named : record.rank);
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

  std::optional<std::int64_t> BatchOf(const Record& record) const;
  bool IsRepeat(const Record& record, LogStream& stream);
  void EnterScopes(const Record& record, LogStream& stream);
  void NoteStep(const Record& record, const LogStream& stream);
  void FollowMarks(LogStream& stream);
  void Emit(const Record& record, LogStream& stream, const Environment& names);
  std::optional<Evidence> EvidenceOf(const Action& action, const Environment& names);
  void CoverBatches(const Action& action, Scopes& scopes, const Environment& captured);
  void EmitMeans(const Record& record, LogStream& stream, const Environment& names,
                 const Environment& captured);
  void ReadClocks(const Record& record, LogStream& stream, const Environment& captured);
  const ReadySeries* SeriesOf(const Record& record, std::uint32_t output);
  void Check(const Record& record, const Environment& names);
  void Conclude(const Record& record, LogStream& stream, const Environment& names,
                Variable* variables);
  void WarnOfMissing(const Parser& parser);

  const Destination& destination_;
  SeriesPool& pool_;
  PendingSamples own_samples_;
  RuleOutlet outlet_;
  Evaluator evaluator_;
  LogStreams streams_;
  StatedTotals totals_;
  HashMap<Symbol, Marks> marks_;  // By rank.
  std::vector<StepLine>* steps_ = nullptr;
  HashMap<Digest, const ReadySeries*> series_of_means_;
};

}  // namespace batchtime
