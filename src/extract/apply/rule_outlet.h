#pragma once

#include <string_view>

#include "extract/apply/pending_samples.h"
#include "sample/diagnostics.h"
#include "sample/series_pool.h"

namespace batchtime {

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
