#include "aggregate/summary.h"

#include <fmt/format.h>

#include <algorithm>

#include "batchtime/error.h"
#include "sample/series_pool.h"

namespace batchtime {
namespace {

/// Frees the source as it goes, so that merging does not double the memory.
template <typename Item, typename Adjust>
void MoveAll(std::deque<Item>& from, std::deque<Item>& to, const Adjust& adjust) {
  for (; !from.empty(); from.pop_front()) adjust(to.emplace_back(std::move(from.front())));
}

}  // namespace

void Summary::Tally::CountEach(std::int64_t before, Streak streak) {
  const std::int64_t last = before + streak.length * streak.stride;
  std::int64_t ordinal = before + streak.stride;
  for (; ordinal < last && ordinal <= highest; ordinal += streak.stride) Count(ordinal, 1);
  if (ordinal < last) {  // From here on, each is new.
    batches += (last - ordinal) / streak.stride;
    highest = last - streak.stride;
  }
  Count(last, 1);
}

void Summary::Tally::CountEach(std::span<const Track::Step> steps) {
  const auto leaves_gap = [](const Track::Step& step, const Track::Step& next) {
    return next.ordinal - next.span != step.ordinal;
  };
  for (auto step = steps.begin(); step != steps.end(); ++step) {
    Count(step->ordinal, step->span);
    if (step->ordinal != highest) continue;
    // Those that follow without a gap count as one.
    step = std::min(std::adjacent_find(step, steps.end(), leaves_gap), steps.end() - 1);
    if (step->ordinal > highest) Count(step->ordinal, step->ordinal - highest);
  }
}

std::size_t Summary::Scope::TallyIndex(Symbol metric) {
  const auto index = static_cast<std::size_t>(std::ranges::find(tallies, metric, &Tally::metric) -
                                              tallies.begin());
  if (index == tallies.size()) tallies.push_back({metric});
  return index;
}

std::int64_t Summary::Scope::BatchesOf(Symbol metric) const {
  const auto found = std::ranges::find(tallies, metric, &Tally::metric);
  return found == tallies.end() ? 0 : found->batches;
}

void Summary::AddParser(const UsedParser& parser) {
  const auto name = [](const UsedParser& used) { return used.schema->parser; };
  const auto place = std::ranges::lower_bound(parsers, name(parser), {}, name);
  if (place == parsers.end() || name(*place) != name(parser)) {
    parsers.insert(place, parser);
  } else if (place->fingerprint != parser.fingerprint) {
    throw Error(fmt::format("made with another parser named '{}', or another version of it",
                            name(parser).str()));
  }
}

void Summary::AddPartition(const SeriesPool::Partition& partition) {
  for (UsedParser& used : parsers) {
    if (used.schema->parser != partition.parser) continue;
    Schema schema = *used.schema;
    if (schema.FindMetric(partition.metric) == nullptr)
      schema.metrics.push_back({partition.metric, {}});
    AddUnique(std::ranges::find(schema.metrics, partition.metric, &Metric::name)->partition,
              partition.key);
    used.schema = std::make_shared<const Schema>(std::move(schema));
  }
}

void Summary::Absorb(Summary other) {
  for (const UsedParser& parser : other.parsers) AddParser(parser);
  sources.insert(sources.end(), other.sources.begin(), other.sources.end());
  std::ranges::move(other.collectives, std::back_inserter(collectives));
  how_read.merge(other.how_read);
  diagnostics.AddAll(other.diagnostics);
  seen_values.Merge(other.seen_values);
  if (scopes.empty() && cells.empty() && timelines.empty()) {
    scopes = std::move(other.scopes);
    cells = std::move(other.cells);
    groups = std::move(other.groups);
    timelines = std::move(other.timelines);
    return;
  }
  CheckGroupLimit(groups.size() + other.groups.size());
  const auto first_scope = static_cast<std::uint32_t>(scopes.size());
  const auto first_cell = static_cast<std::uint32_t>(cells.size());
  const auto as_is = [](const auto& /*item*/) {};
  MoveAll(other.scopes, scopes, as_is);
  MoveAll(other.cells, cells, as_is);
  MoveAll(other.timelines, timelines, as_is);
  MoveAll(other.groups, groups, [&](Group& group) {
    group.scope += first_scope;
    group.cell += first_cell;
  });
}

std::vector<const Schema*> Summary::Formats() const {
  std::vector<const Schema*> formats = Schemas();
  std::erase_if(formats, [](const Schema* schema) { return schema->aside; });
  return formats;
}

std::vector<const Schema*> Summary::Schemas() const {
  std::vector<const Schema*> schemas;
  schemas.reserve(parsers.size());
  for (const UsedParser& parser : parsers) schemas.push_back(parser.schema.get());
  return schemas;
}

}  // namespace batchtime
