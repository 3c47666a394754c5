#include "extract/compile/compiled_rule.h"

#include <algorithm>
#include <atomic>

#include "extract/compile/streak_plan.h"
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
  if (wanted.table) {
    std::erase_if(wanted.table->sums,
                  [&](const TableSum& sum) { return !Contains(live, sum.name); });
    for (const TableSum& sum : wanted.table->sums) {
      if (sum.per) AddUnique(live, sum.per);
    }
  }
  for (const Expression* expression : wanted.Expressions()) AddAllUnique(live, expression->names());
  AddAllUnique(live, rule.per);
}

class RuleCompiler {
 public:
  explicit RuleCompiler(CompiledRule& compiled)
      : compiled_(compiled),
        rule_(*compiled.rule),
        owner_(*compiled.owner),
        parser_(*owner_.parser) {}

  void Build() {
    if (!owner_.follows_marker || rule_.scope < ScopeAction::kOpenBatch)
      compiled_.scope = rule_.scope;
    if (!owner_.follows_marker) compiled_.closes_after = Bind(rule_.closes_after);
    compiled_.reads_unit = HasField(compiled_.fields, key::kUnit) || rule_.labels.Get(key::kUnit) ||
                           std::ranges::count(parser_.classifiers, key::kUnit, &Classifier::to) > 0;
    compiled_.when = Bind(rule_.when);
    compiled_.has_means = rule_.mean.has_value();
    compiled_.digests = rule_.once || rule_.mean;
    BindMeans();
    for (std::size_t i = 0; i < compiled_.fields.size(); ++i) AddField(i);
    for (const ComputedSample& sample : rule_.samples) AddSample(sample);
    for (const auto& [name, value] : rule_.set) {
      if (!Field::IsLocal(name)) {
        compiled_.assignments.push_back({name, 0, Bind(value)});
      } else if (Contains(owner_.live_names, name)) {
        compiled_.assignments.push_back({{}, *VariableIndex(name), Bind(value)});
      }
    }
    // The run comes last, so that a new one inherits the rest.
    std::stable_partition(compiled_.assignments.begin(), compiled_.assignments.end(),
                          [](const Assignment& one) { return one.label != key::kRun; });
    for (const auto& [condition, message] : rule_.warnings)
      compiled_.warnings.push_back(Bind(condition));
    if (!rule_.per.empty()) BindPer();
    if (rule_.table) AddTable(*rule_.table);
    for (RuleOutput& output : compiled_.outputs) TieToTotals(output);
    compiled_.has_consequences = !compiled_.assignments.empty() || compiled_.closes_after ||
                                 compiled_.scope == ScopeAction::kCloseBatch ||
                                 compiled_.scope == ScopeAction::kLeaveBatch;
    ChooseResets();
    ChooseDirectOutputs();
    ChooseLabelsToRead();
  }

 private:
  void BindMeans() {
    if (rule_.mean) {
      compiled_.first_batch = Bind(rule_.mean->first);
      compiled_.window = Bind(rule_.mean->size);
      compiled_.pauses = Bind(rule_.mean->pauses);
    }
    if (const auto& check = rule_.check)
      compiled_.check = {Bind(check->seconds), Bind(check->batches), Bind(check->within)};
  }

  void BindPer() {
    for (const Symbol name : rule_.per) compiled_.per.push_back(Resolve(name));
    for (std::size_t i = 0; i < parser_.variables.size(); ++i) {
      const auto keeps = [&](const Rule& rule) {
        return !rule.per.empty() && std::ranges::any_of(rule.set, [&](const auto& assignment) {
          return assignment.first == parser_.variables[i];
        });
      };
      if (std::ranges::none_of(parser_.rules, keeps)) compiled_.shared.push_back(i);
    }
  }

  void AddTable(const Table& table) {
    compiled_.holds_rows = rule_.once || !table.sums.empty() || !table.row_key.empty();
    // OpenTables opens the run, once for the whole table.
    if (rule_.once && compiled_.scope == ScopeAction::kOpenRun)
      compiled_.scope = ScopeAction::kNone;
    for (const TableSum& sum : table.sums) {
      if (!Contains(owner_.live_names, sum.name)) continue;
      compiled_.sums.push_back({*VariableIndex(sum.name), Bind(sum.value),
                                sum.per ? std::optional(Resolve(sum.per)) : std::nullopt});
    }
    // Which rows are repeats must not depend on what the query reads.
    for (const Field& field : compiled_.fields) {
      if (rule_.once && field.is_numeric()) Resolve(field.name);
    }
  }

