#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>

#include "extract/apply/rule_outlet.h"
#include "sample/batch_numbering.h"

// Where one stream of a log is: its run, epoch, phase and batch.
//
// A run holds phases, and each phase numbers its batches in stretches. A stretch ends with its
// epoch, or when an evaluation phase is entered anew. A batch or epoch number that goes back
// otherwise begins what the parser's `restart` says, unless it only belongs to a line that came
// late.

namespace batchtime {

class Scopes {
 public:
  Scopes(Labels labels, std::uint32_t stream, Restart restart, const RuleOutlet& outlet);
  Scopes(const Scopes&) = delete;
  Scopes& operator=(const Scopes&) = delete;

  const Context& context() const { return context_; }
  Symbol phase() const { return phase_name_; }
  bool evaluates() const { return evaluates_; }
  /// Of the current phase. Null outside a batch, and for rows in any order.
  BatchNumbering* numbering() const {
    return context_.batch && context_.ordered ? &phase_->numbering : nullptr;
  }
  /// Rises whenever a batch or what holds it ends.
  std::int64_t changes() const { return changes_; }
  /// Rises whenever a label or the epoch changes.
  std::int64_t relabellings() const { return relabellings_; }

  /// False if the current run has measured nothing, and so goes on.
  bool OpenRun();
  /// Without a number, the next one. With `opens`, the current number again means a restart.
  void EnterEpoch(Symbol epoch, bool opens);
  void EnterBatch(std::int64_t batch, bool opens);
  /// For a batch that has no number of its own.
  void EnterNextBatch();
  /// Whether that batch is open and has measured something, and its stretch has none higher.
  bool IsFurthestAt(std::int64_t batch) const;
  /// For a streak after such a batch, with one record in each. No batch is open afterwards.
  void PassThrough(Streak streak);
  /// Any label but the batch, for all samples from here on.
  void Set(Symbol name, Symbol value);
  /// Sets the labels that are given. Those in `resets`, a bit for each, go back to the stream's own
  /// where they are not.
  [[gnu::always_inline]] void Enter(const RuleLabels& labels, unsigned resets) {
    if (!Holds(labels)) SetAll(labels, resets);
  }
  /// Whether entering them is known to change nothing.
  bool Holds(const RuleLabels& labels) const {
    return labels.scope_digest == 0 || labels.scope_digest == entered_;
  }

  /// The batch is complete, though lines that trail it still belong to it.
  void CloseBatch() { closed_ = has_closers_ = may_continue_ = static_cast<bool>(context_.batch); }
  /// Opens the next batch if the last one was closed.
  void ContinueBatch() {
    if (may_continue_) EnterNextBatch();
  }
  void LeaveBatch();
  void CountRecord() {
    ++records_;
    run_used_ = true;
  }
  /// How many records of rules with `closes_after` the batch now has.
  std::int64_t CountStep() { return ++steps_; }

  bool run_used() const { return run_used_; }

  /// After the current stretch has come to cover earlier batches.
  void Renumber();
  void Finish();

  /// Called while the stretch of a numbering can still be added to; with null for all of a run's.
  std::function<void(const BatchNumbering*)> on_stretch_end = [](const BatchNumbering*) {};

 private:
  struct Phase {
    BatchNumbering numbering;
    bool in_stretch = false;
    // The stretch's latest printed numbers. Batches in between may have been numbered by counting.
    std::int64_t printed = 0;
    std::int64_t gap = 0;  // Up to `printed`; zero at its first number.
    std::int64_t gap_before = 0;
    std::int64_t prints = 0;
  };

  void SetAll(const RuleLabels& labels, unsigned resets);
  void Relabel(Symbol name, Symbol value);
  void TakeLabels(Labels labels);
  void StartNextRun();
  bool IsLate(std::int64_t batch) const;
  void StartOver(std::int64_t batch);
  void OpenBatch(std::int64_t batch);
  void EndBatch(bool may_be_cut);
  void WarnOfCutBatch() const;
  void ForgetBatchSizes();

  Labels base_;
  Restart restart_;
  const RuleOutlet& outlet_;
  Context context_;
  Symbol phase_name_;
  bool evaluates_ = false;
  std::uint64_t entered_ = 0;  // The digest of scope labels that are known to be in force.
  std::int64_t changes_ = 0;
  std::int64_t relabellings_ = 0;

  std::int64_t run_ = 1;
  bool run_used_ = false;
  std::optional<std::int64_t> restarted_at_;
  std::map<Symbol, Phase> phases_;
  Phase* phase_ = nullptr;

  // Of the open batch.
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

inline constexpr Problem kRepeatedBatch{
    "repeated_batch", "If ranks share this log, label their lines (srun --label) or use --prefix."};

}  // namespace batchtime
