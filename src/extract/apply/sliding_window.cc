#include "extract/apply/sliding_window.h"

#include <algorithm>
#include <utility>

namespace batchtime {
namespace {

// Within these, the totals of all rows fit a word.
constexpr std::int64_t kLargestDigits = 1'000'000'000;
constexpr std::int64_t kLongestWindow = 100'000;
constexpr std::size_t kLongestReach = 4096;

/// What a window holds beyond its overlap with the lines before.
template <typename Number>
struct Remainder {
  Number total;
  Number plain;  ///< The mean times the batches since the last line.
  /// The mean's last digit is worth a whole window here, and would pass from line to line for ever.
  Number noise;

  bool Fits() const { return total >= -noise; }
  Number Cleaned() const {
    const Number positive = std::max(total, Number());
    return std::max(total - plain, plain - total) <= noise ? plain : positive;
  }
};

}  // namespace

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
  const Remainder<Decimal> rest{mean * Decimal(window) - overlap, mean * Decimal(span),
                                Decimal(2 * Decimal::Int128{window}, mean.exponent())};
  if (is_first && !rest.Fits()) fits_ = false;
  const Decimal total = fits_ ? rest.Cleaned() : rest.plain;
  // With the mean's decimals if those suffice, as CutOverlapping has it.
  const std::optional<std::int64_t> digits = total.CoefficientAt(mean.exponent());
  return digits && !total.is_quotient() ? Decimal(*digits, mean.exponent()) : total;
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

std::size_t SlidingWindow::AddUpDigits(const MeanLine& last, std::size_t index, MeanRows rows,
                                       std::span<std::int64_t> sums) const {
  const std::size_t earlier = sums.size() - rows.count;
  const std::size_t first_point = points_.size() - earlier;
  const std::int64_t span = points_.back() - points_[points_.size() - 2];
  const std::int64_t window = last.window;
  const int exponent = last.means[index].mean->exponent();
  for (std::size_t i = 0; i < earlier; ++i) {
    sums[i] = (TotalsAt(first_point + i)[index] - TotalsAt(first_point)[index])
                  .CoefficientOr(exponent, -1);
    if (sums[i] < 0 || sums[i] > kLargestDigits * window) return 0;
  }
  const NumeralColumn means = rows.MeansOf(index);
  const bool fits = fits_;
  std::int64_t sum = sums[earlier - 1];
  for (std::size_t i = 0; i < rows.count; ++i) {
    const std::int64_t mean = means[i].value.DigitsOr(exponent, -1);
    if (mean < 0 || mean > kLargestDigits) return i;
    const Remainder<std::int64_t> rest{mean * window + sums[i] - sum, mean * span, 2 * window};
    if (index == 0 && fits && !rest.Fits()) return i;
    sums[earlier + i] = sum += fits ? rest.Cleaned() : rest.plain;
  }
  return rows.count;
}

bool SlidingWindow::BeginsAtLines(std::int64_t window, std::int64_t span) const {
  constexpr std::int64_t kMostLines = 128;
  const auto lines = static_cast<std::size_t>(window / span);
  if (window % span != 0 || lines > kMostLines || window > kLongestWindow ||
      oldest_ + lines >= points_.size())
    return false;
  const auto is_uneven = [&](std::int64_t before, std::int64_t point) {
    return point - before != span;
  };
  const std::span latest = std::span(points_).last(lines + 1);
  return std::ranges::adjacent_find(latest, is_uneven) == latest.end();
}

std::size_t SlidingWindow::CutOverlapping(const MeanLine& last, MeanRows rows, std::int64_t span,
                                          MeanCheck& check) {
  if (!BeginsAtLines(last.window, span)) return 0;
  // For each mean, the totals up to the earlier lines of the next window, and then up to each row.
  const auto earlier = static_cast<std::size_t>(last.window / span);
  const std::size_t wanted = rows.count = std::min(rows.count, reach_);
  sums_.Clear();
  const std::span sums = sums_.Extend(last.means.size() * (earlier + wanted));
  const auto sums_of = [&](std::size_t index) { return &sums[index * (earlier + wanted)]; };
  for (std::size_t i = 0; i < last.means.size(); ++i) {
    if (last.means[i].mean != nullptr)
      rows.count = AddUpDigits(last, i, rows, {sums_of(i), earlier + rows.count});
  }
  reach_ = rows.count < wanted ? rows.count + kShortestReach : std::min(2 * reach_, kLongestReach);
  if (rows.count == 0) return 0;

  const auto total_of = [&](std::size_t index) {
    return [from = sums_of(index) + earlier - 1, exponent = last.means[index].mean->exponent()](
               std::size_t row, std::size_t count = 1) {
      return Decimal(from[row + count] - from[row], exponent);
    };
  };
  check.AddAlike(last, rows,
                 {span, fits_ ? MeanPiece::Basis::kCovered : MeanPiece::Basis::kSampled}, total_of);
  // No window reaches back to the points of the rows before these.
  const std::size_t start = points_.size() - 1;
  for (std::size_t count = rows.count - std::min(rows.count - 1, earlier); count <= rows.count;
       ++count) {
    points_.push_back(points_[start] + static_cast<std::int64_t>(count) * span);
    for (std::size_t i = 0; i < width_; ++i) {
      const bool has_mean = i < last.means.size() && last.means[i].mean != nullptr;
      totals_.push_back(TotalsAt(start)[i] + (has_mean ? total_of(i)(0, count) : Decimal()));
    }
  }
  DropBefore(points_.back() - last.window);
  return rows.count;
}

std::size_t SlidingWindow::CutAlike(const MeanLine& last, MeanRows rows, MeanCheck& check) {
  const MeanPiece piece = check.last_piece();
  if (last.window > piece.span) return CutOverlapping(last, rows, piece.span, check);
  // These do not overlap, so the one after the last of them needs no memory of them.
  check.AddAlike(last, rows, piece, [&](std::size_t index) {
    return [means = rows.MeansOf(index), span = Decimal(piece.span)](std::size_t row) {
      return means[row].value * span;
    };
  });
  return rows.count;
}

}  // namespace batchtime