  /// A sample counts towards each total of its metric whose labels are among its fixed ones.
  void TieToTotals(RuleOutput& output) {
    Labels fixed = rule_.labels;
    fixed.SetAll(output.labels);
    for (std::size_t i = 0; i < parser_.totals.size(); ++i) {
      const auto& [metric, labels] = parser_.totals[i];
      const auto is_fixed = [&](const auto& label) {
        return fixed.Get(label.first) == label.second;
      };
      if (metric == output.metric &&
          (output.is_total ? labels == output.labels : std::ranges::all_of(labels, is_fixed)))
        output.totals.push_back(i);
    }
    compiled_.meets_totals |= !output.totals.empty();
  }

  /// Whether records are told apart by all of their labels.
  bool ComparesLabels() const {
    return rule_.mean || (rule_.table && (rule_.once || !rule_.table->row_key.empty()));
  }

  /// A row has only the scopes that its own cells name.
  void ChooseResets() {
    const auto resets = [&](Symbol name) {
      if (!parser_.ordered) return compiled_.measures;
      return (rule_.table || rule_.each) && HasField(compiled_.fields, name);
    };
    for (std::size_t i = 0; i < kScopeKeys.size(); ++i)
      compiled_.resets |= resets(kScopeKeys[i]) ? 1U << i : 0;
    compiled_.resets_batch = resets(key::kBatch) && compiled_.scope < ScopeAction::kOpenBatch;
  }

  void ChooseDirectOutputs() {
    for (std::uint32_t i = 0; i < compiled_.outputs.size(); ++i) {
      const RuleOutput& output = compiled_.outputs[i];
      if (output.wanted && !output.is_mean && !output.clock && !output.epoch_sum)
        compiled_.direct_outputs.push_back(i);
    }
    const bool leaves_scopes_be =
        compiled_.scope == ScopeAction::kNone ||
        (compiled_.scope == ScopeAction::kContinueBatch && !compiled_.batch);
    compiled_.is_judged_singly =
        !leaves_scopes_be || !compiled_.per.empty() || compiled_.when || compiled_.digests;
    compiled_.spans_batches = compiled_.has_means || compiled_.has_clocks ||
                              compiled_.has_epoch_sums || compiled_.check ||
                              compiled_.covers_batches;
    compiled_.needs_order =
        compiled_.spans_batches || compiled_.meets_totals || !compiled_.warnings.empty();
  }

  void ChooseLabelsToRead() {
    std::vector<Symbol>& names = compiled_.names_read;
    AddAllUnique(names, kScopeKeys);
    AddAllUnique(names, std::array{key::kRank, key::kMetric, key::kUnit});
    for (const Field& field : compiled_.fields) {
      if (!field.is_numeric() && (ComparesLabels() || field.type == FieldType::kPairs))
        AddUnique(names, field.name);
    }
    std::for_each(parser_.classifiers.rbegin(), parser_.classifiers.rend(),
                  [&](const auto& classifier) {
                    if (Contains(names, classifier.to)) AddUnique(names, classifier.from);
                  });
    const auto others = std::stable_partition(
        compiled_.texts.begin(), compiled_.texts.end(),
        [&](std::size_t field) { return Contains(names, compiled_.fields[field].name); });
    compiled_.texts_read = static_cast<std::size_t>(others - compiled_.texts.begin());
  }

  /// They may hold `apart`, which makes any other label a wanted one.
  bool HasPairs() const {
    return std::ranges::count(compiled_.fields, FieldType::kPairs, &Field::type) > 0;
  }

  bool NamesMetric() const {
    return HasField(compiled_.fields, key::kMetric) || rule_.labels.Get(key::kMetric) ||
           std::ranges::count(parser_.classifiers, key::kMetric, &Classifier::to) > 0;
  }

  std::optional<std::size_t> VariableIndex(Symbol name) const {
    const auto found = std::ranges::find(parser_.variables, name);
    if (found == parser_.variables.end()) return std::nullopt;
    return found - parser_.variables.begin();
  }

  Operand Resolve(Symbol name) {
    const auto field = std::ranges::find(compiled_.fields, name, &Field::name);
    if (field != compiled_.fields.end() && field->is_numeric()) {
      return {Operand::From::kNumber,
              AddUnique(compiled_.numbers, field - compiled_.fields.begin()), name};
    }
    if (field != compiled_.fields.end() || rule_.labels.Get(name) ||
        std::ranges::count(parser_.classifiers, name, &Classifier::to) > 0) {
      return {Operand::From::kLabel, AddUnique(compiled_.names_read, name), name};
    }
    if (HasField(rule_.Fields(), name)) return {};  // A column that this table lacks.
    if (const auto variable = VariableIndex(name))
      return {Operand::From::kVariable, *variable, name};
    return {Operand::From::kScope, 0, name};
  }

  BoundExpression Bind(const Expression& expression) {
    BoundExpression bound{&expression, {}};
    for (const Symbol name : expression.names()) bound.operands.push_back(Resolve(name));
    bound.constant = expression.Constant();
    return bound;
  }
  std::optional<BoundExpression> Bind(const std::optional<Expression>& expression) {
    return expression ? std::optional(Bind(*expression)) : std::nullopt;
  }

