#include "aggregate/combine.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/blame.h"
#include "base/spelling.h"
#include "batchtime/error.h"
#include "parser/schema_file.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

std::optional<Shards> JoinShards(const std::vector<SavedSummary>& saved) {
  const auto first = std::ranges::find_if(
      saved, [](const SavedSummary& one) { return one.summary.shards.has_value(); });
  if (first == saved.end()) return std::nullopt;
  Shards all{first->summary.shards->count, first->summary.shards->listing, {}};
  for (const SavedSummary& one : saved) {
    const std::optional<Shards>& shards = one.summary.shards;
    if (!shards) continue;
    if (shards->count != all.count || shards->listing != all.listing) {
      throw Error(fmt::format("{} and {} are shards of different jobs: their {} differ",
                              first->file, one.file,
                              shards->count != all.count ? "numbers of shards" : "lists of files"));
    }
    for (const std::int64_t index : shards->present) {
      if (!all.present.insert(index).second) {
        throw Error(fmt::format("{}: shard {}/{} is a duplicate, and would count twice", one.file,
                                index, all.count));
      }
    }
  }
  return all;
}

void RequireAllShards(const Shards& shards) {
  std::vector<std::string> missing;
  for (std::int64_t index = 0; index < shards.count; ++index) {
    if (!shards.present.contains(index))
      missing.push_back(fmt::format("{}/{}", index, shards.count));
  }
  if (!missing.empty())
    throw Error(
        fmt::format("missing shards: {}. Run those again, then combine", ListNames(missing)));
}

/// Summaries of pipes all say "stdin", so each takes the name of its own file.
void RenameStandardInput(SavedSummary& saved) {
  const Symbol standard("stdin");
  const Symbol name(saved.file);
  const auto rename = [&](Labels& labels) {
    if (labels.Get(key::kSource) == standard) labels.Set(key::kSource, name);
  };
  std::ranges::replace(saved.summary.sources, standard, name);
  for (Summary::Scope& scope : saved.summary.scopes) rename(scope.labels);
  for (trace::RankCollectives& rank : saved.summary.collectives) {
    rename(rank.labels);
    if (rank.source == standard) rank.source = name;
  }
  for (Summary::Timeline& timeline : saved.summary.timelines) rename(timeline.labels);
}

/// The fingerprints of format 1 cannot be held against later ones. A later parser of the same name
/// is taken for the same, provided that it has all the metrics of the earlier, in their units.
void AdoptLaterParsers(SavedSummary& earlier, const SavedSummary& later) {
  constexpr Problem kUnchecked{"unchecked_parser", "Save it again from its logs to be sure."};
  for (Summary::UsedParser& ours : earlier.summary.parsers) {
    for (const Summary::UsedParser& theirs : later.summary.parsers) {
      const auto is_kept = [&](const Metric& metric) {
        const Metric* same = theirs.schema->FindMetric(metric.name);
        return same != nullptr && same->dimension == metric.dimension;
      };
      if (ours.schema->parser != theirs.schema->parser || ours.fingerprint == theirs.fingerprint ||
          !std::ranges::all_of(ours.schema->metrics, is_kept))
        continue;
      ours = theirs;
      earlier.summary.diagnostics.Add(
          kUnchecked, {Symbol(earlier.file)},
          fmt::format("a summary of format 1 cannot show that its parser '{}' is today's",
                      ours.schema->parser.str()));
    }
  }
}

/// Nothing if all are of format 1.
std::optional<ReadingOptions> JoinReadings(std::vector<SavedSummary>& saved) {
  std::optional<ReadingOptions> all;
  std::vector<const SavedSummary*> distinct;  // In their options or parsers.
  for (const SavedSummary& one : saved) {
    if (!one.reading) continue;
    const auto is_alike = [&](const SavedSummary* other) {
      other->reading->RequireLike(other->file, *one.reading, one.file);
      return other->reading == one.reading && other->summary.Schemas() == one.summary.Schemas();
    };
    if (std::ranges::any_of(distinct, is_alike)) continue;
    distinct.push_back(&one);
    (all ? *all : all.emplace()).Join(*one.reading);
  }
  for (SavedSummary& one : saved) {
    if (one.reading) continue;
    for (const SavedSummary* later : distinct) AdoptLaterParsers(one, *later);
  }
  return all;
}

bool AsksNothing(const Query& query) {
  return query.view.metrics.empty() && query.view.by.empty() && !query.view.pivot &&
         query.sections.empty();
}

