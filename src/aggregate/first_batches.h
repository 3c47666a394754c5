#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "sample/sample.h"

// `--skip` for rows that come in any order.

namespace batchtime {

/// Finds the first batches of each run and phase by holding back the lowest that it has seen.
class FirstBatches {
 public:
  explicit FirstBatches(std::int64_t count) : count_(count) {}

  /// The block without the samples that may be in the first batches, and with those that are now
  /// known not to be. Their ordinals lie beyond any `--skip`. Valid until the next call.
  const SampleBlock& HoldBack(const SampleBlock& block);
  /// At the end of a source: what is still held, with its true ordinals.
  const SampleBlock& Release();

 private:
  struct HeldSample {
    Context context;
    ReadySeries series;
    Measure measure;
  };
  using Batch = std::vector<HeldSample>;
  using Batches = std::map<std::pair<Symbol, std::int64_t>, Batch>;  // By epoch and number.

  void Pass(Batch batch, std::int64_t ordinal);

  std::int64_t count_;
  std::vector<Batches> runs_;
  HashMap<Labels, std::size_t> run_of_labels_;
  SampleBlock passed_;
};

}  // namespace batchtime
