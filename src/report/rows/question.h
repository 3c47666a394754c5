#pragma once

#include <vector>

#include "aggregate/summary.h"
#include "query/query.h"

namespace batchtime {

/// One view of the samples of some parsers.
struct Question {
  View view;
  std::vector<const Schema*> schemas;
};

/// Throws Error for a metric, key or section that none of the summary's parsers has.
void CheckQuery(const Summary& summary, const Query& query);

/// A question for each section of each parser, or else one for all parsers together.
std::vector<Question> QuestionsFor(const Summary& summary, const Query& query);

/// The view's metrics or, if it names none, all that there are.
std::vector<Symbol> MetricsOf(const Summary& summary, const Question& question);

std::vector<Symbol> PartitionKeys(const Schema& schema, Symbol metric,
                                  const std::vector<Symbol>& path_keys);

struct KeyLayout {
  std::vector<Symbol> keys;      ///< In the order of the columns.
  std::vector<Symbol> grouped;   ///< Those that all metrics are grouped by, partitions aside.
  std::vector<Symbol> optional;  ///< Those that get no column unless a row has a value for them.
  bool epoch_follows_batch = false;
};

KeyLayout LayOutKeys(const Summary& summary, const Query& query, const Question& question,
                     const std::vector<Symbol>& metrics);

}  // namespace batchtime
