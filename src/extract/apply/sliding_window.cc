#include "extract/apply/sliding_window.h"

#include <algorithm>
#include <utility>

namespace batchtime {

void SlidingWindow::Restart() {
  points_.assign(1, {});
  oldest_ = 0;
  from_start_ = true;
}

Decimal SlidingWindow::TotalOfFirst(std::int64_t batches, std::size_t index) const {
  const auto after =
      std::find_if(points_.begin() + static_cast<std::ptrdiff_t>(oldest_), points_.end(),
                   [&](const Point& point) { return point.batches >= batches; });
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
  Decimal total = mean * Decimal(window) - overlap;
  Decimal plain = mean * Decimal(span);
  // The mean's last digit is worth a whole window here, and would pass from line to line for ever.
  const Decimal noise(2 * Decimal::Int128{window}, mean.exponent());
  if (index == 0 && total.is_negative() && total < -noise) fits_ = false;
  if (!fits_ || (total < plain ? plain - total : total - plain) <= noise) return plain;
  if (total.is_negative()) return {};
  return total;
}

void SlidingWindow::DropBefore(std::int64_t batches) {
  while (oldest_ + 1 < points_.size() && points_[oldest_ + 1].batches <= batches) ++oldest_;
  // Seldom, since it moves the rest.
  constexpr std::size_t kSparePoints = 64;
  if (oldest_ < kSparePoints + points_.size() / 2) return;
  points_.erase(points_.begin(),
                points_.begin() + static_cast<std::ptrdiff_t>(std::exchange(oldest_, 0)));
}

[[gnu::flatten]] MeanPiece SlidingWindow::Cut(const MeanLine& line, std::int64_t span,
                                              bool after_gap, MeanCheck& check) {
  if (after_gap) {
    Restart();
    from_start_ = false;
  }
  const std::int64_t batches = points_.back().batches + span;
  const std::int64_t before_window = batches - line.window;
  const bool holds_all = from_start_ && before_window <= 0;
  const bool overlaps = span < line.window && before_window >= points_[oldest_].batches;

  MeanPiece piece{span, MeanPiece::Basis::kSampled};
  if (holds_all || (span == line.window && !after_gap)) {
    piece.basis = MeanPiece::Basis::kExact;
  } else if (overlaps && fits_) {
    piece.basis = MeanPiece::Basis::kCovered;
  }
  Point point{batches};
  const Point& before = points_.back();
  for (std::size_t i = 0; i < line.means.size(); ++i) {
    if (line.window > 0) point.totals.push_back(before.TotalAt(i));
    const Decimal* mean = line.means[i].mean;
    if (mean == nullptr) continue;
    const Decimal& total =
        check.AddTotal(holds_all ? std::max(*mean * Decimal(batches) - before.TotalAt(i), Decimal())
                       : overlaps ? WithoutOverlap(*mean, i, line.window, span)
                                  : *mean * Decimal(span));
    if (line.window > 0) point.totals.back() += total;
  }
  if (line.window > 0) {
    points_.push_back(std::move(point));
    DropBefore(before_window);
  } else {  // Nothing overlaps a window of unknown size.
    if (points_.size() > 1) points_.resize(1);
    points_[oldest_ = 0].batches = batches;
  }
  return piece;
}

}  // namespace batchtime
