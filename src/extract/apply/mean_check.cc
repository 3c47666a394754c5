#include "extract/apply/mean_check.h"

#include <fmt/format.h>

#include <algorithm>

namespace batchtime {
namespace {

constexpr Problem kAboveStated{"above_stated_total",
                               "Its means may be of other steps than this parser takes them for."};

/// The most that the printed digits of a mean leave open of a piece.
double RoundingOf(int exponent, std::int64_t span) {
  return Decimal(span, exponent).ToDouble() / 2;
}

}  // namespace

void MeanCheck::Add(const MeanLine& line, MeanPiece piece) {
  longest_span_ = std::max(longest_span_, piece.span);
  last_piece_ = piece;
  last_seconds_ = held_.Add(line, piece);
  const Decimal* mean = line.means[0].mean;
  balance_.Add(piece, last_seconds_, mean != nullptr ? RoundingOf(mean->exponent(), piece.span) : 0,
               line.evidence, line.relabellings);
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
  const std::int64_t relabellings = last.relabellings;
  const EvidenceColumns evidence = rows.EvidenceOfEach();
  MeanBalance balance = balance_;
  for (std::size_t i = 0; i < rows.count; ++i) {
    if (means[i].value.exponent() != exponent && has_mean) [[unlikely]]
      rounding = RoundingOf(exponent = means[i].value.exponent(), piece.span);
    balance.Add(piece, totals[i], rounding, evidence[i], relabellings);
  }
  balance_ = balance;
  EmitSettled();
}

void MeanCheck::EmitSettled() {
  if (const std::size_t settled = balance_.TakeSettled()) held_.Emit(settled, outlet_.block());
}

void MeanCheck::AddStated(const Evidence& total) {
  // The last batches may have had no line. If more are missing, the total is of other batches.
  const std::int64_t unprinted = static_cast<std::int64_t>(total.batches) - balance_.batches();
  if (total.is_clock || unprinted < 0 || unprinted > longest_span_) return;
  if (!balance_.AddStated(total, unprinted,
                          last_seconds_ / static_cast<double>(last_piece_.span))) {
    outlet_.Warn(kAboveStated,
                 fmt::format("the steps add up to {:.1f} s, but the log states {:.1f} s",
                             balance_.seconds(), total.seconds));
  }
  EmitSettled();
}

void MeanCheck::Flush() {
  balance_.Finish();
  EmitSettled();
  longest_span_ = 0;
}

}  // namespace batchtime
