// A line with printed means, as the classes that weigh them see it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "extract/apply/evaluator.h"

namespace batchtime {

/// One mean as a line prints it. Its numbers last until the next line is read.
struct PrintedMean {
  const ReadySeries* series;  ///< Null if only its neighbours are wanted.
  const Decimal* mean;        ///< Null if the line lacks it, like the next.
  const Decimal* last;        ///< The latest batch's own value.
};

/// What a line tells of the batches' time apart from their means: a rule's `check`.
struct Evidence {
  double seconds = -1;
  double within = 0;
  /// So many take `seconds`, at the mean of the stretch so far. Unused where that `is_clock`.
  double batches = 1;
  bool is_clock = false;

  /// Whether there is any, and its figures make sense.
  explicit operator bool() const {
    return seconds >= 0 && within >= 0 && batches >= 1 &&
           std::max({seconds, within, batches}) <= kLargestCount;
  }
};

struct MeanLine {
  Context context;
  std::int64_t number = 0;
  std::int64_t window = 0;  ///< Its size in batches; zero if there is none or it is not known.
  std::int64_t pauses = 0;  ///< The interruptions so far.
  std::int64_t relabellings = 0;  ///< Those of the Scopes.
  Evidence evidence = {};         ///< Of the first of `means`.
  std::span<const PrintedMean> means = {};
};

/// That of many lines.
struct EvidenceColumns {
  const double* seconds = nullptr;  ///< Null without a `check`.
  const double* within = nullptr;
  const double* batches = nullptr;
  bool is_clock = false;

  Evidence operator[](std::size_t index) const {
    if (seconds == nullptr) return {};
    return {seconds[index], within[index], batches[index], is_clock};
  }
  EvidenceColumns From(std::size_t index) const {
    if (seconds == nullptr) return {};
    return {seconds + index, within + index, batches + index, is_clock};
  }
};

/// The lines of a streak, as far as they differ from each other.
struct MeanColumns {
  std::vector<NumeralColumn> means;  ///< For each of a line's.
  EvidenceColumns evidence;

  /// The first line from there on that has other means than the one at `index`, or else `end`.
  std::size_t EndOfAlike(std::size_t index, std::size_t end) const {
    for (const NumeralColumn column : means) {
      std::size_t at = index;
      for (const bool has_it = column[index].ok(); at < end && column[at].ok() == has_it;) ++at;
      end = at;
    }
    return end;
  }
};

/// Some of those lines in a row. They have the same of the means as the line before them.
struct MeanRows {
  const MeanColumns& columns;
  std::size_t first;
  std::size_t count;

  NumeralColumn MeansOf(std::size_t index) const { return columns.means[index].From(first); }
  EvidenceColumns EvidenceOfEach() const { return columns.evidence.From(first); }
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
