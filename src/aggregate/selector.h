#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "aggregate/first_batches.h"
#include "aggregate/seen_values.h"
#include "query/query.h"
#include "sample/sample.h"

// `--where`, `-b` and `--skip`, for the sinks.

namespace batchtime {

/// Applies a Selection. A filter's key may be a label of the series or of the context, so each
/// filter is a bit: a sink judges each series and each context once, and then compares two words
/// for a sample. One per thread.
class Selector {
 public:
  using Filters = std::uint64_t;

  /// Throws Error for more filters than there are bits.
  explicit Selector(const Selection& selection);

  /// The filters left to the context; nothing if the series' own labels fail one. `series` may be
  /// from a dictionary that is about to end.
  std::optional<Filters> Judge(const Series& series);

  struct Verdict {
    Filters passed = 0;
    bool contradicts = false;  ///< One of the context's own labels fails a filter.
  };
  Verdict Judge(const Context& context);
  bool has_filters() const { return !filters_.empty(); }
  /// Whether a verdict holds for one batch only.
  bool judges_batch() const { return judges_batch_; }
  bool looks_at_batches() const { return judges_batch_ || clips_; }

  /// The block, cut down to the selected batches. Valid until the next call.
  const SampleBlock& Clip(const SampleBlock& block);
  /// Whether Clip must see this block after all the ones before it.
  bool NeedsOrder(const SampleBlock& block) const;
  /// At the end of a source: the selected part of what Clip has held back.
  const SampleBlock& Release();

  const SeenValues& seen_values() const { return seen_values_; }

 private:
  /// False if the filter does not select ranges of batches.
  bool NarrowRanges(const Filter& filter);
  void ClipAll(const SampleBlock& block);
  void ClipSample(const Context& context, const Sample& sample);
  bool Selects(const Context& context) const;

  std::vector<Filter> filters_;
  bool judges_batch_ = false;
  std::int64_t skip_;
  std::vector<BatchRange> ranges_;  // In order, and apart.
  bool clips_;
  bool keeps_unbatched_;
  FirstBatches first_batches_;
  SampleBlock clipped_;
  SeenValues seen_values_;
};

}  // namespace batchtime
