// Holds the totals that come from printed means against the log's own evidence: an eta, timestamps,
// or a stated total. The evidence confirms them, or scales those that are estimates.
//
// Invariants:
// - A piece is unsettled only while evidence may still change it.
// - An eta or a clock counts only once it has agreed with the means, since programs differ in what
//   they mean by it. It never changes a piece that the means determine; a stated total may.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>

#include "extract/apply/held_pieces.h"

namespace batchtime {

/// A plain value, so that a loop over many pieces can keep a copy in registers.
class MeanBalance {
 public:
  explicit MeanBalance(HeldPieces& held) : held_(&held) {}

  /// For the next of the held pieces, whose checked total is `seconds`. Its printed digits leave
  /// the `rounding` open.
  [[gnu::always_inline]] void Add(MeanPiece piece, double seconds, double rounding,
                                  const Evidence& evidence, std::int64_t relabellings) {
    const auto [span, basis] = piece;
    (basis == MeanPiece::Basis::kExact ? held_exact_ : held_estimated_) += seconds;
    holds_samples_ |= basis == MeanPiece::Basis::kSampled;
    batches_ += span;
    rounding_ += rounding;
    ++unsettled_;
    target_.reset();

    if (!evidence) {
      anchor_.reset();
      Settle();
    } else if (evidence.is_clock) {
      FollowClock(evidence, relabellings);
    } else {
      // If this is of no use, the pieces wait for a stated total.
      const double share = static_cast<double>(batches_) / evidence.batches;
      Weigh({evidence.seconds * share - settled_seconds_, evidence.within * share + rounding_});
    }
    if (unsettled_ == kMostHeld) Settle();
  }

  /// The log states the time of the whole stretch. Of its batches, so many had no line, and would
  /// have taken `last_mean` each. False if the settled pieces alone are well above it.
  bool AddStated(const Evidence& total, std::int64_t unprinted, double last_mean);
  /// At the end of a stretch.
  void Finish();

  /// How many of the held pieces, from the first, have been settled since the last call.
  std::size_t TakeSettled() { return std::exchange(settled_, 0); }
  // Of the stretch so far.
  std::int64_t batches() const { return batches_; }
  double seconds() const { return settled_seconds_ + held_exact_ + held_estimated_; }

 private:
  static constexpr std::size_t kMostHeld = 1024;
  // Shares of the time in question.
  static constexpr double kNearEnoughToTrust = 0.2;
  static constexpr double kPreciseEnough = 0.02;

  /// What the unsettled pieces should add up to.
  struct Target {
    double seconds;
    double within;
  };
  /// A clock's reading, and the total of the pieces at that time.
  struct Anchor {
    double clock;
    double total;
    std::int64_t relabellings;
  };

  [[gnu::always_inline]] void FollowClock(const Evidence& clock, std::int64_t relabellings) {
    // Other labels mean that something else ran in between, such as a validation.
    if (anchor_ && anchor_->relabellings == relabellings &&
        Weigh({anchor_->total + clock.seconds - anchor_->clock - settled_seconds_, clock.within}))
      return;
    Settle();
    anchor_ = {clock.seconds, settled_seconds_, relabellings};
    on_trial_ = true;
  }

  /// False if the evidence is of no use.
  [[gnu::always_inline]] bool Weigh(const Target& target) {
    const double held = held_exact_ + held_estimated_;
    const double off = std::abs(held - target.seconds);
    if (std::exchange(on_trial_, false))
      trusted_ |= target.seconds > 0 && off <= target.within + kNearEnoughToTrust * held;
    const bool agrees = off <= target.within;
    const bool can_agree = held_estimated_ > 0 && target.seconds > held_exact_;
    trusted_ &= agrees || can_agree;
    if (!trusted_) return false;
    target_ = target;
    if (target.within <= kPreciseEnough * held || (agrees && !holds_samples_)) Settle();
    return true;
  }

  /// Settles all pieces, corrected by the latest target.
  [[gnu::always_inline]] void Settle() {
    const double off = target_ ? target_->seconds - held_exact_ - held_estimated_ : 0;
    if (!target_ || std::abs(off) <= target_->within) return Settle(1, false);
    // Vague evidence moves the pieces no further than it must.
    const bool precise = target_->within <= kPreciseEnough * (held_exact_ + held_estimated_);
    Settle(1 + (precise ? off : off - std::copysign(target_->within, off)) / held_estimated_,
           false);
  }

  /// The same with the estimates among them, or with `all`, scaled by `factor`.
  [[gnu::always_inline]] void Settle(double factor, bool all) {
    if (factor != 1) {
      settled_seconds_ += held_->Scale(settled_, unsettled_, factor, all);
    } else {
      settled_seconds_ += held_exact_ + held_estimated_;
    }
    settled_ += std::exchange(unsettled_, 0);
    held_exact_ = held_estimated_ = 0;
    holds_samples_ = false;
    target_.reset();
  }

  HeldPieces* held_;
  std::size_t settled_ = 0;
  // Of the other pieces.
  std::size_t unsettled_ = 0;
  double held_exact_ = 0;
  double held_estimated_ = 0;
  bool holds_samples_ = false;
  std::optional<Target> target_;
  bool trusted_ = false;
  bool on_trial_ = true;  // The next evidence is the first since the start or the anchor.
  std::optional<Anchor> anchor_;

  // Of the stretch so far.
  double settled_seconds_ = 0;
  double rounding_ = 0;
  std::int64_t batches_ = 0;
};

}  // namespace batchtime
