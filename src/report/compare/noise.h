#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "aggregate/track.h"

// Whether the scatter between batches can explain the difference between two means.
namespace batchtime {

/// The batches behind a mean.
struct Batches {
  std::vector<Track> tracks;  ///< One for each time that the job was started.
  bool are_sparse = false;    ///< The row has samples in only some of the run's batches.
  bool are_rates = false;     ///< Their mean is harmonic, and scatters as their reciprocals do.

  void ScaleBy(double factor);
  /// Zero if there are none.
  double Mean() const;
  /// The standard error of the mean, as a fraction of it; nothing for too few batches.
  std::optional<double> RelativeError() const;
};

/// One row, before and after.
struct Trial {
  double before;
  double after;
  const Batches* batches_before;
  const Batches* batches_after;
  bool higher_is_better = false;
  double whole = 0;  ///< Before, of all rows that this one is a part of.
  std::size_t table = 0;
  std::size_t family = 0;  ///< Rows of one family are expected to scatter about alike.
};

struct Outcome {
  enum class Kind : std::uint8_t {
    kTooFew,
    kNoise,
    kApartByChance,  ///< The batches do not overlap, but among so many rows some would not.
    kReal,
  };
  Kind kind = Kind::kTooFew;
  std::optional<double> p;  ///< Two-sided, and not corrected for the number of rows.
};

/// The trials are judged together, since among hundreds some would stand out by chance.
std::vector<Outcome> JudgeNoise(const std::vector<Trial>& trials);

}  // namespace batchtime
