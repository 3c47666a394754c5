#pragma once

#include <string_view>

#include "extract/apply/pending_samples.h"
#include "sample/diagnostics.h"
#include "sample/series_pool.h"

namespace batchtime {

/// Steps around a pause that are so much slower than usual are taken to hold it.
inline constexpr double kSlowAfterPause = 1.25;

/// Where the samples and warnings of the record that is being applied go.
struct RuleOutlet {
  PendingSamples* samples;
  SeriesPool& pool;
  Diagnostics& diagnostics;
  Place place;

  SampleBlock& block() const { return samples->block; }
  void Warn(const Problem& problem, std::string_view message) const {
    diagnostics.Add(problem, place, message);
  }
};

}  // namespace batchtime
