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
#include <span>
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

  Context context;
  std::int64_t line = 0;
  std::int64_t span = 0;
  Basis basis = Basis::kExact;
  double rounding = 0;  ///< The most that the printed digits leave open of the first total.
};

/// What one mean adds up to over a piece.
struct MeanTotal {
  MeanTotal(const ReadySeries* of, bool checked) : series(of), is_checked(checked) {}

  const ReadySeries* series;  ///< Null if it is not wanted.
  Decimal seconds;
  bool is_checked;  ///< The evidence is of this one, the line's first mean.
};

/// For one series in one phase of a stream.
class MeanCheck {
 public:
  explicit MeanCheck(const RuleOutlet& outlet) : outlet_(outlet) {}

  /// A piece and then its totals are filled in for Add. They stay in place, since copying them
  /// costs more than using them.
  MeanPiece& NewPiece() { return held_.Add().piece; }
  Decimal& AddTotal(const ReadySeries* series, bool is_checked) {
    return totals_.emplace_back(series, is_checked).seconds;
  }
  std::span<const MeanTotal> NewTotals() const {
    return std::span(totals_).subspan(held_.size() > 1 ? held_.items().end()[-2].totals_end : 0);
  }
  /// `evidence` is that of the piece's line.
  void Add(const std::optional<Evidence>& evidence);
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

  struct Held {
    MeanPiece piece;
    double seconds = 0;          // Its checked total.
    std::size_t totals_end = 0;  // Its totals follow those of the piece before.
  };

  void FollowClock(const Evidence& clock);
  /// False if the evidence is of no use.
  bool Weigh(const Target& target);
  /// Emits the held pieces, corrected by the latest target.
  void Settle();
  /// Emits them with the estimates among them, or with `all`, scaled by `factor`.
  void Release(double factor, bool all);

  const RuleOutlet& outlet_;
  Buffer<Held> held_;
  std::vector<MeanTotal> totals_;
  double held_exact_ = 0;
  double held_estimated_ = 0;
  bool holds_samples_ = false;
  std::optional<Target> target_;
  bool trusted_ = false;
  bool on_trial_ = true;  // The next evidence is the first since the start or the anchor.
  std::optional<Anchor> anchor_;

  // Of the stretch so far.
  double released_ = 0;
  double rounding_ = 0;
  double last_seconds_ = 0;
  std::int64_t last_span_ = 1;
  std::int64_t batches_ = 0;
  std::int64_t longest_span_ = 0;
};

}  // namespace batchtime
