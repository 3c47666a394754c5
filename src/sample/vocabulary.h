#pragma once

#include <array>

#include "base/containers.h"
#include "base/text.h"
#include "sample/symbol.h"

// The names that mean the same in every format.
namespace batchtime {

namespace key {
inline const Symbol kSource("source");
inline const Symbol kLine("line");
inline const Symbol kParser("parser");
inline const Symbol kRank("rank");
inline const Symbol kRun("run");
inline const Symbol kEpoch("epoch");
inline const Symbol kPhase("phase");
inline const Symbol kBatch("batch");
inline const Symbol kSide("side");
inline const Symbol kDevice("device");
inline const Symbol kKind("kind");
inline const Symbol kPass("pass");
inline const Symbol kClass("class");
inline const Symbol kLayer("layer");
inline const Symbol kName("name");
inline const Symbol kThread("thread");
inline const Symbol kMetric("metric");
inline const Symbol kUnit("unit");
/// Its value lists further keys, with blanks between them, that the metric is never summed across.
inline const Symbol kApart("apart");

/// A sum across any of these would mislead, so aggregation always keeps them.
inline const std::array kPartitions = {kSource, kParser, kRank, kRun, kPhase, kSide, kDevice};
inline bool IsPartition(Symbol name) { return Contains(kPartitions, name); }
}  // namespace key

/// Whether a series whose key::kApart is `apart` must keep its label `name` for that.
inline bool KeepsApart(Symbol apart, Symbol name) {
  return apart && (name == key::kApart || Contains(Split(apart.text(), " "), name.text()));
}

inline bool IsEvaluation(Symbol phase) { return phase.text() == "val" || phase.text() == "test"; }

namespace label {
/// The `name` and `layer`, and the `kind`, of what a table's rows lack of its stated total.
inline const Symbol kNotListed("(not listed)");
inline const Symbol kUnlisted("unlisted");
}  // namespace label

namespace metric {
inline const Symbol kLayerTime("layer_time");
inline const Symbol kStepTime("step_time");
inline const Symbol kDataTime("data_time");
inline const Symbol kEpochTime("epoch_time");
inline const std::array kOfTraining = {kStepTime, kDataTime, kEpochTime, Symbol("throughput"),
                                       Symbol("token_throughput")};
}  // namespace metric

namespace dimension {
inline const Symbol kTime("s");
inline const Symbol kCount("count");
inline const Symbol kFraction("fraction");
}  // namespace dimension

}  // namespace batchtime