  /// For an expression that is evaluated later, when the variables have moved on.
  std::optional<BoundExpression> BindCaptured(const std::optional<Expression>& expression) {
    return expression ? std::optional(BindCaptured(*expression)) : std::nullopt;
  }
  BoundExpression BindCaptured(const Expression& expression) {
    BoundExpression bound = Bind(expression);
    for (Operand& operand : bound.operands) {
      if (operand.from == Operand::From::kVariable)
        operand.index = AddUnique(compiled_.captured, operand.index);
    }
    return bound;
  }

  /// Null if the metric is not wanted.
  RuleOutput* AddEmission(Symbol metric, Symbol dimension) {
    compiled_.measures = true;
    for (std::size_t i = 0; i < parser_.expectations.size(); ++i) {
      if (parser_.expectations[i].metric == metric) compiled_.meets |= std::uint64_t{1} << i;
    }
    if (!ReadsMetric(owner_.needs, rule_, metric)) return nullptr;
    RuleOutput& output = compiled_.outputs.emplace_back(RuleOutput{metric, dimension});
    output.wanted = owner_.needs.Wants(metric) || NamesMetric();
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
    const Field& field = compiled_.fields[index];
    if (field.name == key::kBatch) {
      if (!owner_.follows_marker) compiled_.batch = AddUnique(compiled_.numbers, index);
    } else if (field.is_metric()) {
      if (RuleOutput* output = AddEmission(field.name, Symbol(field.unit.dimension))) {
        output->number = AddUnique(compiled_.numbers, index);
        output->takes_row_unit = field.takes_row_unit;
      }
    } else if (!field.is_numeric() &&
               (ComparesLabels() || HasPairs() || owner_.needs.Reads(field.name) ||
                Contains(owner_.live_names, field.name))) {
      compiled_.texts.push_back(index);
    }
  }

  void AddSample(const ComputedSample& sample) {
    RuleOutput* output =
        AddEmission(sample.metric, parser_.schema->FindMetric(sample.metric)->dimension);
    if (output == nullptr) return;
    output->value = BindCaptured(sample.value);
    output->when = BindCaptured(sample.when);
    output->count = BindCaptured(sample.count);
    output->batches = BindCaptured(sample.batches);
    output->estimated = BindCaptured(sample.estimated);
    output->labels = sample.labels;
    output->is_total = sample.is_total;
    output->wanted &= !sample.is_total;
    const std::optional<Expression>& events = sample.count ? sample.count : sample.batches;
    output->is_mean_times_count =
        events && std::ranges::find_first_of(sample.value.names(), events->names()) !=
                      sample.value.names().end();
    if (sample.clock) {
      const ClockSpec& clock = *sample.clock;
      output->clock = {&clock, BindCaptured(clock.counter),
                       BindCaptured(clock.total ? clock.total : clock.length),
                       BindCaptured(clock.pace), BindCaptured(clock.pauses)};
      output->is_mean = false;
      compiled_.has_clocks = true;
    }
    if (sample.sum) {
      output->epoch_sum = {&*sample.sum, BindCaptured(sample.sum->total),
                           BindCaptured(sample.sum->first)};
      output->is_mean = false;
      compiled_.has_epoch_sums = true;
    }
    if (sample.value.is_name() && !sample.when &&
        output->value->operands[0].from == Operand::From::kNumber) {
      output->number = output->value->operands[0].index;
      output->value.reset();
    }
    compiled_.covers_batches |= output->batches.has_value();
    output->is_computed = output->value || output->count || output->batches || output->estimated;
  }

  CompiledRule& compiled_;
  const Rule& rule_;
  const PlannedParser& owner_;
  const Parser& parser_;
};

}  // namespace

bool IsSeriesKey(Symbol name) {
  return !Field::IsLocal(name) && name != key::kRank && name != key::kMetric &&
         name != key::kUnit && !Contains(kScopeKeys, name);
}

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
  return {&parser, index, std::move(needs), std::move(live),
          has_marker && parser.CanFollowMarker()};
}

CompiledRule CompileRule(const PlannedParser& owner, const Rule& rule, std::vector<Field> fields,
                         Quoting quoting, DecimalMark mark) {
  const auto index = static_cast<std::size_t>(&rule - owner.parser->rules.data());
  CompiledRule compiled{&owner, &rule, index, std::move(fields), quoting, mark};
  static std::atomic<std::uint64_t> rules_compiled = 0;
  compiled.seed = Digest{++rules_compiled}.Then("seed");
  RuleCompiler(compiled).Build();
  compiled.streaks = PlanStreaks(compiled);
  return compiled;
}

}  // namespace batchtime
