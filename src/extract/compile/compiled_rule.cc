#include "extract/compile/compiled_rule.h"

#include <algorithm>

#include "sample/vocabulary.h"

namespace batchtime {
namespace {

bool HasField(const std::vector<Field>& fields, Symbol name) {
  return std::ranges::count(fields, name, &Field::name) > 0;
}

/// All of a rule's metrics are read where the input names them, and where they are means, which
/// are cut into pieces together.
bool ReadsMetric(const Needs& needs, const Rule& rule, Symbol metric) {
  return needs.Wants(metric) || rule.mean || HasField(rule.Fields(), key::kMetric);
}

void AddLiveNames(const Needs& needs, const Rule& rule, std::vector<Symbol>& live) {
  Rule wanted = rule;
  std::erase_if(wanted.samples, [&](const ComputedSample& sample) {
    return !ReadsMetric(needs, rule, sample.metric);
  });
  std::erase_if(wanted.set, [&](const auto& assignment) {
    return Field::IsLocal(assignment.first) && !Contains(live, assignment.first);
  });
  for (const Expression* expression : wanted.Expressions()) AddAllUnique(live, expression->names());
  if (rule.per) AddUnique(live, rule.per);
}

class ActionBuilder {
 public:
  explicit ActionBuilder(Action& action)
      : action_(action), rule_(*action.rule), owner_(*action.owner), parser_(*owner_.parser) {}

  void Build() {
    if (!owner_.follows_marker || rule_.scope < ScopeAction::kOpenBatch)
      action_.scope = rule_.scope;
    if (!owner_.follows_marker) action_.closes_after = Bind(rule_.closes_after);
    action_.reads_unit = HasField(action_.fields, key::kUnit) || rule_.labels.Get(key::kUnit) ||
                         std::ranges::count(parser_.classifiers, key::kUnit, &Classifier::to) > 0;
    action_.when = Bind(rule_.when);
    action_.digests = rule_.once || rule_.mean;
    if (rule_.mean) action_.first_batch = Bind(rule_.mean->first);
    for (std::size_t i = 0; i < action_.fields.size(); ++i) AddField(i);
    for (const ComputedSample& sample : rule_.samples) AddSample(sample);
    for (const auto& [name, value] : rule_.set) {
      if (!Field::IsLocal(name)) {
        action_.assignments.push_back({name, 0, Bind(value), std::nullopt});
      } else if (Contains(owner_.live_names, name)) {
        action_.assignments.push_back({{}, *VariableIndex(name), Bind(value), value.Constant()});
      }
    }
    for (const auto& [condition, message] : rule_.warnings)
      action_.warnings.push_back(Bind(condition));
    action_.plain = IsPlain();
    const auto computed = [](const Emission& output) { return output.value.has_value(); };
    const auto varies = [](const Assignment& assignment) { return !assignment.constant; };
    action_.computes = std::ranges::any_of(action_.outputs, computed) ||
                       std::ranges::any_of(action_.assignments, varies);
    action_.reads_labels |= !action_.plain;
  }

 private:
  bool IsPlain() const {
    const auto counted = [](const Emission& output) {
      return output.count || output.batches || output.estimated;
    };
    const auto by_phase = [](const Expectation& expected) {
      return static_cast<bool>(expected.phase);
    };
    return action_.measures && !action_.when && !action_.digests && !action_.reads_unit &&
           !rule_.per && action_.warnings.empty() &&
           (action_.scope == ScopeAction::kNone || action_.scope == ScopeAction::kContinueBatch) &&
           std::ranges::none_of(action_.outputs, counted) &&
           std::ranges::count(action_.assignments, Symbol(), &Assignment::label) ==
               std::ssize(action_.assignments) &&
           std::ranges::none_of(parser_.expectations, by_phase);
  }

  std::optional<std::size_t> VariableIndex(Symbol name) const {
    const auto found = std::ranges::find(parser_.variables, name);
    if (found == parser_.variables.end()) return std::nullopt;
    return found - parser_.variables.begin();
  }

  Operand Resolve(Symbol name) {
    const auto field = std::ranges::find(action_.fields, name, &Field::name);
    if (field != action_.fields.end() && field->is_numeric()) {
      return {Operand::From::kNumber, AddUnique(action_.numbers, field - action_.fields.begin()),
              name};
    }
    if (field != action_.fields.end() || rule_.labels.Get(name) ||
        std::ranges::count(parser_.classifiers, name, &Classifier::to) > 0) {
      action_.reads_labels = true;
      return {Operand::From::kLabel, 0, name};
    }
    if (HasField(rule_.Fields(), name)) return {};  // A column that this table lacks.
    if (const auto variable = VariableIndex(name))
      return {Operand::From::kVariable, *variable, name};
    return {Operand::From::kScope, 0, name};
  }

