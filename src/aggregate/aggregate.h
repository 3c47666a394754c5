#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "aggregate/distribution.h"
#include "aggregate/track.h"
#include "query/query.h"

namespace batchtime {

/// What is kept beyond sums and counts. Each part costs time, so it is kept only when asked for.
struct Retention {
  bool spread = false;          ///< For min and max.
  bool squares = false;         ///< With the spread, for stddev.
  bool values = false;          ///< For percentiles.
  bool batches = false;         ///< For per_batch; the three below need it too.
  bool tracks = false;          ///< Each group over its batches, for diff.
  bool timelines = false;       ///< Each metric over its batches, for findings.
  bool kind_timelines = false;  ///< The same for each kind, for charts.

  void Include(const View& view);
};

/// What a group's samples add up to. Merging is exact and does not depend on order.
struct Aggregate {
  struct Details {
    Decimal unbatched_sum;  ///< The part that lies in no complete batch.
    std::int64_t unbatched_count = 0;
    std::optional<Decimal> min;
    std::optional<Decimal> max;
    Decimal squares;
    /// For a rate: the sum of 1/value, and the events in it, which are those above zero.
    Decimal reciprocals;
    std::int64_t reciprocal_count = 0;
    Distribution values;
    std::optional<Track> track;
  };

  [[no_unique_address]] Decimal sum;  // The two flags fit into its padding.
  bool estimated = false;
  bool averaged = false;  ///< Some sample stood for several events, whose own values are unknown.
  std::int64_t count = 0;
  std::unique_ptr<Details> details;

  void Add(const Decimal& total, std::int64_t events) {
    sum += total;
    count += events;
    if (events > 1) averaged = true;
  }
  /// After Add, if the spread or the values are kept. There is at least one event.
  void AddValue(const Decimal& total, std::int64_t events, const Retention& keep);
  /// After Add, if the values are rates.
  void AddRate(const Decimal& total, std::int64_t events);
  /// Marks a part of the sum as lying in no complete batch.
  void SetAside(const Decimal& total, std::int64_t events);
  void Merge(const Aggregate& other);
  Details& MakeDetails();

  /// All work over all its time, if each event did the same work: the harmonic mean. A rate of zero
  /// was taken over a time and not over work, and with one the mean is the arithmetic one.
  std::optional<Decimal> OverallRate() const;
  std::optional<Decimal> StandardDeviation() const;
  /// The sum within complete batches; nothing if none of it is.
  std::optional<Decimal> SumInBatches() const;
};

}  // namespace batchtime
