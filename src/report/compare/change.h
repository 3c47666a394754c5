#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "report/compare/levels.h"

// A row before and after, its verdict, and whether it fails a gate: the same for `diff` and
// `trend`.
namespace batchtime {

/// One metric of one group, before and after.
struct Change {
  enum class Verdict : std::uint8_t {
    kSame,
    kReal,
    kApartByChance,  ///< Shown as better or worse, but it fails no gate.
    kWholeShrank,    ///< A share that rose only because other times fell.
    kNoise,
    kTooFew,
    kAdded,
    kRemoved,
  };

  RowKey key;
  std::size_t run = 0;  ///< In Comparison::new_runs.
  Metric metric;
  Symbol stat;
  Figure before;
  Figure after;
  Figure count_before;
  Figure count_after;
  /// For a share: what it would be if nothing had got faster. The gate goes by this.
  Figure after_without_gains;
  std::optional<double> p;
  Verdict verdict = Verdict::kTooFew;
  bool estimated = false;

  Decimal difference() const { return after.value_or(Decimal()) - before.value_or(Decimal()); }
  bool is_worse() const;
};

/// Missing for a rise from zero.
Figure PercentChange(const Figure& before, const Figure& after);

/// The share with every time that fell put back to what it was. Missing if the change is no share
/// that rose, or no time fell.
Figure ShareWithoutGains(const Change& change, const Level& before, const Level& after);

/// After the test for noise: tells apart what is the same, and a share whose whole shrank.
void SettleVerdict(Change& change);

/// Whether it got worse by more than `limit` percent, and noise is not known to explain that.
bool Fails(const Change& change, const Decimal& limit);

Symbol VerdictOf(const Change& change);
Figure FigureOfP(const Change& change);
/// "step_time (rank 1) got worse by 20.0%", and in which run unless that is empty.
std::string SayFailure(const Change& change, const std::vector<Symbol>& keys,
                       const std::string& run);

}  // namespace batchtime
