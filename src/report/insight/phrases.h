#pragma once

#include <string>
#include <string_view>

#include "aggregate/track.h"
#include "sample/labels.h"

// Figures and names as they stand in a sentence.
namespace batchtime {

/// Three significant digits in a readable unit: "12.3 ms".
std::string SayDuration(double seconds);
std::string SayPercent(double fraction);
/// "1 batch", "2 batches"
std::string SayCount(std::int64_t count, std::string_view one, std::string_view many);
/// "batch 7", or "batch 7 of epoch 2"
std::string SaySpot(const Spot& spot);
/// "rank 1, phase train"
std::string SayLabels(const Labels& labels);

}  // namespace batchtime
