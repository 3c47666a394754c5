// Holds the totals that come from printed means against the log's own evidence: an eta, timestamps,
// or a stated total. The evidence confirms them, or scales those that are estimates.
//
// Invariants:
// - A piece is held back only while evidence may still change it.
// - An eta or a clock counts only once it has agreed with the means, since programs differ in what
//   they mean by it. It never changes a piece that the means determine; a stated total may.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "extract/apply/held_pieces.h"

namespace batchtime {

/// For one series in one phase of a stream.
class MeanCheck {
 public:
  explicit MeanCheck(const RuleOutlet& outlet) : outlet_(outlet) {}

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
  /// What the held pieces should add up to.
  struct Target {
    double seconds;
    double within;
  };
  /// A clock's reading, and the total of the pieces at that time.
  struct Anchor {
    double clock;
    double total;
    std::int64_t relabellings;
  };

  void CheckEach(const MeanLine& last, MeanRows rows, MeanPiece piece,
                 HeldPieces::CheckedTotals totals);
  /// For the next of the held pieces, whose checked total is `seconds`.
  void Check(MeanPiece piece, double seconds, const Evidence& evidence, std::int64_t relabellings);
  void EmitSettled();
  void FollowClock(const Evidence& clock, std::int64_t relabellings);
  /// False if the evidence is of no use.
  bool Weigh(const Target& target);
  /// Settles the held pieces, corrected by the latest target.
  void Settle();
  /// The same with the estimates among them, or with `all`, scaled by `factor`.
  void Settle(double factor, bool all);

  const RuleOutlet& outlet_;
  HeldPieces held_;
  std::size_t settled_ = 0;  // So many of the pieces only wait to be emitted.
  // Of the others.
  std::size_t unsettled_ = 0;
  double held_exact_ = 0;
  double held_estimated_ = 0;
  bool holds_samples_ = false;
  std::optional<Target> target_;
  bool trusted_ = false;
  bool on_trial_ = true;  // The next evidence is the first since the start or the anchor.
  std::optional<Anchor> anchor_;

  // Of the stretch so far.
  double settled_seconds_ = 0;
  double rounding_ = 0;
  double last_seconds_ = 0;
  MeanPiece last_piece_ = {1};
  std::int64_t batches_ = 0;
  std::int64_t longest_span_ = 0;
};

}  // namespace batchtime
