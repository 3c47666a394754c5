#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "aggregate/summary.h"
#include "query/query.h"

// What a query needs of each parser's samples.

namespace batchtime {

struct AggregationPlan {
  Summary::UsedParser parser;
  Needs needs;
  Retention keep;
  bool by_batch = false;
  bool may_have_rates = false;
  bool by_epoch = false;
  /// The keys that tell one run's batches from another's, beyond the standard partitions.
  std::vector<Symbol> further_partitions = {};

  bool IsPartition(Symbol name) const;
  bool has_group_tracks() const { return keep.tracks && !by_batch; }
};

/// Works a plan out when a parser's first sample arrives. Thread-safe.
class AggregationPlans {
 public:
  using ParserNamed = std::function<Summary::UsedParser(Symbol)>;

  /// `least` is kept beyond what the query's statistics need.
  AggregationPlans(const Query& query, Retention least, ParserNamed parser_named)
      : query_(query), least_(least), parser_named_(std::move(parser_named)) {}

  const AggregationPlan& Of(Symbol parser);
  const Selection& selection() const { return query_.selection; }

 private:
  const Query& query_;
  Retention least_;
  ParserNamed parser_named_;
  std::mutex mutex_;
  std::map<Symbol, AggregationPlan> plans_;
};

}  // namespace batchtime
