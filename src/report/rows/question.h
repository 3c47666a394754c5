#pragma once

#include <vector>

#include "aggregate/summary.h"
#include "query/query.h"

// Which tables a query asks for, and which metrics and keys each has.
namespace batchtime {

/// One view of the samples of some parsers.
struct Question {
  View view;
  std::vector<const Schema*> schemas;
  bool averages_repeats = true;  ///< Whether a sweep gets one row for each value.
};

/// The cell's own label wins over that of its scope.
inline Symbol LabelOf(const Summary& summary, const Summary::Group& group, Symbol name) {
  const Symbol own = summary.cells[group.cell].labels.Get(name);
  return own ? own : summary.scopes[group.scope].labels.Get(name);
}

/// Throws Error for a metric, key or section that none of the summary's parsers has.
void CheckQuery(const Summary& summary, const Query& query);

/// A question for each section of each parser, or else one for all parsers together.
std::vector<Question> QuestionsFor(const Summary& summary, const Query& query);

/// The view's metrics or, if it names none, all that there are.
std::vector<Symbol> MetricsOf(const Summary& summary, const Question& question);

/// The keys that the metric is never summed across.
std::vector<Symbol> PartitionKeys(const Schema& schema, Symbol metric,
                                  const std::vector<Symbol>& path_keys);

struct KeyLayout {
  std::vector<Symbol> keys;      ///< In the order of the columns.
  std::vector<Symbol> grouped;   ///< Those that all metrics are grouped by, partitions aside.
  std::vector<Symbol> optional;  ///< Those that get no column unless a row has a value for them.
  bool epoch_follows_batch = false;  ///< Then folding `batch` folds `epoch` too.
};

KeyLayout LayOutKeys(const Summary& summary, const Query& query, const Question& question,
                     const std::vector<Symbol>& metrics);

}  // namespace batchtime
