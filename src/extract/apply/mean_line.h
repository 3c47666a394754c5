// A line with printed means, as the classes that weigh them see it.
#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <optional>

#include "sample/sample.h"

namespace batchtime {

/// One mean as a line prints it.
struct PrintedMean {
  explicit PrintedMean(const ReadySeries* of) : series(of) {}

  const ReadySeries* series;  ///< Null if only its neighbours are wanted.
  std::optional<Decimal> mean;
  std::optional<Decimal> last;  ///< The latest batch's own value, where the line has it too.
};

/// What a line tells of the batches' time apart from their means: a rule's `check`.
struct Evidence {
  Evidence(double time, double tolerance, std::int64_t of_batches)
      : seconds(time), within(tolerance), batches(of_batches) {}

  double seconds;
  double within;
  /// So many take `seconds`, at the mean of the stretch so far. Zero where `seconds` is a clock.
  std::int64_t batches;
  std::int64_t relabellings = 0;  ///< Those of the Scopes when the clock was read.
};

struct MeanLine {
  Context context;
  std::int64_t number = 0;
  std::int64_t window = 0;  ///< Its size in batches; zero if there is none or it is not known.
  std::optional<Evidence> evidence = {};  ///< Of the first of `means`.
  boost::container::small_vector<PrintedMean, 2> means = {};
};

}  // namespace batchtime
