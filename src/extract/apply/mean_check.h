// Holds back the pieces of printed means until the evidence has settled them, and then emits them.
#pragma once

#include <cstdint>

#include "extract/apply/mean_balance.h"

namespace batchtime {

/// For one series in one phase of a stream.
class MeanCheck {
 public:
  explicit MeanCheck(const RuleOutlet& outlet) : outlet_(outlet) {}
  MeanCheck(const MeanCheck&) = delete;
  MeanCheck& operator=(const MeanCheck&) = delete;

  /// What one mean adds up to over the next piece. There is one for each that its line has.
  [[gnu::always_inline]] const Decimal& AddTotal(const Decimal& seconds) {
    return held_.AddTotal(seconds);
  }
  /// After its totals. The line's evidence is of its first mean.
  void Add(const MeanLine& line, MeanPiece piece);
  /// Both for the rows after the `last` line, with `total_of` as for HeldPieces::AddAlike.
  template <typename TotalOf>
  void AddAlike(const MeanLine& last, MeanRows rows, MeanPiece piece, const TotalOf& total_of) {
    CheckEach(last, rows, piece, held_.AddAlike(last, piece, rows.count, total_of));
  }
  MeanPiece last_piece() const { return last_piece_; }
  /// The log states the time of the whole stretch.
  void AddStated(const Evidence& total);
  /// At the end of a stretch.
  void Flush();

 private:
  void CheckEach(const MeanLine& last, MeanRows rows, MeanPiece piece,
                 HeldPieces::CheckedTotals totals);
  void EmitSettled();

  const RuleOutlet& outlet_;
  HeldPieces held_;
  MeanBalance balance_{held_};
  double last_seconds_ = 0;
  MeanPiece last_piece_ = {1};
  std::int64_t longest_span_ = 0;  // Of the stretch so far.
};

}  // namespace batchtime
