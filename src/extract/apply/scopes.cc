#include "extract/apply/scopes.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sample/vocabulary.h"

namespace batchtime {
namespace {

constexpr Problem kCutBatch{"cut_batch", "It counts in sums, but not in means per batch."};

}  // namespace

Scopes::Scopes(Labels labels, std::uint32_t stream, Restart restart, const RuleOutlet& outlet)
    : base_(std::move(labels)), restart_(restart), outlet_(outlet) {
  if (!base_.Get(key::kRun)) base_.Set(key::kRun, Symbol::Integer(run_));
  if (restart == Restart::kEpoch && !base_.Get(key::kEpoch))
    base_.Set(key::kEpoch, Symbol::Integer(0));
  context_.stream = stream;
  context_.ordered = restart != Restart::kNever;
  TakeLabels(base_);
}

void Scopes::TakeLabels(Labels labels) {
  const Context labelled = outlet_.pool.ContextWith(std::move(labels));
  context_.labels = labelled.labels;
  context_.epoch = labelled.epoch;
  phase_name_ = context_.Get(key::kPhase);
  evaluates_ = IsEvaluation(phase_name_);
  phase_ = &phases_[phase_name_];
}

void Scopes::Relabel(Symbol name, Symbol value) {
  if (name == key::kEpoch) {
    context_.epoch = value;
  } else {
    Labels labels = context_.LabelsWithEpoch();
    labels.Set(name, value);
    TakeLabels(std::move(labels));
  }
  entered_ = 0;
  ++relabellings_;
}

void Scopes::WarnOfCutBatch() const {
  outlet_.diagnostics.Add(kCutBatch, {outlet_.place.source, batch_line_},
                          fmt::format("batch {} was cut short", *context_.batch));
}

[[gnu::always_inline]] inline void Scopes::EndBatch(bool may_be_cut) {
  if (context_.batch && records_ > 0) {
    // With nothing that closes batches, one earlier batch is too little to go by.
    const bool cut = may_be_cut && !closed_ && context_.ordered && records_ < fewest_records_ &&
                     ended_batches_ >= (has_closers_ ? 1 : 2);
    if (cut) {
      WarnOfCutBatch();
    } else {
      fewest_records_ = std::min(fewest_records_, records_);
      ++ended_batches_;
    }
    outlet_.block().EndBatch(context_, cut ? BatchEnd::kCutShort : BatchEnd::kComplete);
  }
  context_.batch.reset();
  records_ = steps_ = 0;
  closed_ = false;
  ++changes_;
}

void Scopes::ForgetBatchSizes() {
  may_continue_ = false;
  ended_batches_ = 0;
  fewest_records_ = std::numeric_limits<std::int64_t>::max();
}

void Scopes::LeaveBatch() { EndBatch(false); }

void Scopes::Finish() {
  EndBatch(true);
  on_stretch_end(nullptr);
}

void Scopes::StartNextRun() {
  Finish();
  ForgetBatchSizes();
  run_used_ = false;
  phases_.clear();
  const Symbol first = base_.Get(key::kRun);  // A path or the log may have named the run.
  Relabel(key::kRun, first == Symbol::Integer(1)
                         ? Symbol::Integer(++run_)
                         : Symbol(fmt::format("{}/{}", first.str(), ++run_)));
}

bool Scopes::OpenRun() {
  if (!run_used_) return false;
  StartNextRun();
  Labels labels = base_;
  labels.Set(key::kRun, context_.Get(key::kRun));
  TakeLabels(std::move(labels));
  return true;
}

void Scopes::EnterEpoch(Symbol epoch, bool opens) {
  const Symbol current = context_.epoch;
  if (!epoch) epoch = Symbol::Integer(current.integer().value_or(-1) + 1);
  if (epoch == current && !opens) return;
  const bool goes_back = epoch.integer() && current.integer() && epoch <= current;
  if (goes_back && run_used_ && restart_ == Restart::kRun) StartNextRun();
  EndBatch(false);
  may_continue_ = false;
  for (auto& [name, phase] : phases_) phase.in_stretch = false;
  Relabel(key::kEpoch, epoch);
}

void Scopes::Set(Symbol name, Symbol value) {
  if (name == key::kEpoch) {
    if (value) EnterEpoch(value, false);
    return;
  }
  if (context_.Get(name) == value) return;
  // A batch that was open before its phase was known simply gains the label.
  if (name == key::kPhase && !phase_name_ && !IsEvaluation(value) && context_.ordered) {
    phases_[value] = *phase_;
  } else if (key::IsPartition(name) || !context_.ordered) {
    EndBatch(false);
    ForgetBatchSizes();
  }
  Relabel(name, value);
  // Validation starts its numbers afresh each time, and training does not.
  if (name == key::kPhase && IsEvaluation(value)) phase_->in_stretch = false;
}

void Scopes::SetAll(const RuleLabels& rule_labels, unsigned resets) {
  const ScopeLabels& labels = rule_labels.scope;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const Symbol name = kScopeKeys[i];
    if (name == key::kRun && context_.ordered) continue;  // It has chosen the stream.
    if (labels[i]) {
      Set(name, labels[i]);
    } else if ((resets >> i & 1U) != 0 && context_.Get(name) != base_.Get(name)) {
      EndBatch(false);
      Relabel(name, base_.Get(name));
    }
  }
  entered_ = rule_labels.scope_digest;
}

