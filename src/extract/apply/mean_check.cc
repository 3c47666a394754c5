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

inline void MeanCheck::Hold(const MeanLine& line, MeanPiece piece) {
  Held& held = held_.Add();
  held.piece = last_piece_ = piece;
  held.context.CopyFrom(line.context);
  held.line = line.number;
  held.pieces = held.means = 0;
  held.is_checked = line.means[0].mean != nullptr;
  for (const PrintedMean& printed : line.means) {
    if (printed.mean == nullptr) continue;
    series_.Add(printed.series);
    ++held.means;
  }
  held.estimated = piece.basis != MeanPiece::Basis::kExact;
  longest_span_ = std::max(longest_span_, piece.span);
}

void MeanCheck::Add(const MeanLine& line, MeanPiece piece) {
  Hold(line, piece);
  Check(line);
  EmitSettled();
}

void MeanCheck::AddAlike(const MeanLine& line, MeanPiece piece) {
  if (held_.empty() || piece.basis != last_piece_.basis) Hold(line, piece);
  Check(line);
}

[[gnu::always_inline]] inline void MeanCheck::Check(const MeanLine& line) {
  const std::optional<Evidence>& evidence = line.evidence;
  Held& held = held_.back();
  const auto [span, basis] = held.piece;
  ++held.pieces;
  last_seconds_ = 0;
  if (held.is_checked) {
    last_seconds_ = totals_[totals_.size() - held.means].ToDouble();
    // The most that the printed digits leave open of it.
    rounding_ += Decimal(span, line.means[0].mean->exponent()).ToDouble() / 2;
  }
  (basis == MeanPiece::Basis::kExact ? held_exact_ : held_estimated_) += last_seconds_;
  holds_samples_ |= basis == MeanPiece::Basis::kSampled;
  batches_ += span;
  ++unsettled_;
  target_.reset();

  if (!evidence) {
    anchor_.reset();
    Settle();
  } else if (evidence->batches == 0) {
    FollowClock(*evidence, line.relabellings);
  } else {
    // If this is of no use, the pieces wait for a stated total.
    const double share = static_cast<double>(batches_) / static_cast<double>(evidence->batches);
    Weigh({evidence->seconds * share - released_, evidence->within * share + rounding_});
  }
  if (unsettled_ == kMostHeld) Settle();
}

[[gnu::always_inline]] inline void MeanCheck::FollowClock(const Evidence& clock,
                                                          std::int64_t relabellings) {
  // Other labels mean that something else ran in between, such as a validation.
  if (anchor_ && anchor_->relabellings == relabellings &&
      Weigh({anchor_->total + clock.seconds - anchor_->clock - released_, clock.within}))
    return;
  Settle();
  anchor_ = {clock.seconds, released_, relabellings};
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
  const std::int64_t unprinted = total.batches - batches_;
  if (unprinted < 0 || unprinted > longest_span_) return;
  const double last_mean = last_seconds_ / static_cast<double>(last_piece_.span);
  const double estimated = held_estimated_ + last_mean * static_cast<double>(unprinted);
  const double rest = total.seconds - released_;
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
                             released_ + held_exact_ + held_estimated_, total.seconds));
  }
  EmitSettled();
}

inline void MeanCheck::Settle() {
  const double off = target_ ? target_->seconds - held_exact_ - held_estimated_ : 0;
  if (!target_ || std::abs(off) <= target_->within) return Settle(1, false);
  // Vague evidence moves the pieces no further than it must.
  const bool precise = target_->within <= kPreciseEnough * (held_exact_ + held_estimated_);
  Settle(1 + (precise ? off : off - std::copysign(target_->within, off)) / held_estimated_, false);
}

void MeanCheck::Scale(double factor, bool all) {
  EmitSettled();
  // Rounding their sum, and not each of them, makes the scaled pieces add up to the target.
  double scaled = 0;
  Decimal* seconds = totals_.data();
  for (Held& held : held_.items()) {
    const bool scales = all || held.piece.basis != MeanPiece::Basis::kExact;
    held.estimated |= scales;
    for (std::size_t i = 0; i < held.pieces * held.means; ++i, ++seconds) {
      if (held.is_checked && i % held.means == 0) {
        if (scales) {
          const double before = std::exchange(scaled, scaled + seconds->ToDouble() * factor);
          *seconds = InMicroseconds(scaled) - InMicroseconds(before);
        }
        released_ += seconds->ToDouble();
      } else if (scales && factor < 1) {
        // The others are parts of the first: they shrink with it, but need not be what it missed.
        *seconds = InMicroseconds(seconds->ToDouble() * factor);
      }
    }
  }
}

inline void MeanCheck::Emit(const Held& held, std::size_t pieces, const Decimal* totals,
                            const ReadySeries* const* series) const {
  SampleBlock& block = outlet_.block();
  const std::int64_t span = held.piece.span;
  const std::size_t means = held.means;
  for (std::size_t mean = 0; mean < means; ++mean) {
    if (series[mean] == nullptr) continue;
    SampleColumn* const column = block.ColumnFor(held.context, *series[mean]);
    Sample sample{series[mean], nullptr, held.line, span, span, 0, held.estimated};
    Context context = held.context;
    for (std::size_t i = 0; i < pieces; ++i, context.MoveOn(span)) {
      sample.total = block.Keep(totals[i * means + mean]);
      block.Add(column, context, sample);
    }
  }
}

void MeanCheck::EmitSettled() {
  if (settled_ == 0) return;
  Held* held = held_.items().data();
  std::size_t totals = 0;
  std::size_t series = 0;
  while (settled_ > 0) {
    const std::size_t pieces = std::min(settled_, held->pieces);
    Emit(*held, pieces, totals_.data() + totals, series_.items().data() + series);
    settled_ -= pieces;
    totals += pieces * held->means;
    held->context.MoveOn(static_cast<std::int64_t>(pieces) * held->piece.span);
    if ((held->pieces -= pieces) == 0) series += held++->means;
  }
  held_.DropFirst(held - held_.items().data());
  series_.DropFirst(series);
  totals_.erase(totals_.begin(), totals_.begin() + static_cast<std::ptrdiff_t>(totals));
}

inline void MeanCheck::Settle(double factor, bool all) {
  if (factor != 1) {
    Scale(factor, all);
  } else {
    released_ += held_exact_ + held_estimated_;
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
  released_ = rounding_ = 0;
  batches_ = longest_span_ = 0;
}

}  // namespace batchtime
