#include "extract/binder.h"

#include <bit>

#include "number/text.h"
#include "sample/spelling.h"
#include "sample/vocabulary.h"

namespace batchtime {
namespace {

/// A comma inside a value stays there: only `, key=` starts the next pair.
void SetPairs(std::string_view text, Labels& labels) {
  Symbol name;
  const char* value = nullptr;
  for (const std::string_view piece : Split(text, ",")) {
    if (const std::size_t equals = piece.find('='); equals != std::string_view::npos) {
      name = Symbol(ToIdentifier(piece.substr(0, equals)));
      value = piece.data() + equals + 1;
    }
    if (name) labels.Set(name, Symbol(Trim({value, piece.data() + piece.size()})));
  }
}

Labels ReadLabels(const Action& action, std::span<const std::string_view> texts) {
  Labels labels = action.rule->labels;
  for (const std::size_t index : action.texts) {
    const Field& field = action.fields[index];
    const std::string text = Unquote(texts[index], action.quoting);
    const Numeral whole = field.type == FieldType::kInteger
                              ? ReadCount(text)
                              : Numeral{Decimal(), NumeralFault::kAbsent};
    if (field.type == FieldType::kPairs) {
      SetPairs(text, labels);
    } else if (const Symbol value =
                   whole.ok() ? Symbol(whole.value.ToString()) : Symbol(Trim(text));
               value) {
      labels.Set(field.name, value);
    }
  }
  const PlannedParser& owner = *action.owner;
  for (const Classifier& classifier : owner.parser->classifiers) {
    if (Contains(owner.live_names, classifier.to)) classifier.Apply(labels);
  }
  return labels;
}

}  // namespace

const Binding& Binder::Bind(const Action& action, std::span<const std::string_view> texts) {
  const auto address = std::bit_cast<std::array<char, sizeof(void*)>>(&action);
  key_.assign(address.data(), address.size());
  for (const std::size_t index : action.texts) key_.append(texts[index]).push_back('\n');
  auto found = by_text_.find(key_);
  if (found == by_text_.end()) {
    CheckGroupLimit(bindings_.size());
    found = by_text_.emplace(key_, &bindings_.emplace_back(Make(action, texts))).first;
  }
  return *found->second;
}

Binding Binder::Make(const Action& action, std::span<const std::string_view> texts) {
  const PlannedParser& owner = *action.owner;
  const Schema& schema = *owner.parser->schema;
  Binding binding;
  binding.labels = ReadLabels(action, texts);
  binding.rank = binding.labels.Get(key::kRank);
  ScopeLabels scope;
  std::ranges::transform(kScopeKeys, scope.begin(),
                         [&](Symbol name) { return binding.labels.Get(name); });
  if (std::ranges::count(scope, Symbol()) < std::ssize(scope))
    binding.scope = &*scopes_.insert(scope).first;

  const Symbol named_metric = binding.labels.Get(key::kMetric);
  if (named_metric) pool_.NoteMetric(Symbol(ToIdentifier(named_metric.str())));
  if (std::ranges::count(action.fields, FieldType::kPairs, &Field::type) > 0) {
    for (const auto& [name, value] : binding.labels) pool_.NoteKey(name);
  }
  Symbol named_dimension = binding.labels.Get(key::kUnit);
  if (const std::optional<Unit> unit =
          named_dimension ? FindUnit(named_dimension.text()) : std::nullopt) {
    binding.unit_scale = unit->scale;
    named_dimension = Symbol(unit->dimension);
  }
  for (const Emission& output : action.outputs) {
    const Symbol metric = named_metric ? Symbol(ToIdentifier(named_metric.str())) : output.metric;
    const Symbol dimension = output.dimension ? output.dimension : named_dimension;
    binding.wrong_unit |= !schema.open && !output.dimension &&
                          schema.FindMetric(output.metric)->dimension != dimension;
    Labels labels = binding.labels;
    labels.SetAll(output.labels);
    labels = labels.WithKeys([&](Symbol name) {
      return !Field::IsLocal(name) && name != key::kRank && name != key::kMetric &&
             name != key::kUnit && !Contains(kScopeKeys, name) && owner.needs.Reads(name);
    });
    binding.series.push_back(owner.needs.Wants(metric)
                                 ? &pool_.Add(schema.parser, metric, dimension, std::move(labels))
                                 : nullptr);
  }
  return binding;
}

}  // namespace batchtime
