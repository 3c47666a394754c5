// A line with printed means, as the classes that weigh them see it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sample/sample.h"

namespace batchtime {

/// One mean as a line prints it. Its numbers last as long as the line's block.
struct PrintedMean {
  const ReadySeries* series;  ///< Null if only its neighbours are wanted.
  const Decimal* mean;        ///< Null if the line lacks it, like the next.
  const Decimal* last;        ///< The latest batch's own value.
};

/// What a line tells of the batches' time apart from their means: a rule's `check`.
struct Evidence {
  Evidence(double time, double tolerance, std::int64_t of_batches)
      : seconds(time), within(tolerance), batches(of_batches) {}

  double seconds;
  double within;
  /// So many take `seconds`, at the mean of the stretch so far. Zero where `seconds` is a clock.
  std::int64_t batches;
};

struct MeanLine {
  Context context;
  std::int64_t number = 0;
  std::int64_t window = 0;  ///< Its size in batches; zero if there is none or it is not known.
  std::int64_t pauses = 0;  ///< The interruptions so far.
  std::int64_t relabellings = 0;          ///< Those of the Scopes.
  std::optional<Evidence> evidence = {};  ///< Of the first of `means`.
  std::span<const PrintedMean> means = {};
};

/// A copy of a line that outlives its block.
class KeptMeanLine {
 public:
  explicit KeptMeanLine(const MeanLine& original)
      : line(original), means_(original.means.begin(), original.means.end()) {
    numbers_.reserve(2 * means_.size());
    for (PrintedMean& printed : means_) {
      if (printed.mean != nullptr) printed.mean = &numbers_.emplace_back(*printed.mean);
      if (printed.last != nullptr) printed.last = &numbers_.emplace_back(*printed.last);
    }
    line.means = means_;
  }
  KeptMeanLine(KeptMeanLine&&) = default;

  MeanLine line;

 private:
  std::vector<PrintedMean> means_;
  std::vector<Decimal> numbers_;
};

}  // namespace batchtime
