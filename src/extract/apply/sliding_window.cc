#include "extract/apply/sliding_window.h"

#include <algorithm>
#include <utility>

namespace batchtime {

void SlidingWindow::Restart() {
  points_.assign(1, 0);
  totals_.assign(width_, {});
  oldest_ = 0;
  from_start_ = true;
}

[[gnu::noinline]] void SlidingWindow::Widen(std::size_t means) {
  std::vector<Decimal> wider(points_.size() * means);
  for (std::size_t point = 0; point < points_.size(); ++point)
    std::copy_n(TotalsAt(point), width_, &wider[point * means]);
  totals_ = std::move(wider);
  width_ = means;
}

Decimal SlidingWindow::TotalOfFirst(std::int64_t batches, std::size_t index) const {
  const Decimal& before = TotalsAt(oldest_)[index];
  const std::int64_t further = batches - points_[oldest_];
  if (further == 0) return before;
  const Decimal part = (TotalsAt(oldest_ + 1)[index] - before) * Decimal(further);
  return before + part.DividedBy(Decimal(points_[oldest_ + 1] - points_[oldest_])).WithDecimals(9);
}

Decimal SlidingWindow::WithoutOverlap(const Decimal& mean, const Decimal& overlap, bool is_first,
                                      std::int64_t window, std::int64_t span) {
  Decimal total = mean * Decimal(window) - overlap;
  Decimal plain = mean * Decimal(span);
  // The mean's last digit is worth a whole window here, and would pass from line to line for ever.
  const Decimal noise(2 * Decimal::Int128{window}, mean.exponent());
  if (is_first && total.is_negative() && total < -noise) fits_ = false;
  if (!fits_ || (total <= plain + noise && plain <= total + noise)) return plain;
  if (total.is_negative()) return {};
  return total;
}

void SlidingWindow::DropBefore(std::int64_t batches) {
  while (oldest_ + 1 < points_.size() && points_[oldest_ + 1] <= batches) ++oldest_;
  // Seldom, since it moves the rest.
  constexpr std::size_t kSparePoints = 64;
  if (oldest_ < kSparePoints + points_.size() / 2) return;
  const auto dropped = static_cast<std::ptrdiff_t>(std::exchange(oldest_, 0));
  points_.erase(points_.begin(), points_.begin() + dropped);
  totals_.erase(totals_.begin(), totals_.begin() + dropped * static_cast<std::ptrdiff_t>(width_));
}

[[gnu::flatten]] MeanPiece SlidingWindow::Cut(const MeanLine& line, std::int64_t span,
                                              bool after_gap, MeanCheck& check) {
  if (after_gap) {
    Restart();
    from_start_ = false;
  }
  if (line.means.size() > width_) Widen(line.means.size());
  const std::int64_t batches = points_.back() + span;
  const std::int64_t before_window = batches - line.window;
  const bool holds_all = from_start_ && before_window <= 0;
  const bool overlaps = span < line.window && before_window >= points_[oldest_];
  MeanPiece piece{span, MeanPiece::Basis::kSampled};
  if (holds_all || (span == line.window && !after_gap)) {
    piece.basis = MeanPiece::Basis::kExact;
  } else if (overlaps && fits_) {
    piece.basis = MeanPiece::Basis::kCovered;
  }

  points_.push_back(batches);
  if (overlaps) DropBefore(before_window);
  const std::size_t last = points_.size() - 2;
  for (std::size_t i = 0; i < width_; ++i) {
    const Decimal& before = TotalsAt(last)[i];
    const Decimal* mean = i < line.means.size() ? line.means[i].mean : nullptr;
    const Decimal& total =
        mean == nullptr
            ? Decimal::kZero
            : check.AddTotal(holds_all ? std::max(*mean * Decimal(batches) - before, Decimal())
                             : overlaps
                                 ? WithoutOverlap(*mean, before - TotalOfFirst(before_window, i),
                                                  i == 0, line.window, span)
                                 : *mean * Decimal(span));
    totals_.push_back(before + total);
  }
  if (!overlaps) DropBefore(before_window);
  return piece;
}

}  // namespace batchtime
