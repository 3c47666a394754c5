#include "extract/apply/sliding_window.h"

#include <algorithm>
#include <utility>

namespace batchtime {

void SlidingWindow::Restart() {
  points_.assign(1, {});
  from_start_ = true;
}

Decimal SlidingWindow::TotalOfFirst(std::int64_t batches, std::size_t index) const {
  const auto after = std::ranges::lower_bound(points_, batches, {}, &Point::batches);
  if (after->batches == batches) return after->TotalAt(index);
  const Point& before = after[-1];
  const Decimal part =
      (after->TotalAt(index) - before.TotalAt(index)) * Decimal(batches - before.batches);
  return before.TotalAt(index) +
         part.DividedBy(Decimal(after->batches - before.batches)).WithDecimals(9);
}

Decimal SlidingWindow::WithoutOverlap(const Decimal& mean, std::size_t index, std::int64_t window,
                                      std::int64_t span) {
  const Point& last = points_.back();
  const Decimal overlap = last.TotalAt(index) - TotalOfFirst(last.batches + span - window, index);
  const Decimal total = mean * Decimal(window) - overlap;
  Decimal plain = mean * Decimal(span);
  // The mean's last digit is worth a whole window here, and would pass from line to line for ever.
  const Decimal noise(2 * Decimal::Int128{window}, mean.exponent());
  if (index == 0 && total < -noise) fits_ = false;
  if (!fits_ || (total - plain <= noise && plain - total <= noise)) return plain;
  return std::max(total, Decimal());
}

MeanPiece SlidingWindow::Cut(const MeanLine& line, std::int64_t span, bool after_gap) {
  if (after_gap) {
    Restart();
    from_start_ = false;
  }
  Point point{points_.back().batches + span};
  const std::int64_t before_window = point.batches - line.window;
  const bool holds_all = from_start_ && before_window <= 0;
  const bool overlaps = span < line.window && before_window >= points_.front().batches;

  MeanPiece piece{line.context, line.number, span, MeanPiece::Basis::kSampled};
  if (holds_all || (span == line.window && !after_gap)) {
    piece.basis = MeanPiece::Basis::kExact;
  } else if (overlaps && fits_) {
    piece.basis = MeanPiece::Basis::kCovered;
  }
  for (std::size_t i = 0; i < line.means.size(); ++i) {
    const std::optional<Decimal>& mean = line.means[i].mean;
    const Decimal before = points_.back().TotalAt(i);
    std::optional<Decimal> total;
    if (mean && holds_all) {
      total = std::max(*mean * Decimal(point.batches) - before, Decimal());
    } else if (mean) {
      total = overlaps ? WithoutOverlap(*mean, i, line.window, span) : *mean * Decimal(span);
    }
    if (mean && i == 0) piece.rounding = Decimal(span, mean->exponent()).ToDouble() / 2;
    if (line.window > 0) point.totals.push_back(total ? before + *total : before);
    piece.totals.push_back({line.means[i].series, std::move(total)});
  }

  if (line.window == 0) {  // Nothing overlaps a window of unknown size.
    points_.resize(1);
    points_[0].batches = point.batches;
    return piece;
  }
  points_.push_back(std::move(point));
  const auto inside = std::ranges::upper_bound(points_, before_window, {}, &Point::batches);
  if (inside > points_.begin()) points_.erase(points_.begin(), inside - 1);
  return piece;
}

}  // namespace batchtime
