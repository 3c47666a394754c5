// The pieces that printed means have been cut into, while they wait to be corrected or emitted.
#pragma once

#include <cstdint>
#include <vector>

#include "extract/apply/mean_line.h"
#include "extract/apply/rule_outlet.h"

namespace batchtime {

/// The batches between two lines.
struct MeanPiece {
  enum class Basis : std::uint8_t {
    kExact,
    kCovered,  ///< Every batch is in some mean, but not in this line's alone.
    kSampled,  ///< Some batches are in no mean.
  };

  std::int64_t span = 0;
  Basis basis = Basis::kExact;
};

/// A queue. A piece has a total for each mean that its line has. That of the line's first mean is
/// the checked one.
class HeldPieces {
 public:
  /// For the next piece.
  [[gnu::always_inline]] const Decimal& AddTotal(const Decimal& seconds) {
    return totals_.emplace_back(seconds);
  }
  /// After its totals. Returns the checked one, or zero if there is none.
  double Add(const MeanLine& line, MeanPiece piece) {
    const Row& row = StartRow(line, piece, 1);
    return row.is_checked ? totals_[totals_.size() - row.means].ToDouble() : 0;
  }

  /// The checked totals of some pieces. Valid until one is added or emitted.
  struct CheckedTotals {
    const Decimal* first;
    std::size_t stride;  ///< Zero if they have none.

    double operator[](std::size_t piece) const { return first[piece * stride].ToDouble(); }
  };
  /// So many pieces after that of the `last` line, with the same of the means. `total_of(i)(n)` is
  /// what its ith mean adds up to over the nth.
  template <typename TotalOf>
  CheckedTotals AddAlike(const MeanLine& last, MeanPiece piece, std::size_t count,
                         const TotalOf& total_of) {
    Row& row = StartRow(last, piece, count);
    row.context.MoveOn(piece.span);
    const std::size_t means = row.means;
    const std::size_t before = totals_.size();
    totals_.resize(before + count * means);
    Decimal* totals = totals_.data() + before;
    for (std::size_t i = 0; i < last.means.size(); ++i) {
      if (last.means[i].mean == nullptr) continue;
      const auto total_over = total_of(i);
      for (std::size_t nth = 0; nth < count; ++nth) totals[nth * means] = total_over(nth);
      ++totals;
    }
    return row.is_checked ? CheckedTotals{&totals_[before], means}
                          : CheckedTotals{&Decimal::kZero, 0};
  }

  /// Scales the estimates among `count` pieces from the `first` on, or `all`. Returns the sum of
  /// their checked totals afterwards.
  double Scale(std::size_t first, std::size_t count, double factor, bool all);
  /// Emits and drops the first `count`.
  void Emit(std::size_t count, SampleBlock& block);

 private:
  /// Pieces one after the other that differ only in their totals.
  struct Row {
    MeanPiece piece;
    Context context;  // Of the first, like the line.
    std::int64_t line;
    std::size_t pieces;
    std::size_t means;
    bool is_checked;  // Whether it has the first mean.
    bool estimated;
  };

  Row& StartRow(const MeanLine& line, MeanPiece piece, std::size_t pieces);

  Buffer<Row> rows_;
  Buffer<const ReadySeries*> series_;  // For each mean of each row; null if it is not wanted.
  std::vector<Decimal> totals_;        // For each mean of each piece.
};

}  // namespace batchtime
