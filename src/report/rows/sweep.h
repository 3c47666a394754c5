#pragma once

#include <optional>
#include <vector>

#include "aggregate/summary.h"
#include "report/rows/question.h"
#include "report/rows/rows.h"

// A sweep is a view grouped by a number that was varied, such as threads or batch size.
namespace batchtime {

struct Sweep {
  Symbol key;
  bool is_setting = false;  ///< Each run has one value of the key, so a total over it is no total.
  std::vector<Symbol> repeats = {};  ///< The keys that only tell repeated measurements apart.
};

/// The last of the view's keys that is numeric and not standard. Throws Error if there is none and
/// the view asks for speed-up or efficiency.
std::optional<Sweep> FindSweep(const Summary& summary, const Question& question,
                               const std::vector<Symbol>& path_keys);

/// Fills in speed-up and efficiency, against the row with the lowest value of `key`.
void AddScaling(RowSet& set, Symbol key);

}  // namespace batchtime
