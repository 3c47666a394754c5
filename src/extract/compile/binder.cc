#include "extract/compile/binder.h"

#include <functional>
#include <mutex>

#include "base/spelling.h"
#include "base/text.h"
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

Symbol LabelOf(const Field& field, std::string_view text) {
  if (field.type == FieldType::kInteger) {
    if (const Numeral whole = ReadCount(text); whole.ok()) return Value{&whole.value}.ToLabel();
  }
  return Symbol(Trim(text));
}

/// `texts` has one entry for each of the action's.
Labels ReadLabels(const Action& action, std::span<const std::string_view> texts) {
  Labels labels = action.rule->labels;
  for (std::size_t i = 0; i < action.texts.size(); ++i) {
    const Field& field = action.fields[action.texts[i]];
    const std::string text = Unquote(texts[i], action.quoting);
    if (field.type == FieldType::kPairs) {
      SetPairs(text, labels);
    } else if (const Symbol value = LabelOf(field, text)) {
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

void BindingQueue::TakeDigests() {
  for (std::size_t i = 0; i < requests_.size(); ++i) {
    const std::size_t start = requests_[i].key_start;
    const std::size_t end = i + 1 < requests_.size() ? requests_[i + 1].key_start : keys_.size();
    const XXH128_hash_t hash = XXH3_128bits(&keys_[start], end - start);
    requests_[i].digest = {hash.low64, hash.high64};
  }
}

void Binder::BindAll(BindingQueue& queue) {
  queue.TakeDigests();
  const auto find = [&](BindingQueue::Request& request) {
    const auto found = by_digest_.find(request.digest);
    if (found != by_digest_.end()) request.binding = found->second;
    return found != by_digest_.end();
  };
  if (const std::shared_lock lock(mutex_);
      std::ranges::count_if(queue.requests_, std::not_fn(find)) == 0)
    return;
  const std::lock_guard lock(mutex_);
  for (BindingQueue::Request& request : queue.requests_) {
    if (request.binding != nullptr || find(request)) continue;
    CheckGroupLimit(bindings_.size());
    request.binding = &bindings_.emplace_back(
        Make(*request.action, std::span(queue.texts_).subspan(request.first_text)));
    by_digest_.emplace(request.digest, request.binding);
  }
}

Binding Binder::Make(const Action& action, std::span<const std::string_view> texts) {
  const PlannedParser& owner = *action.owner;
  const Schema& schema = *owner.parser->schema;
  Binding binding;
  Binding::Details details{ReadLabels(action, texts)};
  binding.rank = details.labels.Get(key::kRank);
  ScopeLabels scope;
  std::ranges::transform(kScopeKeys, scope.begin(),
                         [&](Symbol name) { return details.labels.Get(name); });
  if (std::ranges::count(scope, Symbol()) < std::ssize(scope))
    binding.scope = &*scopes_.insert(scope).first;

  const Symbol named_metric = details.labels.Get(key::kMetric);
  if (named_metric) pool_.NoteMetric(Symbol(ToIdentifier(named_metric.str())));
  if (std::ranges::count(action.fields, FieldType::kPairs, &Field::type) > 0) {
    for (const auto& [name, value] : details.labels) pool_.NoteKey(name);
  }
  Symbol named_dimension = details.labels.Get(key::kUnit);
  if (const std::optional<Unit> unit =
          named_dimension ? FindUnit(named_dimension.text()) : std::nullopt) {
    details.unit_scale = unit->scale;
    named_dimension = Symbol(unit->dimension);
  }
  for (const Emission& output : action.outputs) {
    const Symbol metric = named_metric ? Symbol(ToIdentifier(named_metric.str())) : output.metric;
    const Symbol dimension = output.dimension ? output.dimension : named_dimension;
    details.wrong_unit |= !schema.open && !output.dimension &&
                          schema.FindMetric(output.metric)->dimension != dimension;
    const bool last_use = !action.reads_labels && &output == &action.outputs.back();
    Labels labels = last_use ? std::exchange(details.labels, {}) : details.labels;
    labels.SetAll(output.labels);
    labels.KeepKeys([&](Symbol name) {
      return !Field::IsLocal(name) && name != key::kRank && name != key::kMetric &&
             name != key::kUnit && !Contains(kScopeKeys, name) && owner.needs.Reads(name);
    });
    binding.series.push_back(
        owner.needs.Wants(metric)
            ? Series{pool_.NextId(), schema.parser, metric, dimension, std::move(labels)}
            : Series());
  }
  if (!action.reads_labels) return binding;
  details.identity = hash_value(details.labels) + action.rule_index;
  binding.details = std::make_unique<Binding::Details>(std::move(details));
  return binding;
}

}  // namespace batchtime
