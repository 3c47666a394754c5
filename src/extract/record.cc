#include "extract/record.h"

#include <new>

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

}  // namespace

Labels ReadLabels(const CompiledRule& compiled, const std::string_view* texts,
                  const std::vector<Symbol>* only) {
  Labels labels = compiled.rule->labels;
  for (std::size_t i = 0; i < compiled.texts.size(); ++i) {
    const Field& field = compiled.fields[compiled.texts[i]];
    if (only != nullptr && !Contains(*only, field.name)) continue;
    const std::string text = Unquote(texts[i], compiled.quoting);
    if (field.type == FieldType::kPairs) {
      SetPairs(text, labels);
    } else if (const Symbol value = LabelOf(field, text)) {
      labels.Set(field.name, value);
    }
  }
  const PlannedParser& owner = *compiled.owner;
  for (const Classifier& classifier : owner.parser->classifiers) {
    if (Contains(only != nullptr ? *only : owner.live_names, classifier.to))
      classifier.Apply(labels);
  }
  return labels;
}

Series Binding::Make(std::uint32_t output) const {
  const RuleOutput& made = compiled_->outputs[output];
  Labels labels = ReadLabels(*compiled_, texts_);
  labels.SetAll(made.labels);
  const Symbol apart = labels.Get(key::kApart);
  labels.KeepKeys([&](Symbol name) {
    return IsSeriesKey(name) && (compiled_->owner->needs.Reads(name) || KeepsApart(apart, name));
  });
  return {compiled_->owner->parser->schema->parser, labels_->metric ? labels_->metric : made.metric,
          DimensionOf(made), std::move(labels)};
}

const Numeral* RecordStore::Keep(std::span<const Numeral> numbers) {
  return numbers_.emplace_back(numbers.begin(), numbers.end(), &memory_).data();
}

const Binding& RecordStore::Keep(const Binding& binding) {
  const std::size_t count = binding.compiled_->texts.size();
  auto* const texts = Allocate<std::string_view>(count + 1);
  for (std::size_t i = 0; i < count; ++i) {
    const std::string_view text = binding.texts_[i];
    char* const bytes = Allocate<char>(text.size() + 1);
    new (&texts[i]) std::string_view(bytes, text.copy(bytes, text.size()));
  }
  auto* const kept = new (Allocate<Binding>()) Binding(binding);
  kept->texts_ = texts;
  return *kept;
}

Record RecordStore::Keep(const Record& record) {
  Binding binding = *record.binding;
  binding.labels_ = &Keep(binding.labels());
  Record kept = record;
  kept.binding = &Keep(binding);
  kept.numbers = Keep({record.numbers, record.compiled->numbers.size()});
  return kept;
}

void RecordStore::Clear() {
  numbers_.clear();
  labels_.clear();
  memory_.release();
}

}  // namespace batchtime
