#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <optional>

#include "parser/parser.h"
#include "sample/diagnostics.h"
#include "sample/sample.h"
#include "sample/vocabulary.h"

namespace batchtime {

/// The labels that a record can name and that then hold for the lines after it, outermost first.
inline const std::array kScopeKeys = {key::kSource, key::kRun, key::kEpoch, key::kPhase};
using ScopeLabels = std::array<Symbol, 4>;

/// A stretch of rising batch numbers, such as one epoch's training.
struct Pass {
  std::int64_t first_batch;
  std::int64_t last_batch;
  std::int64_t last_printed;  ///< Batches in between may have been numbered by counting.
  std::int64_t start = 0;     ///< The batches of this run and phase before it.
  std::int64_t lead = 1;      ///< The batches that its first line stands for.
  std::shared_ptr<Pass> previous = nullptr;

  std::int64_t OrdinalOf(std::int64_t batch) const {
    return start + lead - 1 + batch - first_batch;
  }
};

/// Where one parser is in one rank's output: run, epoch, phase and batch.
class Scopes {
 public:
  /// `place` is where reading is, whenever a warning needs it.
  Scopes(Labels labels, std::uint32_t stream, Restart restart, SampleSink& sink,
         Diagnostics& diagnostics, const Place& place);

  const Context& context() const { return context_; }
  Symbol phase() const { return phase_; }
  /// Null before the first batch of the phase.
  const std::shared_ptr<Pass>& pass() const { return numbering_->pass; }

  /// False if the current run has measured nothing, and so goes on.
  bool OpenRun();
  /// Without a number, the next one. With `opens`, the current number again means a restart.
  void EnterEpoch(Symbol epoch, bool opens);
  void EnterBatch(std::int64_t batch, bool opens);
  /// For a batch that has no number of its own.
  void EnterNextBatch();
  /// Any label but the batch, for all samples from here on.
  void Set(Symbol name, Symbol value);
  /// Sets those that are given. `labels` outlives this object.
  void Enter(const ScopeLabels& labels);
  /// Whether they are known to be in force.
  bool IsAt(const ScopeLabels* labels) const { return labels == nullptr || labels == entered_; }

  /// The batch is complete, though lines that trail it still belong to it.
  void CloseBatch() { closed_ = has_closers_ = may_continue_ = context_.batch.has_value(); }
  /// Opens the next batch if the last one was closed.
  void ContinueBatch() {
    if (may_continue_) EnterNextBatch();
  }
  void LeaveBatch();
  void CountRecord() {
    ++records_;
    run_used_ = true;
  }
  /// Closes the batch at its `last` step.
  void CountStep(std::int64_t last) {
    if (++steps_ == last) CloseBatch();
  }
  std::int64_t steps() const { return steps_; }
  bool may_continue() const { return may_continue_; }
  /// After the `lead` of the current or the previous pass has changed.
  void Renumber();
  void Finish();

 private:
  struct Numbering {
    std::shared_ptr<Pass> pass;
    bool over = false;  // The next batch starts a new pass.
  };

  bool in_pass() const { return pass() && !numbering_->over; }
  void Relabel(Symbol name, Symbol value);
  void StartNextRun();
  void StartOver();
  void StartPass(std::int64_t batch);
  void OpenBatch(std::int64_t batch);
  void EndBatch(bool may_be_cut);
  void WarnOfCut() const;
  void EnterUnorderedBatch(std::int64_t batch);

  Labels base_;
  Restart restart_;
  SampleSink& sink_;
  Diagnostics& diagnostics_;
  const Place& place_;
  Context context_;
  Symbol phase_;  // That of the context.
  const ScopeLabels* entered_ = nullptr;

  std::int64_t run_ = 1;
  bool run_used_ = false;
  std::map<Symbol, Numbering> numberings_;  // By phase.
  Numbering* numbering_;
  HashMap<std::pair<Symbol, std::int64_t>, std::int64_t> unordered_;

  std::int64_t records_ = 0;
  std::int64_t steps_ = 0;
  std::int64_t batch_line_ = 0;
  bool closed_ = false;
  bool may_continue_ = false;
  bool has_closers_ = false;
  // Of the earlier batches of this phase, to tell whether the last one was cut short.
  std::int64_t fewest_records_ = std::numeric_limits<std::int64_t>::max();
  std::int64_t ended_batches_ = 0;
};

}  // namespace batchtime
