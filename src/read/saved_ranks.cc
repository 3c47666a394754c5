#include "read/saved_ranks.h"

#include <algorithm>

#include "aggregate/aggregator.h"
#include "sample/vocabulary.h"
#include "trace/analyse/stragglers.h"

namespace batchtime {
namespace {

void ForgetComparison(Summary& summary) {
  // A summary in the first format has such figures, and nothing to make them again from.
  HashSet<Labels> compared;
  for (const trace::RankCollectives& rank : summary.collectives) compared.insert(rank.labels);
  const auto stale = [&](Symbol metric, const Labels& labels) {
    return trace::IsFromRankComparison(metric) &&
           compared.contains(labels.WithKeys(
               [](Symbol name) { return name != key::kBatch && name != key::kDevice; }));
  };
  std::erase_if(summary.groups, [&](const Summary::Group& group) {
    return stale(summary.cells[group.cell].metric, summary.scopes[group.scope].labels);
  });
  std::erase_if(summary.timelines,
                [&](const Summary::Timeline& line) { return stale(line.metric, line.labels); });
  for (Summary::Scope& scope : summary.scopes) {
    std::erase_if(scope.tallies,
                  [&](const Summary::Tally& tally) { return stale(tally.metric, scope.labels); });
  }
}

}  // namespace

void CompareSavedRanks(Summary& summary, const Query& query, Retention least) {
  if (summary.collectives.empty()) return;
  const auto parser =
      std::ranges::find(summary.parsers, summary.collectives.front().labels.Get(key::kParser),
                        [](const Summary::UsedParser& used) { return used.schema->parser; });
  if (parser == summary.parsers.end()) return;
  ForgetComparison(summary);
  const Needs needs = query.NeedsOf(*parser->schema);
  SeriesPool pool;
  Aggregator aggregator(
      query, least, [&](Symbol /*name*/) { return *parser; }, 1);
  trace::CompareRanks(summary.collectives, {*parser->schema, needs, pool, aggregator},
                      summary.diagnostics);
  summary.Absorb(std::move(aggregator.summary()));
}

}  // namespace batchtime
