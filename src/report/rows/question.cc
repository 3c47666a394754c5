#include "report/rows/question.h"

#include <algorithm>
#include <set>

#include "base/spelling.h"
#include "batchtime/error.h"
#include "parser/schema_builder.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

/// Sorted, since the order in which threads came upon them is chance.
std::set<Symbol> KeysIn(const Summary& summary, const std::vector<const Schema*>& schemas) {
  const auto asked = [&](Symbol parser) {
    return std::ranges::count(schemas, parser, &Schema::parser) > 0;
  };
  HashSet<Symbol> keys;
  const auto add = [&](const Labels& labels) {
    for (const auto& [name, value] : labels) keys.insert(name);
  };
  for (const Summary::Cell& cell : summary.cells) {
    if (asked(cell.parser)) add(cell.labels);
  }
  for (const Summary::Scope& scope : summary.scopes) {
    if (asked(scope.labels.Get(key::kParser))) add(scope.labels);
  }
  return {keys.begin(), keys.end()};
}

}  // namespace

void CheckQuery(const Summary& summary, const Query& query) {
  std::vector<const Schema*> schemas = summary.Schemas();
  std::vector<std::string> sections;
  for (const Schema* schema : schemas) {
    for (const View& section : schema->sections) AddUnique(sections, section.name);
  }
  for (const std::string& name : query.sections) {
    if (!Contains(sections, name)) throw Error(UnknownName("section", name, sections));
  }
  // Where the input names the metrics and keys, those that it offered are the valid ones.
  std::vector<Schema> closed;
  closed.reserve(schemas.size() + 1);
  for (const Schema*& schema : schemas) {
    schema = &closed.emplace_back(*schema);
    closed.back().open = false;
  }
  Schema& found = closed.emplace_back();
  found.keys = query.extra_keys;
  AddAllUnique(found.keys, summary.seen_values.keys);
  // A setting that was swept is in no schema, and labels whole files.
  std::vector<Symbol> grouped = query.view.by;
  if (query.view.pivot) grouped.push_back(query.view.pivot);
  for (const Symbol name : grouped) {
    const auto has_it = [&](const Summary::Scope& scope) {
      return static_cast<bool>(scope.labels.Get(name));
    };
    if (std::ranges::any_of(summary.scopes, has_it)) AddUnique(found.keys, name);
  }
  for (const Symbol metric : summary.seen_values.metrics) found.metrics.push_back({metric, {}});
  // Any training log might have these, so their absence is no mistake in the request.
  for (const Symbol asked : query.view.metrics) {
    if (Contains(metric::kOfTraining, asked)) found.metrics.push_back({asked, {}});
  }
  schemas.push_back(&found);

  View named = query.view;
  named.where.insert(named.where.end(), query.selection.where.begin(), query.selection.where.end());
  // Folding does nothing where a key is absent, so that one script serves all formats.
  std::erase_if(named.across, [](const Fold& fold) {
    return fold.key == key::kName || fold.key == key::kThread;
  });
  CheckNames(named, schemas);
}

std::vector<Question> QuestionsFor(const Summary& summary, const Query& query) {
  std::vector<Question> questions;
  for (const Schema* schema : summary.Schemas()) {
    for (View& view : query.ViewsFor(*schema)) {
      if (query.uses_sections() || questions.empty()) {
        questions.push_back({std::move(view), {schema}});
      } else {
        questions.front().view.metrics = query.view.metrics;
        questions.front().schemas.push_back(schema);
      }
    }
  }
  return questions;
}

std::vector<Symbol> MetricsOf(const Summary& summary, const Question& question) {
  std::vector<Symbol> metrics;
  AddAllUnique(metrics, question.view.metrics);
  if (!metrics.empty()) return metrics;
  HashSet<Symbol> listed;
  const auto list = [&](Symbol name) {
    if (listed.insert(name).second) metrics.push_back(name);
  };
  for (const Schema* schema : question.schemas) {
    for (const Metric& metric : schema->metrics) {
      if (!metric.hidden) list(metric.name);
    }
    if (!schema->open) continue;
    HashSet<Symbol> measured;
    for (const Summary::Cell& cell : summary.cells) {
      if (cell.parser == schema->parser) measured.insert(cell.metric);
    }
    for (const Symbol name : std::set(measured.begin(), measured.end())) {
      if (schema->FindMetric(name) == nullptr) list(name);
    }
  }
  return metrics;
}

std::vector<Symbol> PartitionKeys(const Schema& schema, Symbol metric,
                                  const std::vector<Symbol>& path_keys) {
  std::vector<Symbol> keys = schema.PartitionOf(metric);
  AddAllUnique(keys, key::kPartitions);
  AddAllUnique(keys, path_keys);
  return keys;
}

KeyLayout LayOutKeys(const Summary& summary, const Query& query, const Question& question,
                     const std::vector<Symbol>& metrics) {
  const View& view = question.view;
  const std::vector<const Schema*>& schemas = question.schemas;
  KeyLayout layout;
  for (const Symbol name : view.by) {
    if (name != kEveryKey) AddUnique(layout.grouped, name);
  }
  if (Contains(view.by, kEveryKey)) {
    for (const Symbol name : KeysIn(summary, schemas)) {
      if (!key::IsPartition(name) && name != key::kBatch) AddUnique(layout.grouped, name);
    }
  }
  if (view.pivot && view.pivot != key::kMetric) AddUnique(layout.grouped, view.pivot);
  const std::vector<Symbol> asked = layout.grouped;
  const bool keeps_epochs = query.selection.batches || Contains(asked, key::kBatch);
  layout.epoch_follows_batch =
      keeps_epochs && !query.selection.batches && !Contains(asked, key::kEpoch);
  if (keeps_epochs) AddUnique(layout.grouped, key::kEpoch);

  layout.keys = {key::kSource, key::kParser};
  AddAllUnique(layout.keys, query.extra_keys);
  AddAllUnique(layout.keys, std::array{key::kRank, key::kRun});
  if (Contains(layout.grouped, key::kEpoch)) AddUnique(layout.keys, key::kEpoch);
  AddAllUnique(layout.keys, std::array{key::kPhase, key::kSide, key::kDevice});
  for (const Schema* schema : schemas) {
    for (const Symbol metric : metrics) AddAllUnique(layout.keys, schema->PartitionOf(metric));
  }
  AddAllUnique(layout.keys, layout.grouped);

  // Columns follow from the options and the parsers, not from the values.
  for (const Symbol name : layout.keys) {
    const bool always = name == key::kRank || name == key::kRun || Contains(asked, name) ||
                        Contains(query.extra_keys, name) ||
                        (name == key::kSource && query.extra_keys.empty());
    const bool declared = std::ranges::any_of(
        schemas, [&](const Schema* schema) { return Contains(schema->UsualKeys(), name); });
    if (!always && !declared && (name != key::kParser || summary.Formats().size() <= 1))
      layout.optional.push_back(name);
  }
  return layout;
}

}  // namespace batchtime