/// Whether it is the number that was missing between the last two, as when two lines are swapped.
bool Scopes::IsLate(std::int64_t batch) const {
  return batch < phase_->printed && 2 * (phase_->printed - batch) == phase_->gap &&
         phase_->gap != phase_->gap_before;
}

void Scopes::StartOver(std::int64_t batch) {
  // A real restart goes back to a checkpoint and gets further than a few lines.
  constexpr std::int64_t kFewPrints = 3;
  if (restarted_at_ && *restarted_at_ < batch && phase_->prints <= kFewPrints && !evaluates_)
    outlet_.Warn(kRepeatedBatch,
                 fmt::format("the batch numbers keep going back, here to {}", batch));
  restarted_at_ = batch;

  if (evaluates_) {
    phase_->in_stretch = false;
  } else if (restart_ == Restart::kEpoch) {
    EnterEpoch({}, true);
  } else if (run_used_) {
    StartNextRun();
  } else {
    on_stretch_end(&phase_->numbering);
    *phase_ = {};
  }
}

void Scopes::EnterBatch(std::int64_t batch, bool opens) {
  if (batch == context_.batch && !opens) return;
  if (!context_.ordered) {
    EndBatch(false);
    context_.batch = batch;
    return;
  }
  if (phase_->in_stretch && batch < phase_->printed + (opens ? 1 : 0)) [[unlikely]] {
    if (IsLate(batch)) {
      phase_->gap /= 2;
      phase_->gap_before = phase_->gap;
      return OpenBatch(batch);
    }
    if (batch == context_.batch && records_ == 0 && run_used_)
      return outlet_.Warn(kRepeatedBatch, fmt::format("batch {} begins twice", batch));
    StartOver(batch);
  }
  const bool first = !phase_->in_stretch;
  OpenBatch(batch);
  if (!first && batch == phase_->printed) return;
  phase_->gap_before = std::exchange(phase_->gap, first ? 0 : batch - phase_->printed);
  phase_->printed = batch;
  ++phase_->prints;
}

bool Scopes::IsFurthestAt(std::int64_t batch) const {
  return context_.ordered && context_.batch == batch && records_ > 0 && phase_->in_stretch &&
         phase_->printed == batch && phase_->numbering.highest() == batch;
}

void Scopes::PassThrough(Streak streak) {
  EndBatch(false);
  fewest_records_ = 1;
  ended_batches_ += streak.length;
  phase_->prints += streak.length;
  phase_->printed += streak.length * streak.stride;
  phase_->gap = streak.stride;
}

void Scopes::EnterNextBatch() {
  OpenBatch(phase_->in_stretch ? phase_->numbering.highest() + 1 : 0);
}

[[gnu::always_inline]] inline void Scopes::OpenBatch(std::int64_t batch) {
  EndBatch(false);
  may_continue_ = false;
  batch_line_ = outlet_.place.line;
  if (!phase_->in_stretch) {
    on_stretch_end(&phase_->numbering);
    *phase_ = {phase_->numbering, true, batch};
    phase_->numbering.StartStretch(batch);
  }
  phase_->numbering.Cover(batch);
  context_.batch = batch;
  Renumber();
}

void Scopes::Renumber() {
  if (context_.batch && context_.ordered)
    context_.ordinal = phase_->numbering.OrdinalOf(*context_.batch);
}

}  // namespace batchtime
