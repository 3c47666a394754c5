#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "aggregate/summary.h"
#include "report/rows/rows.h"

namespace batchtime {

/// One of the two runs that `diff` compares.
struct Side {
  const Summary& summary;
  std::string folder;  ///< Empty unless the user named one; its files then pair by relative path.
};

/// One metric of one group, before and after.
struct Change {
  enum class Verdict : std::uint8_t { kSame, kSignificant, kNoise, kTooFew, kAdded, kRemoved };

  RowKey key;
  Metric metric;
  Symbol stat;
  Figure before;
  Figure after;
  Figure count_before;
  Figure count_after;
  std::optional<double> p;
  Verdict verdict = Verdict::kTooFew;
  bool estimated = false;

  Decimal difference() const { return after.value_or(Decimal()) - before.value_or(Decimal()); }
  Figure percent() const;
  bool is_worse() const;
};

struct Comparison {
  View view;
  std::vector<Symbol> keys;
  std::vector<Change> changes;  ///< By metric, the largest difference first.
};

/// A comparison for each table of the query and, for a parser's own sections, one of the totals.
std::vector<Comparison> Compare(const Side& base, const Side& next, const Query& query);

}  // namespace batchtime
