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
  /// After its totals. `is_alike` says that the line has the span and the means of the last, and
  /// follows it by that span. Returns the checked total, or zero if there is none.
  [[gnu::always_inline]] double Add(const MeanLine& line, MeanPiece piece, bool is_alike) {
    if (!is_alike || rows_.empty() || rows_.back().piece.basis != piece.basis)
      StartRow(line, piece);
    Row& row = rows_.back();
    ++row.pieces;
    return row.is_checked ? totals_[totals_.size() - row.means].ToDouble() : 0;
  }
  /// Scales the estimates, or `all`. Returns the sum of the checked totals afterwards.
  double Scale(double factor, bool all);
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

  void StartRow(const MeanLine& line, MeanPiece piece);

  Buffer<Row> rows_;
  Buffer<const ReadySeries*> series_;  // For each mean of each row; null if it is not wanted.
  std::vector<Decimal> totals_;        // For each mean of each piece.
};

}  // namespace batchtime