/// Turns what the user selects beyond the saved selection into filters on the saved groups.
std::vector<Filter> FurtherFilters(const Selection& asked, const Selection& saved,
                                   const Summary& summary) {
  std::vector<Filter> filters = asked.where;
  std::erase_if(filters, [&](const Filter& filter) {
    return Contains(Spellings(saved.where), filter.spelling);
  });
  if (asked.skip > 0 && asked.skip != saved.skip) throw Error(fmt::format("--skip {}", asked.skip));
  if (asked.batches && asked.batches != saved.batches) {
    const auto of_means = [](const Summary::Group& group) { return group.aggregate.averaged; };
    if (std::ranges::any_of(summary.groups, of_means))
      throw Error("-b " + asked.batches->str() + " of printed means");
    if (asked.batches->ranges.size() > 1) throw Error("-b " + asked.batches->str());
    const BatchRange& range = asked.batches->ranges.front();
    filters.push_back(Filter::Parse(fmt::format("batch>={}", range.first)));
    filters.push_back(Filter::Parse(fmt::format("batch<={}", range.last)));
  }
  return filters;
}

void RequireKept(const Query& query, const Query& saved, const Schema& schema) {
  const Needs kept = saved.NeedsOf(schema);
  for (const Needs::Wanted& wanted : query.NeedsOf(schema).wanted) {
    if (wanted.metric && schema.FindMetric(wanted.metric) == nullptr && !schema.open) continue;
    if (!kept.Wants(wanted.metric))
      throw Error(wanted.metric ? "the metric " + wanted.metric.str() : "every metric");
    for (const Symbol name : wanted.keys) {
      const bool never_set = name == key::kEpoch && !Contains(schema.keys, name);
      if (!kept.Groups(wanted.metric, name) && !never_set)
        throw Error(fmt::format("{} by {}", wanted.metric.str(), name.str()));
    }
  }
  Retention had;
  Retention needed;
  for (const View& view : saved.ViewsFor(schema)) had.Include(view);
  for (const View& view : query.ViewsFor(schema)) needed.Include(view);
  if (needed.values && !had.values) throw Error("percentiles or the median");
  if (needed.spread && !had.spread) throw Error("min, max or stddev");
}

}  // namespace

SavedSummary CombineSummaries(std::vector<SavedSummary> saved) {
  for (const SavedSummary& one : saved) {
    if (one.query_text != saved.front().query_text) {
      throw Error(
          fmt::format("{} and {} are summaries of different queries, and cannot be combined",
                      saved.front().file, one.file));
    }
  }
  if (const std::optional<Shards> shards = JoinShards(saved)) RequireAllShards(*shards);
  const auto pipes = std::ranges::count_if(saved, [](const SavedSummary& one) {
    return Contains(one.summary.sources, Symbol("stdin"));
  });
  SavedSummary all{saved.front().file, saved.front().query_text, {}, JoinReadings(saved)};
  HashMap<Symbol, const std::string*> files_by_source;
  for (SavedSummary& one : saved) {
    if (pipes > 1) RenameStandardInput(one);
    for (const Symbol source : one.summary.sources) {
      const auto [entry, added] = files_by_source.emplace(source, &one.file);
      if (added || entry->second == &one.file) continue;
      throw Error(fmt::format("{} and {} both hold {}, which would count twice", *entry->second,
                              one.file, source.str()));
    }
    WithCulprit(one.file + " cannot be combined with " + saved.front().file,
                [&] { all.summary.Absorb(std::move(one.summary)); });
  }
  return all;
}

Query QueryForSummary(const Query& asked, const Query& saved, const Summary& summary,
                      const std::string& file) {
  Query query = asked;
  View& view = query.view;
  if (AsksNothing(asked)) {
    view.by = saved.view.by;
    view.pivot = saved.view.pivot;
    query.sections = saved.sections;
    query.single_value |= saved.single_value;
    if (view.across.empty()) view.across = saved.view.across;
    if (view.top == 0) view.top = saved.view.top;
    if (!view.sort) view.sort = saved.view.sort;
  }
  if (view.metrics.empty() && asked.sections.empty()) view.metrics = saved.view.metrics;
  if (view.stats.empty()) view.stats = saved.view.stats;
  query.extra_keys = saved.extra_keys;
  query.selection = saved.selection;
  try {
    view.where = FurtherFilters(asked.selection, saved.selection, summary);
    if (asked.selection.batches) query.selection.batches = asked.selection.batches;
    for (const Schema* schema : summary.Schemas()) RequireKept(query, saved, *schema);
  } catch (const Error& lacking) {
    throw Error(
        fmt::format("{}: this summary does not hold {}; save one with the options that you need",
                    file, lacking.what()));
  }
  return query;
}

}  // namespace batchtime
