#include "extract/apply/scopes.h"

#include <fmt/format.h>

#include <algorithm>

namespace batchtime {
namespace {

constexpr Problem kCutBatch{"cut_batch", "It counts in sums, but not in means per batch."};

}  // namespace

Scopes::Scopes(Labels labels, std::uint32_t stream, Restart restart, SampleSink& sink,
               Diagnostics& diagnostics, const Place& place)
    : base_(std::move(labels)),
      restart_(restart),
      sink_(sink),
      diagnostics_(diagnostics),
      place_(place),
      numbering_(&numberings_[Symbol()]) {
  if (!base_.Get(key::kRun)) base_.Set(key::kRun, Symbol::Integer(run_));
  if (restart == Restart::kEpoch && !base_.Get(key::kEpoch))
    base_.Set(key::kEpoch, Symbol::Integer(0));
  context_.labels = std::make_shared<Labels>(base_);
  context_.stream = stream;
  phase_ = base_.Get(key::kPhase);
}

void Scopes::Relabel(Symbol name, Symbol value) {
  auto labels = std::make_shared<Labels>(*context_.labels);
  labels->Set(name, value);
  phase_ = labels->Get(key::kPhase);
  context_.labels = std::move(labels);
  entered_ = nullptr;
  if (name == key::kPhase) numbering_ = &numberings_[value];
}

void Scopes::WarnOfCut() const {
  diagnostics_.Add(kCutBatch, {place_.source, batch_line_},
                   fmt::format("batch {} was cut short", *context_.batch));
}

inline void Scopes::EndBatch(bool may_be_cut) {
  if (context_.batch && records_ > 0) {
    // With nothing that closes batches, one earlier batch is too little to go by.
    const bool cut = may_be_cut && !closed_ && restart_ != Restart::kNever &&
                     records_ < fewest_records_ && ended_batches_ >= (has_closers_ ? 1 : 2);
    if (cut) {
      WarnOfCut();
    } else {
      fewest_records_ = std::min(fewest_records_, records_);
      ++ended_batches_;
    }
    sink_.EndBatch(context_, !cut);
  }
  context_.batch.reset();
  records_ = steps_ = 0;
  closed_ = false;
}

void Scopes::LeaveBatch() { EndBatch(false); }

void Scopes::Finish() { EndBatch(true); }

void Scopes::StartNextRun() {
  EndBatch(true);
  may_continue_ = run_used_ = false;
  ended_batches_ = 0;
  fewest_records_ = std::numeric_limits<std::int64_t>::max();
  numberings_.clear();
  numbering_ = &numberings_[phase_];
  const Symbol first = base_.Get(key::kRun);  // A path label may have named the run.
  Relabel(key::kRun, first == Symbol::Integer(1)
                         ? Symbol::Integer(++run_)
                         : Symbol(fmt::format("{}/{}", first.str(), ++run_)));
}

bool Scopes::OpenRun() {
  if (!run_used_) return false;
  StartNextRun();
  const Symbol run = context_.labels->Get(key::kRun);
  context_.labels = std::make_shared<Labels>(base_);
  numbering_ = &numberings_[Symbol()];
  Relabel(key::kRun, run);
  return true;
}

void Scopes::EnterEpoch(Symbol epoch, bool opens) {
  const Symbol current = context_.labels->Get(key::kEpoch);
  if (!epoch) epoch = Symbol::Integer(current.integer().value_or(-1) + 1);
  if (epoch == current && !opens) return;
  const bool goes_back = epoch.integer() && current.integer() && epoch <= current;
  if (goes_back && run_used_ && restart_ == Restart::kRun) StartNextRun();
  EndBatch(false);
  may_continue_ = false;
  for (auto& [phase, numbering] : numberings_) numbering.over = true;
  Relabel(key::kEpoch, epoch);
}

void Scopes::Set(Symbol name, Symbol value) {
  if (name == key::kEpoch) {
    if (value) EnterEpoch(value, false);
  } else if (context_.labels->Get(name) != value) {
    // A batch that was open before its phase was known simply gains the label.
    const bool names_open_batch =
        name == key::kPhase && !context_.labels->Get(name) && !IsEvaluation(value);
    if (names_open_batch) {
      numberings_[value] = *numbering_;
    } else if (key::IsPartition(name) || restart_ == Restart::kNever) {
      EndBatch(false);
      may_continue_ = false;
      ended_batches_ = 0;
      fewest_records_ = std::numeric_limits<std::int64_t>::max();
    }
    if (name == key::kRun && restart_ != Restart::kNever) StartNextRun();
    Relabel(name, value);
    // Validation starts its numbers afresh each time, and training does not.
    numbering_->over |= name == key::kPhase && IsEvaluation(value);
  }
}

void Scopes::Enter(const ScopeLabels& labels) {
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (labels[i]) Set(kScopeKeys[i], labels[i]);
  }
  entered_ = &labels;
}

void Scopes::StartOver() {
  if (IsEvaluation(phase_)) {
    numbering_->over = true;
  } else if (restart_ == Restart::kEpoch) {
    EnterEpoch({}, true);
  } else if (run_used_) {
    StartNextRun();
  } else {
    numbering_->pass.reset();
  }
}

void Scopes::EnterUnorderedBatch(std::int64_t batch) {
  EndBatch(false);
  const Symbol epoch = context_.labels->Get(key::kEpoch);
  context_.batch = batch;
  context_.ordinal = unordered_.try_emplace({epoch, batch}, std::ssize(unordered_)).first->second;
}

void Scopes::EnterBatch(std::int64_t batch, bool opens) {
  if (batch == context_.batch && !opens) return;
  if (restart_ == Restart::kNever) return EnterUnorderedBatch(batch);
  if (in_pass() && batch < pass()->last_printed + (opens ? 1 : 0)) StartOver();
  OpenBatch(batch);
  pass()->last_printed = batch;
}

void Scopes::EnterNextBatch() { OpenBatch(in_pass() ? pass()->last_batch + 1 : 0); }

inline void Scopes::OpenBatch(std::int64_t batch) {
  EndBatch(false);
  may_continue_ = false;
  batch_line_ = place_.line;
  if (!in_pass()) StartPass(batch);
  context_.batch = pass()->last_batch = batch;
  Renumber();
}

void Scopes::StartPass(std::int64_t batch) {
  if (pass()) pass()->previous.reset();
  *numbering_ = {std::make_shared<Pass>(Pass{batch, batch, batch, 0, 1, pass()}), false};
}

void Scopes::Renumber() {
  if (!pass() || !context_.batch) return;
  if (const auto& before = pass()->previous)
    pass()->start = before->OrdinalOf(before->last_batch) + 1;
  context_.ordinal = std::max<std::int64_t>(0, pass()->OrdinalOf(*context_.batch));
}

}  // namespace batchtime
