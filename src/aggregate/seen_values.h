#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>

#include "query/query.h"

namespace batchtime {

/// What the input offered, to tell a user whose selection matched nothing.
struct SeenValues {
  std::map<Symbol, std::set<Symbol>> values;  ///< For each key in `--where`, its lowest values.
  std::optional<BatchRange> batches;
  std::set<Symbol> metrics;  ///< Those that the input itself names, as a table's header does.
  std::set<Symbol> keys;

  /// `value` may be from a dictionary that is about to end.
  void Note(Symbol key, Symbol value);
  void NoteBatches(std::int64_t first, std::int64_t last);
  void Merge(const SeenValues& other);
};

}  // namespace batchtime
