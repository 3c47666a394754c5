// Means of the last so many batches, turned into totals of the batches between two lines.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "extract/apply/mean_check.h"

namespace batchtime {

/// For one series in one phase of a stream. Where windows overlap, a line adds only what the
/// earlier lines have not, so a slow batch counts once however many windows hold it.
class SlidingWindow {
 public:
  /// Gives `check` the totals of the `span` batches up to the line's. With `after_gap`, unknown
  /// batches came before them.
  MeanPiece Cut(const MeanLine& line, std::int64_t span, bool after_gap, MeanCheck& check);
  /// The same, and MeanCheck::Add, for the first of the rows that follow the `last` line, which has
  /// just been added. Returns for how many, which may be none.
  std::size_t CutAlike(const MeanLine& last, MeanRows rows, MeanCheck& check);
  /// The next line's window holds no batch from before now.
  void Restart();

 private:
  /// Makes room for the totals of so many means at each point.
  void Widen(std::size_t means);
  const Decimal* TotalsAt(std::size_t point) const { return totals_.data() + point * width_; }
  /// Forgets the points that no window after `batches` reaches back to.
  void DropBefore(std::int64_t batches);
  /// Of the first `batches`, which end between the oldest point and the next. Between two lines,
  /// the batches are taken to be alike.
  Decimal TotalOfFirst(std::int64_t batches, std::size_t index) const;
  Decimal WithoutOverlap(const Decimal& mean, const Decimal& overlap, bool is_first,
                         std::int64_t window, std::int64_t span);
  /// Whether the last window began at a line, and has had one at each `span` since.
  bool BeginsAtLines(std::int64_t window, std::int64_t span) const;
  /// CutAlike for such windows. It counts in units of the means' last digits.
  std::size_t CutOverlapping(const MeanLine& last, MeanRows rows, std::int64_t span,
                             MeanCheck& check);
  /// Fills in the `sums` of one mean. Returns for how many rows, since it stops at other decimals.
  std::size_t AddUpDigits(const MeanLine& last, std::size_t index, MeanRows rows,
                          std::span<std::int64_t> sums) const;

  std::vector<std::int64_t> points_ = {0};  // The batches up to each line.
  std::vector<Decimal> totals_;  // Their time by each mean, for one point after the other.
  std::size_t width_ = 0;
  std::size_t oldest_ = 0;  // The last point that is not inside the latest window.
  bool from_start_ = true;  // No batch came before the first.
  bool fits_ = true;        // The means can be those of a window of the given size.

  Buffer<std::int64_t> sums_;
  // So many rows are tried at once. If one mean stops early, the work on the others is lost.
  static constexpr std::size_t kShortestReach = 16;
  std::size_t reach_ = kShortestReach;
};

}  // namespace batchtime
