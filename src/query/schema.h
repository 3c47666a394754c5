#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pattern/expression.h"
#include "query/view.h"
#include "sample/symbol.h"

namespace batchtime {

/// Which way a metric moves when a run improves.
enum class Better : std::uint8_t { kLower, kHigher, kNeither };

struct Metric {
  Symbol name;
  Symbol dimension;
  std::optional<Expression> formula = {};  ///< Over the sums of measured metrics.
  std::vector<Symbol> partition = {};      ///< Further keys that it is never summed across.
  Better better = Better::kLower;
  bool additive = false;  ///< A derived metric whose values `--across KEY=sum` adds.
  bool sampled = false;   ///< Printed for some batches only, so per_batch counts those.
  bool hidden = false;    ///< Shown only when named.
  bool is_rate = false;   ///< Measured, and never summed. A report sets it, from the unit and name.
};

/// What reports need to know of a parser. A saved summary carries it.
struct Schema {
  Symbol parser;
  std::vector<Symbol> keys;
  std::vector<Symbol> optional;   ///< Keys that get a column only where the input has them.
  std::vector<Symbol> partition;  ///< For all of its metrics.
  std::vector<Metric> metrics;
  std::vector<View> sections;
  bool open = false;            ///< The input names further metrics and keys.
  bool compares_means = false;  ///< Without batches, a diff takes the mean and not the sum.
  /// It is no format, but a view of any log. It answers only through its sections and to the names
  /// of its metrics.
  bool aside = false;

  /// The keys that get a column whatever the input has.
  std::vector<Symbol> UsualKeys() const;
  const Metric* FindMetric(Symbol name) const;
  /// The measured metrics that `name` is made of: itself unless it is derived.
  std::vector<Symbol> InputsOf(Symbol name) const;
  /// The partition keys of a metric beyond the standard ones.
  std::vector<Symbol> PartitionOf(Symbol name) const;
};

}  // namespace batchtime
