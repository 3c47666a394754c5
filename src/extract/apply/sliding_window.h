// Means of the last so many batches, turned into totals of the batches between two lines.
#pragma once

#include <cstdint>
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
  /// The same for a line like the last, where windows are no longer than the `span`. They do not
  /// overlap, so the one after the last of these needs no memory of them.
  [[gnu::always_inline]] static void CutAlike(const MeanLine& line, std::int64_t span,
                                              MeanCheck& check) {
    for (const PrintedMean& printed : line.means) {
      if (printed.mean != nullptr) check.AddTotal(*printed.mean * Decimal(span));
    }
  }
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

  std::vector<std::int64_t> points_ = {0};  // The batches up to each line.
  std::vector<Decimal> totals_;  // Their time by each mean, for one point after the other.
  std::size_t width_ = 0;
  std::size_t oldest_ = 0;  // The last point that is not inside the latest window.
  bool from_start_ = true;  // No batch came before the first.
  bool fits_ = true;        // The means can be those of a window of the given size.
};

}  // namespace batchtime