  BoundExpression Bind(const Expression& expression) {
    BoundExpression bound{&expression, {}};
    for (const Symbol name : expression.names()) bound.operands.push_back(Resolve(name));
    return bound;
  }
  std::optional<BoundExpression> Bind(const std::optional<Expression>& expression) {
    return expression ? std::optional(Bind(*expression)) : std::nullopt;
  }

  /// Null if the metric is not wanted.
  Emission* AddEmission(Symbol metric, Symbol dimension) {
    action_.measures = true;
    for (std::size_t i = 0; i < parser_.expectations.size(); ++i) {
      if (parser_.expectations[i].metric == metric) action_.meets |= std::uint64_t{1} << i;
    }
    if (!ReadsMetric(owner_.needs, rule_, metric)) return nullptr;
    Emission& output = action_.outputs.emplace_back(Emission{metric, dimension});
    if (rule_.mean) {
      const auto listed = std::ranges::find(rule_.mean->of, metric);
      output.is_mean = rule_.mean->of.empty() || listed != rule_.mean->of.end();
      if (output.is_mean && !rule_.mean->last.empty()) {
        const Operand last = Resolve(rule_.mean->last[listed - rule_.mean->of.begin()]);
        if (last.from == Operand::From::kNumber) output.last = last.index;
      }
    }
    return &output;
  }

  void AddField(std::size_t index) {
    const Field& field = action_.fields[index];
    if (field.name == key::kBatch) {
      if (!owner_.follows_marker) action_.batch = AddUnique(action_.numbers, index);
    } else if (field.is_metric()) {
      if (Emission* output = AddEmission(field.name, Symbol(field.unit.dimension))) {
        output->number = AddUnique(action_.numbers, index);
      }
    } else if (!field.is_numeric() &&
               (rule_.mean || field.type == FieldType::kPairs || owner_.needs.Reads(field.name) ||
                Contains(owner_.live_names, field.name))) {
      action_.texts.push_back(index);
    }
  }

  void AddSample(const ComputedSample& sample) {
    Emission* output =
        AddEmission(sample.metric, parser_.schema->FindMetric(sample.metric)->dimension);
    if (output == nullptr) return;
    output->value = Bind(sample.value);
    output->when = Bind(sample.when);
    output->count = Bind(sample.count);
    output->batches = Bind(sample.batches);
    output->estimated = Bind(sample.estimated);
    output->labels = sample.labels;
    if (sample.value.is_name() && !sample.when &&
        output->value->operands[0].from == Operand::From::kNumber) {
      output->number = output->value->operands[0].index;
      output->value.reset();
    }
  }

  Action& action_;
  const Rule& rule_;
  const PlannedParser& owner_;
  const Parser& parser_;
};

}  // namespace

PlannedParser PlanParser(const Parser& parser, std::size_t index, Needs needs, bool has_marker) {
  std::vector<Symbol> live = {key::kEpoch, key::kMetric, key::kUnit};
  for (std::size_t known = 0; known != live.size();) {
    known = live.size();
    for (const Rule& rule : parser.rules) AddLiveNames(needs, rule, live);
    for (const Classifier& classifier : parser.classifiers) {
      const bool shown = !Field::IsLocal(classifier.to) && needs.Reads(classifier.to);
      if (shown || Contains(live, classifier.to))
        AddAllUnique(live, std::array{classifier.from, classifier.to});
    }
  }
  // A printed mean covers the log's own steps, whatever the marker says.
  const bool has_means =
      std::ranges::any_of(parser.rules, [](const Rule& rule) { return rule.mean.has_value(); });
  std::size_t scratch_size = 0;
  for (const Rule& rule : parser.rules) {
    for (const Expression* expression : rule.Expressions())
      scratch_size = std::max(scratch_size, expression->scratch_size());
  }
  return {&parser,
          index,
          std::move(needs),
          std::move(live),
          has_marker && !has_means && parser.signature.reads == Reads::kLines,
          scratch_size};
}

Action MakeAction(const PlannedParser& owner, const Rule& rule, std::vector<Field> fields,
                  Quoting quoting, DecimalMark mark) {
  const auto index = static_cast<std::size_t>(&rule - owner.parser->rules.data());
  Action action{&owner, &rule, index, std::move(fields), quoting, mark};
  ActionBuilder(action).Build();
  return action;
}

}  // namespace batchtime
