// Holds the totals that come from printed means against the log's own evidence: an eta, timestamps,
// or a stated total. The evidence confirms them, or scales those that are estimates.
//
// Invariants:
// - A piece is held back only while evidence may still change it.
// - An eta or a clock counts only once it has agreed with the means, since programs differ in what
//   they mean by it. It never changes a piece that the means determine; a stated total may.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "extract/apply/mean_line.h"
#include "extract/apply/rule_outlet.h"

namespace batchtime {

/// The totals of the batches between two lines.
struct MeanPiece {
  enum class Basis : std::uint8_t {
    kExact,
    kCovered,  ///< Every batch is in some mean, but not in this line's alone.
    kSampled,  ///< Some batches are in no mean.
  };
  struct Total {
    const ReadySeries* series;
    std::optional<Decimal> seconds;
  };

  Context context;
  std::int64_t line = 0;
  std::int64_t span = 0;
  Basis basis = Basis::kExact;
  double rounding = 0;  ///< The most that the printed digits leave open of the first total.
  boost::container::small_vector<Total, 2> totals = {};
};

/// For one series in one phase of a stream. Evidence is of each piece's first total.
class MeanCheck {
 public:
  explicit MeanCheck(const RuleOutlet& outlet) : outlet_(outlet) {}

  /// `evidence` is that of the piece's line.
  void Add(MeanPiece piece, const std::optional<Evidence>& evidence);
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
    std::shared_ptr<const Labels> labels;
  };

  void FollowClock(const Evidence& clock);
  /// False if the evidence is of no use.
  bool Weigh(const Target& target);
  /// Emits the held pieces, corrected by the latest target.
  void Settle();
  /// Emits them with the estimates among them, or with `all`, scaled by `factor`.
  void Release(double factor, bool all);

  const RuleOutlet& outlet_;
  std::vector<MeanPiece> held_;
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
  double last_mean_ = 0;
  std::int64_t batches_ = 0;
  std::int64_t longest_span_ = 0;
};

}  // namespace batchtime
