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

Decimal InMicroseconds(double seconds) {
  constexpr double kFitsAWord = 1e12;
  return std::abs(seconds) < kFitsAWord ? Decimal(std::llrint(seconds * 1e6), -6)
                                        : Decimal::Approximate(seconds).WithDecimals(6);
}

}  // namespace

void MeanCheck::Add(const std::optional<Evidence>& evidence) {
  const MeanPiece& piece = held_.back().piece;
  const std::span totals = NewTotals();
  const double seconds = !totals.empty() && totals[0].is_checked ? totals[0].seconds.ToDouble() : 0;
  (piece.basis == MeanPiece::Basis::kExact ? held_exact_ : held_estimated_) += seconds;
  holds_samples_ |= piece.basis == MeanPiece::Basis::kSampled;
  rounding_ += piece.rounding;
  last_seconds_ = seconds;
  last_span_ = piece.span;
  batches_ += piece.span;
  longest_span_ = std::max(longest_span_, piece.span);
  held_.back().seconds = seconds;
  held_.back().totals_end = totals_.size();
  target_.reset();

  if (!evidence) {
    anchor_.reset();
    Settle();
  } else if (evidence->batches == 0) {
    FollowClock(*evidence);
  } else {
    // If this is of no use, the pieces wait for a stated total.
    const double share = static_cast<double>(batches_) / static_cast<double>(evidence->batches);
    Weigh({evidence->seconds * share - released_, evidence->within * share + rounding_});
  }
  if (held_.size() == kMostHeld) Settle();
}

void MeanCheck::FollowClock(const Evidence& clock) {
  // Other labels mean that something else ran in between, such as a validation.
  if (anchor_ && anchor_->relabellings == clock.relabellings &&
      Weigh({anchor_->total + clock.seconds - anchor_->clock - released_, clock.within}))
    return;
  Settle();
  anchor_ = {clock.seconds, released_, clock.relabellings};
  on_trial_ = true;
}

bool MeanCheck::Weigh(const Target& target) {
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
  const std::int64_t unprinted = total.batches - batches_;
  if (unprinted < 0 || unprinted > longest_span_) return;
  const double last_mean = last_seconds_ / static_cast<double>(last_span_);
  const double estimated = held_estimated_ + last_mean * static_cast<double>(unprinted);
  const double rest = total.seconds - released_;
  const double off = std::abs(held_exact_ + estimated - rest) - total.within - rounding_;
  const bool contradicts = off > kContradiction * total.seconds;
  if (off <= kUsualOverhead * total.seconds) {
    Release(1, false);
  } else if (estimated > 0 && rest > held_exact_) {
    Release((rest - held_exact_) / estimated, false);
  } else if (contradicts && held_exact_ > 0 && rest > 0) {
    Release(rest / (held_exact_ + estimated), true);
  } else if (contradicts && rest < 0) {
    outlet_.Warn(kAboveStated,
                 fmt::format("the steps add up to {:.1f} s, but the log states {:.1f} s",
                             released_ + held_exact_ + held_estimated_, total.seconds));
  }
}

void MeanCheck::Settle() {
  const double off = target_ ? target_->seconds - held_exact_ - held_estimated_ : 0;
  if (!target_ || std::abs(off) <= target_->within) return Release(1, false);
  // Vague evidence moves the pieces no further than it must.
  const bool precise = target_->within <= kPreciseEnough * (held_exact_ + held_estimated_);
  Release(1 + (precise ? off : off - std::copysign(target_->within, off)) / held_estimated_, false);
}

void MeanCheck::Release(double factor, bool all) {
  // Rounding their sum, and not each of them, makes the scaled pieces add up to the target.
  double scaled = 0;
  std::size_t next = 0;
  SampleBlock& block = outlet_.block();
  for (const auto& [piece, piece_seconds, totals_end] : held_.items()) {
    const bool scales = factor != 1 && (all || piece.basis != MeanPiece::Basis::kExact);
    if (!scales) released_ += piece_seconds;
    bool has_entered = false;
    for (; next < totals_end; ++next) {
      auto& [series, seconds, is_checked] = totals_[next];
      if (scales && is_checked) {
        const double before = std::exchange(scaled, scaled + piece_seconds * factor);
        seconds = InMicroseconds(scaled) - InMicroseconds(before);
        released_ += seconds.ToDouble();
      } else if (scales && factor < 1) {
        // The others are parts of the first: they shrink with it, but need not be what it missed.
        seconds = InMicroseconds(seconds.ToDouble() * factor);
      }
      if (series == nullptr) continue;
      // Adding a Measure would copy each total, and compare the context again for each.
      if (!std::exchange(has_entered, true)) block.Enter(piece.context);
      block.Add({series, block.Keep(seconds), piece.line, piece.span, piece.span, 0,
                 scales || piece.basis != MeanPiece::Basis::kExact});
    }
  }
  held_.Clear();
  totals_.clear();
  held_exact_ = held_estimated_ = 0;
  holds_samples_ = false;
  target_.reset();
}

void MeanCheck::Flush() {
  Settle();
  anchor_.reset();
  on_trial_ = true;
  released_ = rounding_ = 0;
  batches_ = longest_span_ = 0;
}

}  // namespace batchtime
