// Figures and names as people read them, in a sentence or a table.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "aggregate/track.h"
#include "number/unit.h"
#include "sample/labels.h"

namespace batchtime {

/// From nanoseconds to hours.
Unit UnitOfDuration(double seconds);
/// Three significant digits in a readable unit: "12.3 ms", "2.74 h".
std::string SayDuration(double seconds);
/// With one decimal, as tables have it: "37.5%".
std::string SayPercent(double fraction);
/// The same, rounded exactly as a table rounds it. `whole` is not zero.
std::string SayShare(const Decimal& part, const Decimal& whole);
/// "1 batch", "2 batches"
std::string SayCount(std::int64_t count, std::string_view one, std::string_view many);
/// "batch 7", or "batch 7 of epoch 2"
std::string SayBatch(const BatchId& batch_id);
/// "layer time" for layer_time.
std::string SayMetric(Symbol metric);
/// A name from the input, cut short if it is long.
std::string SayName(Symbol name);

/// A label's value, spelled out if it is one of our abbreviations: "weight gradient" for pass upd.
std::string SayValue(std::string_view key, Symbol value);
/// "rank 1", "on the CPU"
std::string SayLabel(std::string_view key, Symbol value);
/// "rank 1, phase train"
std::string SayLabels(const Labels& labels);
/// " (rank 1, `remark`)", or nothing if both are empty.
std::string SayWhere(const Labels& labels, std::string_view remark = "");

/// The folder that all of several paths are in, with its last slash; empty for fewer than two.
std::string CommonFolder(std::span<const Symbol> paths);
/// With that folder taken off the `source`.
Labels WithoutFolder(Labels labels, std::string_view folder);

/// Quoted, if a shell would not take it as one word.
std::string ShellWord(std::string_view text);

}  // namespace batchtime
