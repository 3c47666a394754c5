#include "parser/schema_builder.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/spelling.h"
#include "batchtime/error.h"
#include "query/rates.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

class SchemaBuilder {
 public:
  SchemaBuilder(Parser& parser, const std::vector<Metric>& declared, Schema& schema)
      : parser_(parser), declared_(declared), schema_(schema) {}

  void Build() {
    for (const Rule& rule : parser_.rules) Describe(rule);
    for (const Classifier& classifier : parser_.classifiers) {
      if (Contains(read_labels_, classifier.from)) AddKey(classifier.to);
    }
    for (const Rule& rule : parser_.rules) CheckExpressions(rule);
    for (const Metric& metric : declared_) {
      const bool computable =
          metric.formula && std::ranges::all_of(metric.formula->names(), [&](Symbol input) {
            const Metric* known = schema_.FindMetric(input);
            return known != nullptr && !known->formula;
          });
      if ((computable || schema_.open) && schema_.FindMetric(metric.name) == nullptr)
        schema_.metrics.push_back(metric);
    }
  }

 private:
  void AddKey(Symbol name) {
    AddUnique(read_labels_, name);
    if (!Field::IsLocal(name) && name != key::kMetric && name != key::kUnit) {
      AddUnique(schema_.keys, name);
    }
  }

  /// Without `dimension`, the metric's unit must have been declared or read elsewhere.
  void AddMetric(const Rule& rule, Symbol name, std::optional<Symbol> dimension) {
    const auto declared = std::ranges::find(declared_, name, &Metric::name);
    if (schema_.FindMetric(name) == nullptr) {
      if (declared == declared_.end() && !dimension) {
        throw Error(fmt::format("{}: key 'samples': give the unit of '{}' in [metric.{}]",
                                rule.origin, name.str(), name.str()));
      }
      Metric metric = declared != declared_.end() ? *declared : Metric{name, {}};
      if (declared == declared_.end()) metric.better = GuessBetter(name, *dimension);
      metric.dimension = dimension.value_or(metric.dimension);
      metric.formula.reset();
      schema_.metrics.push_back(std::move(metric));
    } else if (dimension && schema_.FindMetric(name)->dimension != *dimension) {
      throw Error(fmt::format("{}: '{}' is read in units that do not convert into each other",
                              rule.origin, name.str()));
    }
  }

  void Describe(const Rule& rule) {
    const std::vector<Field> fields = rule.Fields();
    const auto reads = [&](Symbol name) {
      return std::ranges::count(fields, name, &Field::name) > 0;
    };
    for (const Field& field : fields) {
      const bool named_by_input = field.name == kNamedByHeading ||
                                  field.type == FieldType::kPairs ||
                                  (field.is_metric() && reads(key::kMetric));
      if (named_by_input) {
        schema_.open = true;
      } else if (!field.is_metric()) {
        AddKey(field.name);
      } else if (reads(key::kUnit) && field.unit.dimension.empty()) {
        AddMetric(rule, field.name, std::nullopt);
      } else {
        AddMetric(rule, field.name, Symbol(field.unit.dimension));
      }
    }
    if (rule.scope >= ScopeAction::kOpenBatch) AddKey(key::kBatch);
    if (rule.scope == ScopeAction::kOpenEpoch || parser_.restart == Restart::kEpoch)
      AddKey(key::kEpoch);
    for (const auto& [name, value] : rule.labels) AddKey(name);
    schema_.open |= reads(key::kMetric) && !rule.samples.empty();
    for (const ComputedSample& sample : rule.samples) {
      AddMetric(rule, sample.metric, std::nullopt);
      for (const auto& [name, value] : sample.labels) AddKey(name);
      if (sample.is_total) AddUnique(parser_.totals, {sample.metric, sample.labels});
    }
    if (rule.table) {
      for (const TableSum& sum : rule.table->sums) AddUnique(parser_.variables, sum.name);
    }
    for (const auto& [name, value] : rule.set) {
      Field::IsLocal(name) ? void(AddUnique(parser_.variables, name)) : AddKey(name);
    }
  }

  void CheckExpressions(const Rule& rule) const {
    std::vector<Symbol> known = parser_.variables;
    AddAllUnique(known, schema_.keys);
    for (const Field& field : rule.Fields()) AddUnique(known, field.name);
    for (const Classifier& classifier : parser_.classifiers) AddUnique(known, classifier.to);
    const auto check = [&](Symbol name, std::string_view where) {
      if (Contains(known, name)) return;
      throw Error(fmt::format("{}: in {}: {}", rule.origin, where,
                              UnknownName("name", name.str(), ToStrings(known))));
    };
    for (const Expression* expression : rule.Expressions()) {
      for (const Symbol name : expression->names()) check(name, "\"" + expression->source() + "\"");
    }
    for (const Symbol name : rule.per) check(name, "'per'");
    for (const TableSum& sum : rule.table ? rule.table->sums : std::vector<TableSum>()) {
      if (sum.per) check(sum.per, "'sums'");
    }
    if (!rule.mean) return;
    for (const ComputedSample& sample : rule.samples) known.push_back(sample.metric);
    for (const Symbol name : rule.mean->of) check(name, "'mean'");
    for (const Symbol name : rule.mean->last) check(name, "'mean'");
  }

  Parser& parser_;
  const std::vector<Metric>& declared_;
  Schema& schema_;
  std::vector<Symbol> read_labels_;
};

}  // namespace

void DescribeRules(Parser& parser, const std::vector<Metric>& declared, Schema& schema) {
  SchemaBuilder(parser, declared, schema).Build();
}

void CheckNames(const View& view, const std::vector<const Schema*>& schemas) {
  std::vector<Symbol> metrics;
  HashSet<Symbol> listed;  // A table may name very many.
  std::vector<Symbol> keys;
  for (const Schema* schema : schemas) {
    if (schema->open) return;
    for (const Metric& metric : schema->metrics) {
      if (listed.insert(metric.name).second) metrics.push_back(metric.name);
    }
    AddAllUnique(keys, schema->keys);
  }
  AddAllUnique(keys, key::kPartitions);
  AddAllUnique(keys, std::array{key::kEpoch, key::kBatch});

  for (const Symbol name : view.metrics) {
    if (!Contains(metrics, name))
      throw Error(UnknownName("metric", name.str(), ToStrings(metrics)));
  }
  std::vector<Symbol> named = view.by;
  for (const Filter& filter : view.where) named.push_back(filter.key);
  for (const Fold& fold : view.across) named.push_back(fold.key);
  if (view.pivot && view.pivot != key::kMetric) named.push_back(view.pivot);
  for (const Symbol name : named) {
    if (name != kEveryKey && !Contains(keys, name))
      throw Error(UnknownName("key", name.str(), ToStrings(keys)));
  }
}

}  // namespace batchtime
