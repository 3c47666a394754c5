#include "extract/apply/mean_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace batchtime {
namespace {

constexpr Problem kAboveStated{"above_stated_total",
                               "Its means may be of other steps than this parser takes them for."};

constexpr std::size_t kMostHeld = 1024;
// Shares of the time in question.
constexpr double kNearEnoughToTrust = 0.2;
constexpr double kPreciseEnough = 0.02;
constexpr double kUsualOverhead = 0.005;  // A loop's time outside its steps, as for printing.
constexpr double kContradiction = 0.05;

/// The most that the printed digits of a mean leave open of a piece.
double RoundingOf(int exponent, std::int64_t span) {
  return Decimal(span, exponent).ToDouble() / 2;
}

}  // namespace

void MeanCheck::Add(const MeanLine& line, MeanPiece piece) {
  longest_span_ = std::max(longest_span_, piece.span);
  last_piece_ = piece;
  if (const Decimal* mean = line.means[0].mean)
    rounding_ += RoundingOf(mean->exponent(), piece.span);
  Check(piece, last_seconds_ = held_.Add(line, piece), line.evidence, line.relabellings);
  EmitSettled();
}

void MeanCheck::CheckEach(const MeanLine& last, MeanRows rows, MeanPiece piece,
                          HeldPieces::CheckedTotals totals) {
  last_piece_ = piece;
  last_seconds_ = totals[rows.count - 1];
  const NumeralColumn means = rows.MeansOf(0);
  const bool has_mean = means[0].ok();
  int exponent = means[0].value.exponent();
  double rounding = has_mean ? RoundingOf(exponent, piece.span) : 0;
  for (std::size_t i = 0; i < rows.count; ++i) {
    if (means[i].value.exponent() != exponent && has_mean)
      rounding = RoundingOf(exponent = means[i].value.exponent(), piece.span);
    rounding_ += rounding;
    Check(piece, totals[i], rows.columns.EvidenceAt(rows.first + i), last.relabellings);
  }
  EmitSettled();
}

void MeanCheck::EmitSettled() {
  if (settled_ > 0) held_.Emit(std::exchange(settled_, 0), outlet_.block());
}

[[gnu::always_inline]] inline void MeanCheck::Check(MeanPiece piece, double seconds,
                                                    const Evidence& evidence,
                                                    std::int64_t relabellings) {
  const auto [span, basis] = piece;
  (basis == MeanPiece::Basis::kExact ? held_exact_ : held_estimated_) += seconds;
  holds_samples_ |= basis == MeanPiece::Basis::kSampled;
  batches_ += span;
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

[[gnu::always_inline]] inline void MeanCheck::FollowClock(const Evidence& clock,
                                                          std::int64_t relabellings) {
  // Other labels mean that something else ran in between, such as a validation.
  if (anchor_ && anchor_->relabellings == relabellings &&
      Weigh({anchor_->total + clock.seconds - anchor_->clock - settled_seconds_, clock.within}))
    return;
  Settle();
  anchor_ = {clock.seconds, settled_seconds_, relabellings};
  on_trial_ = true;
}

[[gnu::always_inline]] inline bool MeanCheck::Weigh(const Target& target) {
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

void MeanCheck::AddStated(const Evidence& total) {
  // The last batches may have had no line. If more are missing, the total is of other batches.
  const std::int64_t unprinted = static_cast<std::int64_t>(total.batches) - batches_;
  if (total.is_clock || unprinted < 0 || unprinted > longest_span_) return;
  const double last_mean = last_seconds_ / static_cast<double>(last_piece_.span);
  const double estimated = held_estimated_ + last_mean * static_cast<double>(unprinted);
  const double rest = total.seconds - settled_seconds_;
  const double off = std::abs(held_exact_ + estimated - rest) - total.within - rounding_;
  const bool contradicts = off > kContradiction * total.seconds;
  if (off <= kUsualOverhead * total.seconds) {
    Settle(1, false);
  } else if (estimated > 0 && rest > held_exact_) {
    Settle((rest - held_exact_) / estimated, false);
  } else if (contradicts && held_exact_ > 0 && rest > 0) {
    Settle(rest / (held_exact_ + estimated), true);
  } else if (contradicts && rest < 0) {
    outlet_.Warn(kAboveStated,
                 fmt::format("the steps add up to {:.1f} s, but the log states {:.1f} s",
                             settled_seconds_ + held_exact_ + held_estimated_, total.seconds));
  }
  EmitSettled();
}

[[gnu::always_inline]] inline void MeanCheck::Settle() {
  const double off = target_ ? target_->seconds - held_exact_ - held_estimated_ : 0;
  if (!target_ || std::abs(off) <= target_->within) return Settle(1, false);
  // Vague evidence moves the pieces no further than it must.
  const bool precise = target_->within <= kPreciseEnough * (held_exact_ + held_estimated_);
  Settle(1 + (precise ? off : off - std::copysign(target_->within, off)) / held_estimated_, false);
}

[[gnu::always_inline]] inline void MeanCheck::Settle(double factor, bool all) {
  if (factor != 1) {
    settled_seconds_ += held_.Scale(settled_, unsettled_, factor, all);
  } else {
    settled_seconds_ += held_exact_ + held_estimated_;
  }
  settled_ += std::exchange(unsettled_, 0);
  held_exact_ = held_estimated_ = 0;
  holds_samples_ = false;
  target_.reset();
}

void MeanCheck::Flush() {
  Settle();
  EmitSettled();
  anchor_.reset();
  on_trial_ = true;
  settled_seconds_ = rounding_ = 0;
  batches_ = longest_span_ = 0;
}

}  // namespace batchtime
